#include "models/words/word_encoder.h"

namespace deepnlp::core {
namespace {

/// Small, so that a rare word's vector is what it has learned and not the noise that it began as.
constexpr double learned_radius = 0.01;

}  // namespace

WordEncoder::WordEncoder(Parameters& parameters, Lexicon lexicon, int64_t dim)
    : lexicon_(std::move(lexicon)),
      table_(parameters.add_table("embeddings", lexicon_.rows(0), dim, learned_radius)) {
  if (!lexicon_.vectors()) return;
  projection_ =
      &parameters.add_weights("projection", lexicon_.vector_dim(), dim, Function::identity);
}

void WordEncoder::freeze() {
  table_.frozen = true;
  if (!projection_) {
    table_.initial_radius = 1;  // Random vectors are then all that tells words apart.
    return;
  }
  projection_->frozen = true;
  if (projection_->rows != projection_->cols) return;
  projection_->initial_radius = 0;
  projection_->initial_identity = 1;
}

WordInputs WordEncoder::look_up(Tape& tape, const Sentences& sentences, Range tokens,
                                Scratch& scratch) const {
  const int64_t count = tokens.end - tokens.begin, dim = lexicon_.vector_dim();
  const View<int32_t> ids = tape.host_array<int32_t>(count * lexicon_.slots());
  lexicon_.look_up(sentences.tokens(), static_cast<int32_t>(tokens.begin), scratch.extractor, ids);
  if (!projection_) return {ids, {}};

  const View<float> vectors = tape.host_array<float>(count * dim);
  for (int64_t i = 0; i < count; ++i) {
    lexicon_.look_up_vector(sentences.token(tokens.begin + i), &vectors[i * dim], scratch.folded);
  }
  return {ids, tape.input(vectors.data(), count, dim)};
}

Tensor WordEncoder::embed(Tape& tape, const WordInputs& words) const {
  const Tensor learned = sum_rows(tape, table_, words.ids, lexicon_.slots());
  if (!projection_) return learned;
  const Tensor given = matmul(words.vectors, *projection_);
  return learned + vector_weight * given;
}

}  // namespace deepnlp::core
