#include "models/embedding/ranking.h"

namespace deepnlp::core {
namespace {

/// For each token: the token itself, its neighbours, and the random words that should score less.
struct Windows {
  size_t count() const { return targets.size(); }

  View<int32_t> targets, neighbors;
  View<int32_t> negatives;  ///< Every window's first, then every window's second, and so on.
};

Windows allocate_windows(Tape& tape, const EmbeddingShape& shape, size_t count) {
  return {tape.host_array<int32_t>(count), tape.host_array<int32_t>(count * (shape.window - 1)),
          tape.host_array<int32_t>(count * shape.negatives)};
}

/// Uniform over the words other than each target.
void draw_negatives(const Windows& windows, int32_t words, RandomKey key) {
  constexpr int32_t first = WordCounts::first_word;
  for (uint32_t i = 0; i < windows.negatives.size(); ++i) {
    const int32_t target = windows.targets[i % windows.count()];
    const bool is_word = target >= first;
    const int32_t other = first + static_cast<int32_t>(key.below(words - first - is_word, i));
    windows.negatives[i] = other + (is_word && other >= target);
  }
}

size_t count_tokens(View<const Segment> segments) {
  size_t count = 0;
  for (const Segment& segment : segments) {
    count += segment.size();
  }
  return count;
}

Windows list_windows(Tape& tape, const WordEmbedding& model, View<const Segment> segments) {
  const auto width = static_cast<int32_t>(model.shape().window - 1);
  const int32_t after = model.global ? 0 : width / 2;
  const Windows windows = allocate_windows(tape, model.shape(), count_tokens(segments));
  int32_t *target = windows.targets.data(), *neighbor = windows.neighbors.data();
  for (const Segment& segment : segments) {
    const auto size = static_cast<int32_t>(segment.words.size());
    for (int32_t at = segment.begin; at < segment.end; ++at) {
      *target++ = segment.words[at];
      for (int32_t i = at + after - width; i <= at + after; ++i) {
        if (i != at) *neighbor++ = i >= 0 && i < size ? segment.words[i] : WordCounts::padding;
      }
    }
  }
  draw_negatives(windows, model.words().size(), tape.next_key());
  return windows;
}

Windows select_windows(Tape& tape, const EmbeddingShape& shape, const Windows& all,
                       View<const int32_t> rows) {
  const Windows chosen = allocate_windows(tape, shape, rows.size());
  const int64_t width = shape.window - 1;
  for (size_t i = 0; i < rows.size(); ++i) {
    chosen.targets[i] = all.targets[rows[i]];
    std::copy_n(&all.neighbors[rows[i] * width], width, &chosen.neighbors[i * width]);
    for (int64_t k = 0; k < shape.negatives; ++k) {
      chosen.negatives[k * rows.size() + i] = all.negatives[k * all.count() + rows[i]];
    }
  }
  return chosen;
}

/// For each token, the idf-weighted mean of the others in its segment: (sum - w v) / (total - w).
Tensor document_means(Tape& tape, const WordEmbedding& model, View<const Segment> segments,
                      View<const int32_t> targets) {
  const std::vector<float>& idf = model.parts().idf;
  BagLists documents;
  std::vector<int32_t> owners;
  std::vector<float> of_sum, of_own;
  for (const Segment& segment : segments) {
    double total = 0;
    for (const int32_t word : segment.words) {
      documents.rows.push_back(word);
      total += documents.weights.emplace_back(idf[word]);
    }
    for (int32_t at = segment.begin; at < segment.end; ++at) {
      const float weight = idf[segment.words[at]];
      owners.push_back(static_cast<int32_t>(documents.offsets.size() - 1));
      of_sum.push_back(total > weight ? static_cast<float>(1 / (total - weight)) : 0);
      of_own.push_back(-weight * of_sum.back());
    }
    documents.end_bag();
  }
  const Tensor table = tape.parameter(model.embeddings);
  const Tensor sums = bag_sum(table, documents.bags());
  return bag_sum(sums, {owners, 1, {}, of_sum}) + bag_sum(table, {targets, 1, {}, of_own});
}

/// Compares words in one context by s = u . f(A context + B word + b). The product A context is
/// most of the work, so the true word and all the negatives share it.
class ContextScorer {
 public:
  ContextScorer(const WordScorer& scorer, Tensor context, Tensor truth)
      : scorer_(scorer), context_term_(scorer.context(context)), true_hidden_(hidden(truth)) {}

  /// s(negative) - s(truth)
  Tensor score_difference(Tensor negative) const {
    return matmul(hidden(negative) - true_hidden_, scorer_.score);
  }

 private:
  Tensor hidden(Tensor word) const {
    return map(context_term_ + matmul(word, scorer_.word), scorer_.function);
  }

  const WordScorer& scorer_;
  Tensor context_term_, true_hidden_;
};

/// A column of each window's sum, over its negatives, of max(0, 1 + s(negative) - s(truth)). With
/// global context, s is the sum of the local and the global score.
Tensor hinges(Tape& tape, const WordEmbedding& model, const Windows& windows, Tensor documents) {
  const Tensor table = tape.parameter(model.embeddings);
  const Tensor truth = gather(table, windows.targets);
  const Tensor neighbors = gather(table, windows.neighbors, model.shape().window - 1);
  const ContextScorer local(*model.local, neighbors, truth);
  std::optional<ContextScorer> global;
  if (model.global) global.emplace(*model.global, documents, truth);
  Tensor losses;
  for (size_t first = 0; first < windows.negatives.size(); first += windows.count()) {
    const Tensor negative = gather(table, windows.negatives.slice(first, windows.count()));
    const Tensor global_difference = global ? global->score_difference(negative) : Tensor();
    losses += relu(1 + local.score_difference(negative) + global_difference);
  }
  return losses;
}

View<const int32_t> nonzero_rows(Tensor column) {
  Tape& tape = column.tape();
  const View<float> values = tape.host_array<float>(column.rows());
  tape.backend().download(column.value(), values.data());
  const View<int32_t> rows = tape.host_array<int32_t>(values.size());
  size_t count = 0;
  for (int32_t row = 0; row < column.rows(); ++row) {
    rows[count] = row;
    count += values[row] != 0;
  }
  return rows.slice(0, count);
}

/// Soon nine windows in ten keep their margin and have no gradient. With `screens`, a pass that
/// records nothing finds the others, and only they are scored again for the backward pass.
Tensor shard_loss(Tape& tape, const WordEmbedding& model, View<const Segment> segments,
                  bool screens) {
  const Windows windows = list_windows(tape, model, segments);
  const Tensor documents =
      model.global ? document_means(tape, model, segments, windows.targets) : Tensor();
  if (!screens) return hinges(tape, model, windows, documents);
  Tensor losses;
  tape.without_recording([&] { losses = hinges(tape, model, windows, documents); });
  const View<const int32_t> rows = nonzero_rows(losses);
  if (rows.empty()) return losses;
  return hinges(tape, model, select_windows(tape, model.shape(), windows, rows),
                documents ? take_rows(documents, rows) : Tensor());
}

}  // namespace

Tensor ranking_loss(Tape& tape, Shards& shards, const WordEmbedding& model,
                    View<const Segment> segments) {
  // A GPU wants whole batches, and would stand idle while the host read the losses.
  if (tape.backend().block_scale() > 1) return shard_loss(tape, model, segments, false);
  const size_t tokens = count_tokens(segments);
  const size_t count = tokens < 64 ? 1 : 2 * std::max<size_t>(1, tokens / 512);
  const View<size_t> starts = tape.host_array<size_t>(count + 1);
  for (size_t shard = 0, at = 0, passed = 0; shard <= count; ++shard) {
    while (at < segments.size() && passed + segments[at].size() / 2 < tokens * shard / count) {
      passed += segments[at++].size();
    }
    starts[shard] = at;
  }
  return shards.sum(tape, static_cast<int64_t>(count), [&](Tape& own, int64_t shard) {
    const auto share = segments.slice(starts[shard], starts[shard + 1] - starts[shard]);
    if (share.empty()) return own.input(std::vector{0.0f}.data(), 1, 1);
    return shard_loss(own, model, share, own.training());
  });
}

}  // namespace deepnlp::core
