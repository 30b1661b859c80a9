#pragma once

#include "models/language/neural_model.h"
#include "models/training.h"
#include "text/fixed_vectors.h"

namespace deepnlp::core {

struct LanguageTask {
  std::shared_ptr<const Corpus> corpus, validation;
  std::shared_ptr<const FixedVectors> vectors;  ///< For the embeddings to start from.
  const NeuralLanguageModel* earlier;
};

std::unique_ptr<Training> train_language_model(Session session, std::string_view options,
                                               const LanguageTask& task);

}  // namespace deepnlp::core
