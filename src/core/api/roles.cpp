#include "deepnlp/roles.h"

#include "api/tagged_data.h"
#include "api/training.h"
#include "models/roles/role_labeler.h"

namespace deepnlp {
namespace {

class RoleScratch {
 public:
  explicit RoleScratch(const Model& model) : model_(api::unwrap<core::RoleLabeler>(model)) {}

  View<const Frame> predict(Tokens tokens, const List<size_t>* predicates) {
    api::read_sentence(tokens, given_.tokens);
    given_.frames.assign(1, {});
    for (size_t i = 0; predicates && i < predicates->size(); ++i) {
      given_.frames[0].push_back({(*predicates)[i]});
    }
    core::check_frames(given_);
    const core::RoleRequest request = {predicates ? &given_.frames : nullptr, true};
    found_ = core::label_roles(model_, given_.tokens, request, 1);
    return found_[0];
  }

 private:
  const core::RoleLabeler& model_;
  core::FramedSentences given_;
  std::vector<Frames> found_;
};

core::FramedSentences engine_frames(const RoleLabeler::Data& data) {
  core::FramedSentences all;
  for (const auto& [words, frames] : data) {
    api::add_tokens(words, all.tokens);
    for (const Frame& frame : all.frames.emplace_back(frames)) {
      for (const Argument& argument : frame.arguments) {
        api::checked_text(argument.label, "a role");
      }
    }
  }
  return all;
}

}  // namespace

DEEPNLP_DEFINE_ESTIMATOR(RoleLabeler, core::roles_kind, engine_frames, labels)

View<const Frame> RoleLabeler::predict(Tokens sentence, Workspace& workspace) const {
  return api::with_scratch<RoleScratch>(
      workspace, *this, [&](RoleScratch& scratch) { return scratch.predict(sentence, nullptr); });
}

View<const Frame> RoleLabeler::predict(Tokens sentence, List<size_t> predicates,
                                       Workspace& workspace) const {
  return api::with_scratch<RoleScratch>(workspace, *this, [&](RoleScratch& scratch) {
    return scratch.predict(sentence, &predicates);
  });
}

}  // namespace deepnlp
