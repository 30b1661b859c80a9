#include "deepnlp/relations.h"

#include "api/prediction.h"
#include "api/training.h"
#include "models/relations/classifier.h"
#include "models/relations/marks.h"

namespace deepnlp {
namespace {

const Mentions& checked_mentions(const Mentions& mentions) {
  api::checked_text(mentions.text, "a sentence");
  core::check_mentions(mentions);
  return mentions;
}

core::LabeledMentions engine_mentions(const RelationClassifier::Data& data) {
  core::LabeledMentions all;
  for (const auto& [mentions, label] : data) {
    all.examples.push_back(checked_mentions(mentions));
    all.labels.add(api::checked_text(label, "a label"));
  }
  return all;
}

}  // namespace

Mentions Mentions::from_marks(std::string_view marked) {
  return core::read_marks(api::checked_text(marked, "a sentence"));
}

DEEPNLP_DEFINE_ESTIMATOR(RelationClassifier, core::relations_kind, engine_mentions, labels)

Prediction RelationClassifier::predict(const Mentions& mentions, Workspace& workspace) const {
  const auto& model = api::unwrap<core::RelationClassifier>(*this);
  const View<const Mentions> one = {&checked_mentions(mentions), 1};
  return api::with_scratch<api::PredictionScratch>(workspace, *this, [&](auto& scratch) {
    return scratch.keep(model.probabilities(one, 1), model.labels());
  });
}

}  // namespace deepnlp
