#include <algorithm>

#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::MLPClassifier;

namespace {

deepnlp::Rows rows_from_c(const deepnlp_rows& rows) {
  return {rows.values, rows.count, rows.cols, rows.columns, rows.offsets};
}

}  // namespace

deepnlp_status deepnlp_mlp_fit(const deepnlp_mlp_data* data, const deepnlp_options* options,
                               const deepnlp_mlp_data* validation, const deepnlp_model* earlier,
                               deepnlp_model** model) {
  return guarded([&] {
    required(data, "the data");
    const deepnlp_mlp_data other = validation ? *validation : deepnlp_mlp_data{};
    const TextArray labels(data->labels, data->rows.count, "the list of labels");
    const TextArray other_labels(other.labels, other.rows.count, "the list of labels");
    const MLPClassifier::Data held_out = {rows_from_c(other.rows), other_labels};
    fit<MLPClassifier>({rows_from_c(data->rows), labels}, options, validation ? &held_out : nullptr,
                       earlier, model);
  });
}

deepnlp_status deepnlp_mlp_predict(const deepnlp_model* model, deepnlp_rows rows,
                                   deepnlp_workspace* workspace, deepnlp_text* labels) {
  return guarded([&] {
    required(workspace, "the workspace");
    copy_texts(as<MLPClassifier>(model).predict(rows_from_c(rows), workspace->workspace), labels);
  });
}

deepnlp_status deepnlp_mlp_predict_proba(const deepnlp_model* model, deepnlp_rows rows,
                                         deepnlp_workspace* workspace, float* probabilities) {
  return guarded([&] {
    required(workspace, "the workspace");
    const auto found =
        as<MLPClassifier>(model).predict_proba(rows_from_c(rows), workspace->workspace);
    std::copy(found.begin(), found.end(), required(probabilities, "the result", found.size()));
  });
}
