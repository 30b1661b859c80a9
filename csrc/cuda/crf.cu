// Linear-chain CRFs. A block takes a sequence and a thread a tag, with one barrier for each token.
//
// With A the transitions and f the scores, the way forward is
//   in_t(j)    = logsumexp_i(alpha_{t-1}(i) + A[i, j])
//   alpha_t(j) = in_t(j) + f_t[j] - max_i alpha_{t-1}(i)
// where the shift keeps alpha small at any length. That gives
//   P(y_{t-1} = i | y_t = j) = exp(alpha_{t-1}(i) + A[i, j] - in_t(j))
// from which everything else follows on the way back. Viterbi has max in place of logsumexp.
#include "cuda_backend.h"
#include "launch.cuh"

namespace deepnlp::core::cuda {

constexpr int boundary = -1;

/// The tables of all the sequences, with a row for each token.
struct Trellis {
  Crf crf;
  Matrix alpha, in;

  __device__ int tags() const { return static_cast<int>(crf.scores.cols); }

  __device__ float transition(int from, int to) const {
    return at(crf.transitions, from + 1, to + 1);
  }

  /// The score of leaving token t's tag i for j.
  __device__ float onwards(int64_t t, int i, int j) const {
    return at(alpha, t, i) + transition(i, j);
  }

  struct Best {
    int tag;
    float score;
    float shift;  ///< max_i alpha_t(i)
  };

  __device__ Best best_way(int64_t t, int j) const {
    Best best = {0, onwards(t, 0, j), at(alpha, t, 0)};
    for (int i = 1; i < tags(); ++i) {
      const float score = onwards(t, i, j);
      best.shift = fmaxf(best.shift, at(alpha, t, i));
      if (score > best.score) best = {i, score, best.shift};
    }
    return best;
  }

  /// in_{t+1}(j), given its largest term.
  __device__ float all_ways(int64_t t, int j, float largest) const {
    float sum = 0;
    for (int i = 0; i < tags(); ++i) {
      sum += expf(onwards(t, i, j) - largest);
    }
    return largest + logf(sum);
  }

  /// Fills alpha, with `arrive(t, j, best way from t - 1)` giving in_t(j).
  template <class Arrive>
  __device__ void go_forward(int64_t first, int64_t last, Arrive arrive) const {
    for (int64_t t = first; t <= last; ++t) {
      for (int j = threadIdx.x; j < tags(); j += block_threads) {
        float before = transition(boundary, j);
        if (t > first) {
          const Best best = best_way(t - 1, j);
          before = arrive(t, j, best) - best.shift;
        }
        at(alpha, t, j) = before + at(crf.scores, t, j);
      }
      __syncthreads();
    }
  }
};

/// The probabilities of one sequence's tags. All the threads of a block construct it together.
class Posterior {
 public:
  /// nodes[t][i] = P(y_t = i) = sum_j P(y_{t+1} = j) P(y_t = i | y_{t+1} = j)
  __device__ Posterior(const Trellis& trellis, int64_t sequence, const Matrix& nodes)
      : first(trellis.crf.offsets[sequence]),
        last(trellis.crf.offsets[sequence + 1] - 1),
        trellis_(trellis),
        nodes_(nodes) {
    trellis.go_forward(first, last, [&](int64_t t, int j, Trellis::Best best) {
      return at(trellis.in, t, j) = trellis.all_ways(t - 1, j, best.score);
    });
    closing_ = trellis.all_ways(last, boundary, trellis.best_way(last, boundary).score);

    for (int64_t t = last; t >= first; --t) {
      for (int i = threadIdx.x; i < trellis.tags(); i += block_threads) {
        float sum = t == last ? expf(log_given_next(t, i, boundary)) : 0;
        for (int j = 0; t < last && j < trellis.tags(); ++j) {
          sum += edge(t, i, j);
        }
        at(nodes, t, i) = sum;
      }
      __syncthreads();
    }
  }

  /// log P(y_t = i | y_{t+1} = j)
  __device__ float log_given_next(int64_t t, int i, int j) const {
    return trellis_.onwards(t, i, j) - (t == last ? closing_ : at(trellis_.in, t + 1, j));
  }

  /// The same along a path.
  __device__ float log_given_next(int64_t t, const int32_t* path) const {
    return log_given_next(t, path[t], t == last ? boundary : path[t + 1]);
  }

  /// How much more often the transition from i to j is expected than it occurs on a path.
  __device__ float excess(int i, int j, const int32_t* path) const {
    if (i == boundary) return j == boundary ? 0 : at(nodes_, first, j) - (path[first] == j);
    if (j == boundary) return at(nodes_, last, i) - (path[last] == i);
    float sum = 0;
    for (int64_t t = first; t < last; ++t) {
      sum += edge(t, i, j) - (path[t] == i && path[t + 1] == j);
    }
    return sum;
  }

  const int64_t first, last;

 private:
  /// P(y_t = i, y_{t+1} = j)
  __device__ float edge(int64_t t, int i, int j) const {
    return at(nodes_, t + 1, j) * expf(log_given_next(t, i, j));
  }

  const Trellis& trellis_;
  const Matrix& nodes_;
  float closing_;  ///< in(boundary), after the last token.
};

static Trellis make_trellis(const Crf& crf, const Matrix& scratch) {
  const int64_t tokens = crf.scores.rows;
  return {crf, scratch.slice_rows(0, tokens), scratch.slice_rows(tokens, tokens)};
}

/// Each block keeps its own sum of the transitions' gradient, and those are added at the end.
void CudaBackend::run(const CrfLoss& op) {
  constexpr int64_t most_partial_sums = 1 << 24;
  const int64_t side = op.crf.transitions.cols, pairs = side * side, count = op.crf.count;
  const int64_t blocks = std::min(count, divide_up(most_partial_sums, pairs));
  const Storage scratch = matrix(2 * op.crf.scores.rows, op.crf.scores.cols);
  const Storage partial = matrix(blocks + 1, pairs);
  const Trellis trellis = make_trellis(op.crf, scratch.matrix);
  const Matrix sums = partial.matrix.slice_rows(0, blocks);
  const Matrix losses = op.losses, nodes = op.score_gradient;
  const int32_t* gold = op.tags;

  for_each_block(blocks, [=] __device__(int64_t block) {
    for (int64_t sequence = block; sequence < count; sequence += blocks) {
      const Posterior posterior(trellis, sequence, nodes);
      for (int pair = threadIdx.x; pair < pairs; pair += block_threads) {
        const float excess = posterior.excess(pair / side - 1, pair % side - 1, gold);
        at(sums, block, pair) = sequence == block ? excess : at(sums, block, pair) + excess;
      }
      __syncthreads();
      if (warp() > 0) continue;

      // log Z - s(y) = -sum_t log P(y_t | y_{t+1}), in which nothing large cancels.
      float part = 0;
      for (int64_t t = posterior.first + lane(); t <= posterior.last; t += warp_threads) {
        part -= posterior.log_given_next(t, gold);
        at(nodes, t, gold[t]) -= 1;
      }
      const float loss = warp_sum(part);
      if (lane() == 0) at(losses, sequence, 0) = loss;
    }
  });
  const Matrix total = partial.matrix.slice_rows(blocks, 1);
  run(ColumnSum{sums, total});
  copy(total.reshape(side, side), op.transition_gradient);
}

void CudaBackend::run(const CrfConfidence& op) {
  const int64_t tokens = op.crf.scores.rows;
  const Storage scratch = matrix(3 * tokens, op.crf.scores.cols);
  const Trellis trellis = make_trellis(op.crf, scratch.matrix);
  const Matrix nodes = scratch.matrix.slice_rows(2 * tokens, tokens), out = op.out;
  const int32_t* path = op.tags;

  for_each_block(op.crf.count, [=] __device__(int64_t sequence) {
    const Posterior posterior(trellis, sequence, nodes);
    for (int64_t t = posterior.first + threadIdx.x; t <= posterior.last; t += block_threads) {
      at(out, t, 0) = at(nodes, t, path[t]);
      at(out, t, 1) = expf(posterior.log_given_next(t, path));
    }
  });
}

void CudaBackend::run(const CrfDecode& op) {
  const Storage alpha = matrix(op.crf.scores.rows, op.crf.scores.cols);
  const Buffer pointers = allocate(op.crf.scores.size() * sizeof(int32_t));
  const Trellis trellis = {op.crf, alpha.matrix, {}};
  auto* came_from = reinterpret_cast<int32_t*>(pointers.get());
  int32_t* path = op.tags;

  for_each_block(op.crf.count, [=] __device__(int64_t sequence) {
    const int64_t first = trellis.crf.offsets[sequence];
    const int64_t last = trellis.crf.offsets[sequence + 1] - 1;
    trellis.go_forward(first, last, [&](int64_t t, int j, Trellis::Best best) {
      came_from[t * trellis.tags() + j] = best.tag;
      return best.score;
    });
    if (threadIdx.x > 0) return;
    path[last] = trellis.best_way(last, boundary).tag;
    for (int64_t t = last; t > first; --t) {
      path[t - 1] = came_from[t * trellis.tags() + path[t]];
    }
  });
}

}  // namespace deepnlp::core::cuda
