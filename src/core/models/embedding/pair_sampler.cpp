#include "models/embedding/pair_sampler.h"

#include <cmath>

#include "base/parallel.h"

namespace deepnlp::core {

PairSampler::PairSampler(const WordEmbedding& model, int32_t shards, int threads)
    : shape_(model.shape()), shards_(shards), threads_(threads), shares_(threads) {
  const WordCounts& counts = model.words();
  // A small corpus cannot spare its words, however frequent they are within it.
  const double common = std::max(200.0, shape_.subsample * counts.total());
  words_.resize(counts.size());
  for (int32_t word = WordCounts::first_word; word < counts.size(); ++word) {
    const double ratio = shape_.subsample > 0 ? common / counts.count(word) : 1;
    words_[word].keep = static_cast<float>(std::min(1.0, std::sqrt(ratio) + ratio));
  }
  deal_shards(counts);
  for (Share& share : shares_) {
    share.blocks.resize(shards * shards);
  }
  pairs_.begins.resize(shards * shards);
  pairs_.ends.resize(shards * shards);
}

void PairSampler::deal_shards(const WordCounts& counts) {
  const auto deal = [](std::vector<double>& loads, double load) {
    const auto lightest = std::min_element(loads.begin(), loads.end());
    *lightest += load;
    return static_cast<uint8_t>(lightest - loads.begin());
  };
  std::vector<double> inputs(shards_), outputs(shards_);
  std::vector<std::vector<AliasTable::Choice>> members(shards_);
  for (int32_t id = WordCounts::first_word; id < counts.size(); ++id) {
    Word& word = words_[id];
    const double count = counts.count(id);
    word.input_shard = deal(inputs, count * word.keep);
    word.output_shard = deal(outputs, shape_.positional ? count : count * word.keep);
    members[word.output_shard].push_back({id, std::pow(count, 0.75)});
  }
  noise_ = {members.begin(), members.end()};
}

/// Dropped words close up, which widens the windows, except where their positions are learned.
void PairSampler::add_pairs(const Segment& segment, RandomKey key, Share& share) const {
  const auto window = static_cast<int32_t>(shape_.window);
  const bool is_positional = shape_.positional;
  share.tokens.resize(std::max(share.tokens.size(), segment.words.size()));
  Token* const tokens = share.tokens.data();
  int32_t size = 0;
  for (int32_t at = 0; at < static_cast<int32_t>(segment.words.size()); ++at) {
    const int32_t id = segment.words[at];
    const Word word = words_[id];
    const bool survives = key.uniform(2 * at) < word.keep;
    const bool is_input = survives & (at >= segment.begin) & (at < segment.end);
    const int32_t row = segment.senses ? segment.senses[at] : id;
    tokens[size] = {is_input ? row : -1, id, word.input_shard, word.output_shard,
                    static_cast<uint8_t>(1 + key.below(window, 2 * at + 1))};
    size += survives | is_positional;
  }
  for (int32_t at = 0; at < size; ++at) {
    const Token center = tokens[at];
    if (center.input < 0) continue;
    std::vector<Pair>* const blocks = &share.blocks[center.input_shard * shards_];
    const int32_t last = std::min(at + center.reach, size - 1);
    for (int32_t i = std::max(0, at - center.reach); i < last; ++i) {
      const int32_t other = i + (i >= at);
      const Token context = tokens[other];
      if (context.word == WordCounts::rare) continue;
      const int32_t row =
          is_positional ? context.word * 2 * window + window + i - at : context.word;
      blocks[context.output_shard].push_back({center.input, row});
    }
  }
}

void PairSampler::fill_block(int32_t block, RandomKey key) {
  int32_t at = pairs_.begins[block];
  for (Share& share : shares_) {
    for (const Pair pair : share.blocks[block]) {
      pairs_.inputs[at] = pair.input;
      pairs_.outputs[at++] = pair.output;
    }
    share.blocks[block].clear();
  }
  const auto draws_before = [&](size_t pair) {
    return static_cast<uint32_t>(round_up(pair, SkipGramSteps::group) / SkipGramSteps::group *
                                 shape_.negatives);
  };
  const AliasTable& noise = noise_[block % shards_];
  const auto positions = static_cast<uint32_t>(shape_.positions());
  const uint32_t end = draws_before(at);
  for (uint32_t draw = draws_before(pairs_.begins[block]); draw < end; ++draw) {
    pairs_.negatives[draw] = static_cast<int32_t>(noise.draw(key, 3 * draw) * positions +
                                                  key.below(positions, 3 * draw + 2));
  }
}

const WordPairs& PairSampler::draw(View<const Segment> segments, RandomKey key) {
  parallel_for(threads_, static_cast<int64_t>(segments.size()), 32, [&](Range range, int thread) {
    for (int64_t s = range.begin; s < range.end; ++s) {
      add_pairs(segments[s], key.split(1 + s), shares_[thread]);
    }
  });
  size_t size = 0;
  for (int32_t block = 0; block < shards_ * shards_; ++block) {
    pairs_.begins[block] = static_cast<int32_t>(size);
    for (const Share& share : shares_) {
      size += share.blocks[block].size();
    }
    pairs_.ends[block] = static_cast<int32_t>(size);
    size = round_up(size, SkipGramSteps::group);
  }
  pairs_.inputs.resize(size);
  pairs_.outputs.resize(size);
  pairs_.negatives.resize(size / SkipGramSteps::group * shape_.negatives);
  parallel_for(threads_, shards_ * shards_, 1, [&](Range blocks, int) {
    for (auto block = static_cast<int32_t>(blocks.begin); block < blocks.end; ++block) {
      fill_block(block, key.split(0));
    }
  });
  return pairs_;
}

}  // namespace deepnlp::core
