#include "deepnlp/mlp.h"

#include "api/rows.h"
#include "api/training.h"
#include "models/classification/mlp.h"

namespace deepnlp {
namespace {

core::LabeledRows engine_rows(const MLPClassifier::Data& data) {
  api::LabelNumbers numbers;
  for (const std::string& label : data.labels) {
    numbers.add(label);
  }
  core::LabeledRows rows = {api::to_core(data.rows), {}, numbers.names()};
  for (const std::string& label : data.labels) {
    rows.labels.push_back(numbers[label]);
  }
  return rows;
}

}  // namespace

MLPClassifier::MLPClassifier(const Model& model)
    : Model(api::require_family(model, core::mlp_kind)) {}

MLPClassifier MLPClassifier::fit(const Data& data, const Options& options, const Data* validation) {
  return MLPClassifier(api::fit<engine_rows>(core::mlp_kind, data, options, validation));
}

MLPClassifier MLPClassifier::partial_fit(const Data& data, const Options& options,
                                         const Data* validation) const {
  return MLPClassifier(api::partial_fit<engine_rows>(*this, data, options, validation));
}

double MLPClassifier::score(const Data& data, int threads) const {
  return api::score<engine_rows>(*this, data, threads);
}

std::vector<std::string_view> MLPClassifier::labels() const {
  return api::label_names(*this);
}

View<const std::string_view> MLPClassifier::predict(const Rows& rows, Workspace& workspace) const {
  const core::Vocabulary& names = api::unwrap<core::RowClassifier>(*this).labels();
  return api::with_scratch<api::RowScratch>(workspace, *this, [&](api::RowScratch& scratch) {
    const View<const float> all = scratch.evaluate(core::Output::probabilities, rows);
    scratch.labels.resize(rows.count);
    for (size_t i = 0; i < rows.count; ++i) {
      const View<const float> row = all.slice(i * names.size(), names.size());
      const auto best = std::max_element(row.begin(), row.end()) - row.begin();
      scratch.labels[i] = names[static_cast<int32_t>(best)];
    }
    return View<const std::string_view>(scratch.labels);
  });
}

View<const float> MLPClassifier::predict_proba(const Rows& rows, Workspace& workspace) const {
  return api::evaluate(*this, core::Output::probabilities, rows, workspace);
}

}  // namespace deepnlp
