#include "deepnlp/mlp.h"

#include "api/rows.h"
#include "models/classes.h"

namespace deepnlp {
namespace {

class NumberedRows {
 public:
  explicit NumberedRows(const MLPClassifier::Data& data) {
    api::LabelNumbers numbers;
    for (const std::string& label : data.labels) {
      numbers.add(label);
    }
    rows_.names = numbers.names();
    for (const std::string& label : data.labels) {
      labels_.push_back(numbers[label]);
    }
    rows_.rows = api::to_core(data.rows);
    rows_.labels = labels_;
  }

  const core::LabeledRows& get() const { return rows_; }

 private:
  std::vector<int32_t> labels_;
  core::LabeledRows rows_;
};

MLPClassifier train(const MLPClassifier::Data& data, const Options& options,
                    const MLPClassifier::Data* validation, const core::Mlp* earlier) {
  const api::OptionsState& given = api::options_for_rows(options);
  const NumberedRows rows(data);
  core::Classes(rows.get()).check(/*is_part=*/earlier != nullptr);
  std::optional<NumberedRows> held_out;
  if (validation) held_out.emplace(*validation);
  const core::RowTask task = {rows.get(), held_out ? &held_out->get() : nullptr, earlier};
  const char* kind = earlier ? earlier->kind() : core::Mlp::kind_name;
  const auto training = core::train_perceptron(kind, given.session, given.json(), task);
  return MLPClassifier(api::finish(*training, options));
}

}  // namespace

MLPClassifier::MLPClassifier(const Model& model) : Model(model) {
  if (!core::is_perceptron(model.kind())) api::require_kind(model, core::Mlp::kind_name);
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
  const core::Vocabulary& names = api::unwrap<core::Mlp>(*this).labels();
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
