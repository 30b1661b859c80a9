#include "models/words/lexicon.h"

namespace deepnlp::core {

Lexicon::Lexicon(const FeatureTemplate& features, bool separate_words,
                 std::shared_ptr<const FixedVectors> vectors)
    : features_(features), separate_words_(separate_words), vectors_(std::move(vectors)) {
  reserve_rows();
}

Lexicon::Lexicon(const FeatureTemplate& features, bool separate_words, const Archive& file)
    : features_(features), separate_words_(separate_words) {
  tables_[0] = Vocabulary(file, "embeddings.keys");
  if (separate_words) tables_[1] = Vocabulary(file, "feature_embeddings.keys");
  if (file.has_tensor("vectors.codes")) vectors_ = file.read_once<FixedVectors>("vectors");
  reserve_rows();
}

void Lexicon::write(ArchiveWriter& file) const {
  tables_[0].write(file, "embeddings.keys");
  if (separate_words_) tables_[1].write(file, "feature_embeddings.keys");
  if (vectors_) vectors_->write(file, "vectors");
}

void Lexicon::reserve_rows() {
  for (int64_t slot = 0; slot < slots(); ++slot) {
    unknown_.push_back(tables_[table_of(slot)].add(FeatureExtractor::unknown_key(slot)));
    padding_.push_back(tables_[table_of(slot)].add(FeatureExtractor::padding_key(slot)));
  }
}

void Lexicon::look_up(const StringList& tokens, int32_t first, FeatureExtractor& extractor,
                      View<int32_t> ids) const {
  const auto width = static_cast<int32_t>(slots());
  const StringList& keys =
      extractor.extract(features_, tokens, first, static_cast<int32_t>(ids.size()) / width);
  tables_[separate_words_].find_all(keys, 0, ids);
  for (int32_t row = 0; row < keys.size(); row += width) {
    if (separate_words_) ids[row] = tables_[0].find(keys[row]);
    for (int32_t slot = 0; slot < width; ++slot) {
      ids[row + slot] = ids[row + slot] == Vocabulary::absent ? unknown_[slot] : ids[row + slot];
    }
  }
}

void Lexicon::learn(const StringList& tokens, View<const int32_t> counts, int64_t min_count,
                    Monitor& monitor) {
  FeatureExtractor extractor;
  Vocabulary rare;
  std::vector<int64_t> seen;
  monitor.in_blocks(tokens.size(), [&](Range block) {
    const StringList& keys = extractor.extract(features_, tokens, static_cast<int32_t>(block.begin),
                                               static_cast<int32_t>(block.end - block.begin));
    for (int32_t at = 0; at < keys.size(); ++at) {
      int64_t count = counts[block.begin + at / slots()];
      if (count < min_count) {
        const int32_t id = rare.add(keys[at]);
        seen.resize(rare.size());
        count = seen[id] += count;
      }
      if (count >= min_count) tables_[table_of(at % slots())].add(keys[at]);
    }
  });
}

void Lexicon::look_up_vector(std::string_view token, float* out, std::string& scratch) const {
  vectors_->look_up(take_column(token), out, scratch);
}

void Lexicon::check(const Sentences& sentences, int64_t added) const {
  if (sentences.token_count() > 0 && sentences.extra_columns + added != features_.extra_columns) {
    reject("the model's tokens have ", features_.extra_columns - added,
           " feature columns after the word, but these have ", sentences.extra_columns);
  }
}

}  // namespace deepnlp::core
