#pragma once

#include "models/knowledge/link_prediction.h"
#include "models/knowledge/named_triples.h"
#include "models/training.h"

namespace deepnlp::core {

extern const Kind kb_kind;

/// Vectors for the entities and relations of a knowledge base. See energies.h.
class KnowledgeEmbedding final : public Model {
 public:
  static TripleShape read_shape(Options& options);

  KnowledgeEmbedding(const TripleShape& shape, KnowledgeBase base);
  explicit KnowledgeEmbedding(const Archive& file)
      : KnowledgeEmbedding(file, from_settings(file, read_shape)) {}

  const Kind& kind() const override { return kb_kind; }
  std::vector<std::string_view> label_names() const override {
    return base_.candidate_names(Slot::head);
  }

  /// Of `NamedTriples`: the filtered mean reciprocal rank of the heads and the tails.
  double score(const Session& session, AnyData data) const override;
  const KnowledgeBase& base() const { return base_; }
  const TripleNetwork& network() const { return network_; }

  /// Refuses what its energy cannot take.
  void check(View<const TermTriple> triples) const;

  /// NaN for a triple with an unknown name.
  std::vector<float> energies(const NamedTriples& triples, int threads) const;

  /// The best names for each query's empty slot; none if it has an unknown name. With `new_only`,
  /// they make no triple that the model was trained on.
  std::vector<std::vector<Completion>> complete(const NamedTriples& queries, size_t count,
                                                bool new_only, int threads,
                                                Monitor* monitor = nullptr) const;

  /// For each triple, a rank for each of the slots; NaN if it has an unknown name. The filter is
  /// the training data, the triples themselves and `known`.
  std::vector<Rank> rank(const NamedTriples& triples, View<const Slot> slots,
                         const NamedTriples& known, int threads, Monitor* monitor = nullptr) const;

  /// The other entities with the highest cosine. It refuses an unknown name.
  std::vector<Neighbor> nearest(std::string_view entity, size_t count) const;

  /// A row for each name, in the order of `base().candidates().entities`.
  std::vector<float> entity_vectors() const;

 private:
  KnowledgeEmbedding(const Archive& file, const TripleShape& shape);
  void write_extras(ArchiveWriter& file) const override { base_.write(file); }
  std::vector<TermTriple> encode(const NamedTriples& triples, PhraseIndex& index) const;

  KnowledgeBase base_;
  TripleNetwork network_;
};

/// Over the ranks that are not NaN.
RankScores summarize_ranks(View<const Rank> ranks, double Rank::* which);

}  // namespace deepnlp::core
