#include "models/recursive/phrase_model.h"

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

}  // namespace deepnlp::core
