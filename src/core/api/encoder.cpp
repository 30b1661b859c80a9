#include "deepnlp/encoder.h"

#include "api/rows.h"

namespace deepnlp {
namespace {

Encoder pretrain_stack(std::string_view kind, const core::Rows& x, const Options& options,
                       const core::Mlp* earlier) {
  const api::OptionsState& given = api::options_for_rows(options);
  const std::vector<int32_t> no_labels(x.count, core::Vocabulary::absent);
  const core::LabeledRows data = {x, no_labels, {}};
  const auto training =
      core::train_perceptron(kind, given.session, given.json(), {data, nullptr, earlier});
  return Encoder(api::finish(*training, options));
}

Encoder train(std::string_view kind, const Rows& rows, const Options& options,
              const Rows* validation, const Model* earlier) {
  const core::Rows x = api::to_core(rows);
  if (core::is_perceptron(kind)) {
    if (validation) core::reject("a ", kind, " validates only when it learns labels");
    return pretrain_stack(kind, x, options, earlier ? &api::unwrap<core::Mlp>(*earlier) : nullptr);
  }
  const api::OptionsState& given = api::options_for_rows(options);
  const core::Rows held_out = validation ? api::to_core(*validation) : core::Rows();
  const core::FeatureTask task = {x, validation ? &held_out : nullptr,
                                  earlier ? &api::unwrap<core::RowModel>(*earlier) : nullptr};
  const auto training = core::train_single_layer(kind, given.session, given.json(), task);
  return Encoder(api::finish(*training, options));
}

}  // namespace

Encoder::Encoder(const Model& model) : Model(model) {
  if (core::is_perceptron(model.kind()) || core::is_single_layer(model.kind())) return;
  core::reject("a model of the kind '", model.kind(), "' does not encode rows");
}

Encoder Encoder::fit(std::string_view kind, const Rows& rows, const Options& options,
                     const Rows* validation) {
  return train(api::checked_text(kind, "the kind"), rows, options, validation, nullptr);
}

Encoder Encoder::partial_fit(const Rows& rows, const Options& options,
                             const Rows* validation) const {
  return train(kind(), rows, options, validation, this);
}

size_t Encoder::components() const {
  return api::unwrap<core::RowModel>(*this).width(core::Output::codes);
}

View<const float> Encoder::transform(const Rows& rows, Workspace& workspace) const {
  return api::evaluate(*this, core::Output::codes, rows, workspace);
}

View<const float> Encoder::reconstruct(const Rows& rows, Workspace& workspace) const {
  return api::evaluate(*this, core::Output::reconstruction, rows, workspace);
}

}  // namespace deepnlp
