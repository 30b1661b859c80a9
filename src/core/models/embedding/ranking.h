#pragma once

#include "graph/shards.h"
#include "models/embedding/word_embedding.h"

namespace deepnlp::core {

/// max(0, 1 - s(word) + s(another word)) for each token. The context is the window around it
/// (Collobert and Weston 2008), or the words before it and the whole segment (Huang et al. 2012).
Tensor ranking_loss(Tape& tape, Shards& shards, const WordEmbedding& model,
                    View<const Segment> segments);

}  // namespace deepnlp::core
