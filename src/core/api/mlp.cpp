#include "deepnlp/mlp.h"

#include "api/rows.h"
#include "api/training.h"
#include "models/classification/mlp.h"
#include "models/labels.h"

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

DEEPNLP_DEFINE_ESTIMATOR(MLPClassifier, core::mlp_kind, engine_rows, labels)

View<const std::string_view> MLPClassifier::predict(const Rows& rows, Workspace& workspace) const {
  const core::Vocabulary& names = api::unwrap<core::RowClassifier>(*this).labels();
  return api::with_scratch<api::RowScratch>(workspace, *this, [&](api::RowScratch& scratch) {
    const View<const float> all = scratch.evaluate(core::Output::probabilities, rows);
    scratch.labels.resize(rows.count);
    for (size_t i = 0; i < rows.count; ++i) {
      scratch.labels[i] = names[core::likeliest(all, static_cast<int64_t>(i), names.size())];
    }
    return View<const std::string_view>(scratch.labels);
  });
}

View<const float> MLPClassifier::predict_proba(const Rows& rows, Workspace& workspace) const {
  return api::evaluate(*this, core::Output::probabilities, rows, workspace);
}

}  // namespace deepnlp
