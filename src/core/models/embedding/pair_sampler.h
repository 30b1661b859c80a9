#pragma once

#include "base/alias_table.h"
#include "models/embedding/word_embedding.h"

namespace deepnlp::core {

/// Skip-gram's examples, as `SkipGramSteps` lays them out.
struct WordPairs {
  std::vector<int32_t> begins, ends, inputs, outputs, negatives;
};

/// Drops frequent words at random, pairs each word that is left with those in a window of random
/// width, and draws negatives from count^0.75. The words are dealt into shards of equal work, and a
/// pair's block is given by its two words' shards. Its negatives come from its output's shard.
class PairSampler {
 public:
  PairSampler(const WordEmbedding& model, int32_t shards, int threads);

  int32_t shards() const { return shards_; }

  /// Valid until the next call. The number of threads changes nothing.
  const WordPairs& draw(View<const Segment> segments, RandomKey key);

 private:
  struct Word {
    float keep;  ///< The chance that an occurrence survives.
    uint8_t input_shard, output_shard;
  };

  struct Pair {
    int32_t input, output;
  };

  struct Token {
    int32_t input;  ///< Negative for one that is only context.
    int32_t word;
    uint8_t input_shard, output_shard, reach;
  };

  /// One thread's segments.
  struct alignas(64) Share {
    std::vector<Token> tokens;
    std::vector<std::vector<Pair>> blocks;
  };

  void deal_shards(const WordCounts& counts);
  void add_pairs(const Segment& segment, RandomKey key, Share& share) const;
  void fill_block(int32_t block, RandomKey key);

  const EmbeddingShape& shape_;
  int32_t shards_;
  int threads_;
  std::vector<Word> words_;
  std::vector<AliasTable> noise_;  ///< For each shard.
  std::vector<Share> shares_;
  WordPairs pairs_;
};

}  // namespace deepnlp::core
