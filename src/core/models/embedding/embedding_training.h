#pragma once

#include "models/embedding/word_embedding.h"
#include "models/training.h"

namespace deepnlp::core {

struct EmbeddingTask {
  std::shared_ptr<const Corpus> corpus, validation;
  const WordEmbedding* earlier;
  bool has_senses;
};

std::unique_ptr<Training> train_embedding(Session session, std::string_view options,
                                          const EmbeddingTask& task);

/// The negative of the mean loss for a token.
double score_embedding(Backend& backend, const WordEmbedding& model, const Corpus& corpus,
                       Monitor& monitor);

}  // namespace deepnlp::core
