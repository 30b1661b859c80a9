#pragma once

#include "models/recursive/autoencoder.h"

namespace deepnlp::core {

/// Gives each text without merges the tree made by always merging the adjacent pair with the least
/// reconstruction error. `leaves` holds all the texts' words in order. The merges are the tape's.
void find_greedy_trees(Tape& tape, const RecursiveAutoencoder& model, Tensor leaves,
                       View<Skeleton> trees);

}  // namespace deepnlp::core
