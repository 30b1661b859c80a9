#include "deepnlp/mlp.h"

#include "api/access.h"
#include "models/classification/mlp.h"

namespace deepnlp {
namespace {

core::Rows to_core(const Rows& rows) {
  if (rows.count > INT32_MAX || rows.cols > INT32_MAX) {
    core::reject("a matrix may have up to ", INT32_MAX, " rows and columns");
  }
  const size_t size = rows.offsets ? std::max(rows.offsets[rows.count], 0) : rows.count * rows.cols;
  if (size > 0 && (!rows.values || (rows.offsets && !rows.columns))) {
    core::reject("the matrix's values or columns are null");
  }
  core::Rows result = {
      static_cast<int64_t>(rows.count), static_cast<int64_t>(rows.cols), {rows.values, size}};
  if (rows.offsets) {
    result.columns = {rows.columns, size};
    result.offsets = {rows.offsets, rows.count + 1};
  }
  return result;
}

/// Numbers the labels in sorted order, as Python does, so that both make the same model.
class NumberedRows {
 public:
  explicit NumberedRows(const MLPClassifier::Data& data) {
    std::map<std::string_view, int32_t> numbers;
    for (size_t i = 0; i < data.labels.size(); ++i) {
      numbers.emplace(api::checked_text(data.labels[i], "a label"), 0);
    }
    for (auto& [label, number] : numbers) {
      number = rows_.names.size();
      rows_.names.push_back(label);
    }
    for (size_t i = 0; i < data.labels.size(); ++i) {
      labels_.push_back(numbers[data.labels[i]]);
    }
    rows_.rows = to_core(data.rows);
    rows_.labels = labels_;
  }

  const core::LabeledRows& get() const { return rows_; }

 private:
  std::vector<int32_t> labels_;
  core::LabeledRows rows_;
};

class MlpScratch final : public core::Workspace {
 public:
  explicit MlpScratch(const Model& model) : mlp_(api::unwrap<core::Mlp>(model)), engine_(mlp_) {}

  size_t scratch_bytes() const override { return engine_.scratch_bytes(); }

  View<const float> predict_proba(const Rows& rows) {
    const core::Rows x = to_core(rows);
    mlp_.check(x);
    probabilities_.resize(rows.count * mlp_.labels().size());
    engine_.predict(x, {0, x.count}, probabilities_.data());
    return probabilities_;
  }

  View<const std::string_view> predict(const Rows& rows) {
    const View<const float> all = predict_proba(rows);
    const size_t classes = mlp_.labels().size();
    labels_.resize(rows.count);
    for (size_t i = 0; i < rows.count; ++i) {
      const View<const float> row = all.slice(i * classes, classes);
      const auto best = std::max_element(row.begin(), row.end()) - row.begin();
      labels_[i] = mlp_.labels()[static_cast<int32_t>(best)];
    }
    return labels_;
  }

 private:
  const core::Mlp& mlp_;
  core::MlpWorkspace engine_;
  std::vector<float> probabilities_;
  std::vector<std::string_view> labels_;
};

MLPClassifier train(const MLPClassifier::Data& data, const Options& options,
                    const MLPClassifier::Data* validation, const core::Mlp* earlier) {
  const api::OptionsState& given = *api::Access::state(options);
  if (given.vectors) core::reject("vectors do not apply to a model that reads no words");
  const NumberedRows rows(data);
  std::optional<NumberedRows> held_out;
  if (validation) held_out.emplace(*validation);
  const auto training = core::train_mlp(given.session, given.json(), rows.get(),
                                        held_out ? &held_out->get() : nullptr, earlier);
  return MLPClassifier(api::finish(*training, options));
}

}  // namespace

MLPClassifier::MLPClassifier(const Model& model) : Model(model) {
  api::require_kind(model, core::Mlp::kind_name);
}

MLPClassifier MLPClassifier::fit(const Data& data, const Options& options, const Data* validation) {
  return train(data, options, validation, nullptr);
}

MLPClassifier MLPClassifier::partial_fit(const Data& data, const Options& options,
                                         const Data* validation) const {
  return train(data, options, validation, &api::unwrap<core::Mlp>(*this));
}

std::vector<std::string_view> MLPClassifier::labels() const {
  return api::views_of(api::unwrap<core::Mlp>(*this).labels().keys());
}

View<const std::string_view> MLPClassifier::predict(const Rows& rows, Workspace& workspace) const {
  return api::with_scratch<MlpScratch>(workspace, *this,
                                       [&](MlpScratch& scratch) { return scratch.predict(rows); });
}

View<const float> MLPClassifier::predict_proba(const Rows& rows, Workspace& workspace) const {
  return api::with_scratch<MlpScratch>(
      workspace, *this, [&](MlpScratch& scratch) { return scratch.predict_proba(rows); });
}

}  // namespace deepnlp
