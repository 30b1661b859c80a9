#include "deepnlp/encoder.h"

#include "api/rows.h"
#include "api/training.h"

namespace deepnlp {
namespace {

bool encodes_rows(const core::Kind& kind) {
  return kind.family == core::Family::unlabeled_rows || kind.family == core::Family::labeled_rows;
}

core::LabeledRows without_labels(const Rows& rows) {
  const core::Rows x = api::to_core(rows);
  return {x, std::vector<int32_t>(x.count, core::Vocabulary::absent), {}};
}

Encoder train_encoder(const core::Kind& kind, const Rows& rows, const Options& options,
                      const Rows* validation, const Model* earlier) {
  if (kind.family == core::Family::unlabeled_rows) {
    return Encoder(api::fit<api::to_core>(kind, rows, options, validation, earlier));
  }
  if (validation) core::reject("a ", kind.name, " validates only when it learns labels");
  return Encoder(api::fit<without_labels>(kind, rows, options, validation, earlier));
}

}  // namespace

Encoder::Encoder(const Model& model) : Model(model) {
  if (encodes_rows(api::Access::engine(model).kind())) return;
  core::reject("a model of the kind '", model.kind(), "' does not encode rows");
}

Encoder Encoder::fit(std::string_view kind, const Rows& rows, const Options& options,
                     const Rows* validation) {
  const core::Kind* found = core::find_kind(api::checked_text(kind, "the kind"));
  if (!found || !encodes_rows(*found)) core::reject("no model of rows has the kind '", kind, "'");
  return train_encoder(*found, rows, options, validation, nullptr);
}

Encoder Encoder::partial_fit(const Rows& rows, const Options& options,
                             const Rows* validation) const {
  return train_encoder(api::Access::engine(*this).kind(), rows, options, validation, this);
}

double Encoder::score(const Rows& rows, int threads) const {
  return api::score<api::to_core>(*this, rows, threads);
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
