#pragma once

#include "graph/shards.h"
#include "models/embedding/pair_sampler.h"
#include "train/objective.h"

namespace deepnlp::core {

/// A word embedding's loss on a corpus. An example is a segment, and a unit is a token.
class CorpusObjective final : public Objective {
 public:
  enum class Level { words, senses };

  /// With `is_fused`, skip-gram takes its own steps.
  CorpusObjective(Backend& backend, const WordEmbedding& model, const Corpus& corpus, Level level,
                  bool is_fused);

  int32_t part_count() const override { return corpus_.part_count(); }
  void load_part(int32_t part, RandomKey key) override;
  int32_t example_count() const override { return static_cast<int32_t>(part_.segments.size()); }
  int64_t units(int32_t example) const override { return part_.segments[example].size(); }
  int64_t total_units() const override { return corpus_.token_count(); }
  bool holds_share() const override { return corpus_.is_share(); }
  uint64_t fingerprint() const override;

  Tensor loss(Tape& tape, View<const int32_t> examples) override;
  bool takes_own_steps() const override { return is_fused_; }
  Tensor step(Tape& tape, View<const int32_t> examples, double rate) override;

  /// For each token, always with the same noise.
  double mean_loss(Monitor& monitor);

 private:
  View<const Segment> choose(View<const int32_t> examples);
  Tensor skip_gram_loss(Tape& tape, const WordPairs& pairs) const;

  Backend& backend_;
  const WordEmbedding& model_;
  const Corpus& corpus_;
  const Parameter& inputs_;
  Level level_;
  bool is_fused_;
  std::vector<int32_t> numbers_, senses_;
  std::optional<PairSampler> sampler_;
  Shards shards_;
  Corpus::Part part_;
  std::vector<Segment> batch_;
};

}  // namespace deepnlp::core
