#include "models/words/encoded_text.h"

#include "graph/operations.h"

namespace deepnlp::core {

EncodedText::EncodedText(const Sentences& sentences, Lexicon& lexicon, Backend& backend,
                         Monitor& monitor, int64_t min_count)
    : slots_(lexicon.slots()), unknown_(lexicon.unknown()) {
  Vocabulary types;
  std::vector<int32_t> counts;
  monitor.in_blocks(sentences.token_count(), [&](Range block) {
    for (int64_t t = block.begin; t < block.end; ++t) {
      token_types_.push_back(types.add(sentences.token(t)));
      counts.resize(types.size());
      ++counts[token_types_.back()];
    }
  });
  lexicon.learn(types.keys(), counts, min_count, monitor);

  FeatureExtractor extractor;
  std::vector<int32_t> ids;
  monitor.in_blocks(types.size(), [&](Range block) {
    ids.resize((block.end - block.begin) * slots_);
    lexicon.look_up(types.keys(), static_cast<int32_t>(block.begin), extractor, ids);
    add_types(ids);
  });
  padding_type_ = types.size();
  add_types(lexicon.padding());
  if (!lexicon.vectors()) return;

  std::vector<float> vector(lexicon.vector_dim());
  std::string scratch;
  vectors_ = backend.zeros(types.size() + 1, lexicon.vector_dim());
  for (int32_t type = 0; type < types.size(); ++type) {
    lexicon.look_up_vector(types[type], vector.data(), scratch);
    backend.upload(vector.data(), vectors_.matrix.slice_rows(type, 1));
  }
}

void EncodedText::add_types(View<const int32_t> ids) {
  for (const int32_t id : ids) {
    features_.push_back({id, 0});
  }
}

void EncodedText::set_feature_dropout(const Lexicon& lexicon, double a, double always) {
  if (a == 0) return;
  std::vector<int32_t> counts[] = {std::vector<int32_t>(lexicon.rows(0)),
                                   std::vector<int32_t>(lexicon.rows(1))};
  const auto count_of = [&](int64_t type, int64_t slot) -> int32_t& {
    return counts[lexicon.table_of(slot)][features_[type * slots_ + slot].id];
  };
  for (const int32_t type : token_types_) {
    for (int64_t slot = 0; slot < slots_; ++slot) {
      ++count_of(type, slot);
    }
  }
  for (int64_t type = 0; type < padding_type_; ++type) {
    for (int64_t slot = 0; slot < slots_; ++slot) {
      const double floor = lexicon.features().is_spelling(slot) ? always : 0;
      const double probability = std::min(floor + a / (a + count_of(type, slot)), 0.999);
      features_[type * slots_ + slot].dropped_below = threshold(probability);
    }
  }
}

EncodedText::Batch EncodedText::make_batch(Tape& tape, View<const Range> stretches,
                                           bool with_padding) const {
  size_t rows = with_padding;
  for (const Range& stretch : stretches) {
    rows += stretch.end - stretch.begin;
  }
  const View<int32_t> types = tape.host_array<int32_t>(rows);
  int32_t* next = types.begin();
  for (const Range& stretch : stretches) {
    next = std::copy(token_types_.data() + stretch.begin, token_types_.data() + stretch.end, next);
  }
  if (with_padding) *next = padding_type_;
  for (const int32_t type : types) {
    __builtin_prefetch(&features_[type * slots_]);
    __builtin_prefetch(&features_[type * slots_ + slots_ - 1]);
  }

  // One draw serves all of a token's features, so as in real text a rare suffix is unknown only
  // when its word is too.
  const RandomKey key = tape.next_key();
  const View<int32_t> ids = tape.host_array<int32_t>(rows * slots_);
  for (uint32_t row = 0; row < rows; ++row) {
    const uint32_t draw = key.bits(row);
    for (int64_t slot = 0; slot < slots_; ++slot) {
      const Feature& feature = features_[types[row] * slots_ + slot];
      const int32_t choices[] = {feature.id, unknown_[slot]};  // A branch would be mispredicted.
      ids[row * slots_ + slot] = choices[draw < feature.dropped_below];
    }
  }
  return {ids, vectors_.matrix ? gather(tape, tape.constant(vectors_.matrix), types) : Tensor()};
}

uint64_t EncodedText::fingerprint(uint64_t seed) const {
  return checksum(as_bytes(token_types_), checksum(as_bytes(features_), seed));
}

}  // namespace deepnlp::core
