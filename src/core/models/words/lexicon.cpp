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
  if (file.has_tensor("vectors.codes")) vectors_ = std::make_shared<FixedVectors>(file, "vectors");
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

void Lexicon::learn(const StringList& tokens, int32_t index, FeatureExtractor& extractor,
                    int32_t* ids) {
  const StringList& keys = extractor.extract(features_, tokens, index, 1);
  for (int32_t slot = 0; slot < keys.size(); ++slot) {
    ids[slot] = tables_[table_of(slot)].add(keys[slot]);
  }
}

void Lexicon::look_up_vector(std::string_view token, float* out, std::string& scratch) const {
  vectors_->look_up(take_column(token), out, scratch);
}

void Lexicon::check(const Sentences& sentences) const {
  if (sentences.token_count() > 0 && sentences.extra_columns != features_.extra_columns) {
    reject("the model's tokens have ", features_.extra_columns,
           " feature columns after the word, but these have ", sentences.extra_columns);
  }
}

}  // namespace deepnlp::core
