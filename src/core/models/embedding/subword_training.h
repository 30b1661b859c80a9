#pragma once

#include "models/embedding/word_embedding.h"

namespace deepnlp::core {

/// Learns vectors for the pieces whose mean over a word is near that word's own vector (Zhao,
/// Mudgal and Liang 2018). It needs no text, so it serves every objective.
void fit_subwords(Backend& backend, const WordEmbedding& model, Parameters& parameters,
                  RandomKey key, Monitor& monitor);

}  // namespace deepnlp::core
