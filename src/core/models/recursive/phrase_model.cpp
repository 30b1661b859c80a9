#include "models/recursive/phrase_model.h"

#include "models/labels.h"
#include "models/recursive/analysis.h"
#include "models/task.h"

namespace deepnlp::core {

PhraseModel::PhraseModel(Lexicon lexicon, Vocabulary labels, int64_t dim, Tokenizer tokenizer)
    : encoder_(parameters_, std::move(lexicon), {dim}),
      dim_(dim),
      tokenizer_(tokenizer),
      labels_(std::move(labels)) {}

void PhraseModel::add_output() {
  if (labels_.size() > 0) output_.emplace(parameters_, "output", dim_, labels_.size());
}

Tensor PhraseModel::summaries(const Phrases& phrases) const {
  return take_rows(phrases.vectors, phrases.levels.roots(phrases.vectors.tape()));
}

void PhraseModel::write_extras(ArchiveWriter& file) const {
  encoder_.lexicon().write(file);
  labels_.write(file, "labels");
}

double PhraseModel::score(const Session& session, AnyData data) const {
  const auto& given = data.as<PhraseData>();
  const bool by_labels = given.labels().size() > 0 || kind().family != Family::tree_autoencoder;
  if (by_labels && labels_.size() == 0) reject("the model was trained without labels");
  PhraseData::Encoded encoded = given.encode(tokenizer_, labels_);
  supply_trees(encoded.forest, {0, given.size()}, session.threads);
  return score(encoded, by_labels, session.threads);
}

double PhraseModel::score(const PhraseData::Encoded& data, bool by_labels, int threads) const {
  const auto detail = by_labels ? Analysis::Detail::texts : Analysis::Detail::errors;
  const Analysis found = analyze(*this, data.forest, detail, threads);
  double sum = 0, scored = 0;
  for (int32_t i = 0; i < data.forest.size(); ++i) {
    const std::optional<int32_t> gold = data.root_label(i);
    if (by_labels && !gold) continue;
    sum +=
        by_labels ? *gold == likeliest(found.probabilities, i, labels_.size()) : -found.errors[i];
    ++scored;
  }
  if (scored == 0) reject("there are no examples to score");
  return sum / scored;
}

}  // namespace deepnlp::core
