// The recursive autoencoder of Socher, Pennington, Huang, Ng and Manning (2011):
//
//   p = normalize(tanh([a; b] W_e + b_e))         [a'; b'] = p W_d + b_d
//   E = (n_a |a - a'|^2 + n_b |b - b'|^2) / (n_a + n_b), for children of n_a and n_b words
//
// Words have unit length too. The unfolding variant (Socher, Huang, Pennington, Ng and Manning
// 2011) decodes each node all the way down, and its error is the squared distance to its words.
#pragma once

#include "models/layer.h"
#include "models/recursive/levels.h"

namespace deepnlp::core {

class TreeAutoencoder {
 public:
  /// Unfolding every node of a lopsided tree would cost the square of its number of words.
  static constexpr int32_t longest_unfolded = 100;

  /// Unless it is `weighted`, each child has a weight of a half.
  TreeAutoencoder(Parameters& parameters, int64_t dim, bool weighted, bool unfolding);

  std::vector<const Parameter*> parameters() const {
    return {&encoder_.weights, &encoder_.bias, &decoder_.weights, &decoder_.bias};
  }

  /// Finds any trees that are missing, and composes them.
  Phrases encode(View<BinaryTree> trees, Tensor words) const;

  /// Its elements add up to the batch's error. It is absent if no text has two words.
  Tensor error(const Phrases& phrases) const;

  Tensor compose(Tensor children) const;

  /// A column of E. `words` has two counts for each row.
  Tensor merge_errors(Tensor children, Tensor parents, View<const int32_t> words) const;

 private:
  Tensor unfolding_error(const Phrases& phrases, View<const int32_t> words) const;

  int64_t dim_;
  bool weighted_, unfolding_;
  Layer encoder_, decoder_;
};

}  // namespace deepnlp::core
