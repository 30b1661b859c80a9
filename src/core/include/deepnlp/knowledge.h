#pragma once

#include <array>

#include "deepnlp/model.h"
#include "deepnlp/triples.h"

namespace deepnlp {

/// Vectors for entities and relations, under which true triples have low energy. The names in a
/// result last as long as the model.
class DEEPNLP_API KnowledgeEmbedding : public Model {
 public:
  /// Each slot holds one name, or several whose vectors are pooled. A query leaves one empty.
  struct Triple {
    Triple(std::string_view head, std::string_view relation, std::string_view tail);

    std::array<std::vector<std::string>, 3> slots;
  };
  using Data = std::vector<Triple>;

  explicit KnowledgeEmbedding(const Model& model);
  static KnowledgeEmbedding fit(const Data& data, const Options& options = {},
                                const Data* validation = nullptr);
  [[nodiscard]] KnowledgeEmbedding partial_fit(const Data& data, const Options& options = {},
                                               const Data* validation = nullptr) const;

  /// The filtered mean reciprocal rank of the heads and the tails. Unknown names are left out.
  double score(const Data& data, int threads = 1) const;

  std::vector<std::string_view> entities() const;
  std::vector<std::string_view> relations() const;

  /// NaN if it has an unknown name.
  float energy(const Triple& triple) const;

  /// The best names for the empty slot, as in {"oak", "is", ""}; none if another is unknown. With
  /// `new_only`, answers that the model was trained on are left out.
  std::vector<Completion> complete(const Triple& query, size_t count, bool new_only = false) const;

  std::vector<Neighbor> nearest(std::string_view entity, size_t count) const;

  /// Of the heads and the tails. The filter is the training data, `triples` and `known`.
  LinkReport rank(const Data& triples, const Data& known = {}) const;
};

}  // namespace deepnlp
