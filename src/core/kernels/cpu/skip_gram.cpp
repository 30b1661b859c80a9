// A group's rows are copied to aligned scratch memory, where its scores fill whole vectors. With a
// group of 16 and 5 negatives, 37 rows cross the caches for 96 scores.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/math.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

constexpr int group = SkipGramSteps::group;
constexpr int negatives_in_registers = 5;

/// Lane i is the sum of the lanes of sums[i].
template <int count = lanes>
DEEPNLP_INLINE Floats sum_each(Floats* sums) {
  if constexpr (count == 1) {
    return sums[0];
  } else {
#pragma GCC unroll 8
    for (int i = 0; i < count / 2; ++i) {
      const Floats a = sums[i], b = sums[i + count / 2];
      sums[i] = interleave<0>(a, b) + interleave<lanes / 2>(a, b);
    }
    return sum_each<count / 2>(sums);
  }
}

class Group {
 public:
  Group(const SkipGramSteps& op, float* scratch)
      : op_(op),
        cols_(op.inputs.cols),
        width_((cols_ + lanes - 1) / lanes * lanes),
        x_(scratch),
        y_(x_ + group * width_),
        negatives_(y_ + group * width_),
        errors_(negatives_ + op.negatives * width_) {}

  /// Returns the loss, spread over the lanes.
  Floats step(int64_t first, int64_t end) {
    first_ = first;
    size_ = smaller(group, end - first);
    ahead_ = smaller(first + group, end - size_);
    negative_rows_ = op_.negative_rows + first / group * op_.negatives;
    copy_rows();
    const Floats loss = find_errors();
    move_outputs();
    for (int64_t k = 0; k < op_.negatives; k += negatives_in_registers) {
      with_constant<negatives_in_registers>(op_.negatives - k, [&](auto count) DEEPNLP_BODY {
        move_negatives<decltype(count)::value>(k);
      });
    }
    for (int64_t p = 0; p < size_; ++p) {
      add_to(op_.inputs.row<float>(op_.input_rows[first + p]), op_.input_rate, y_ + p * width_);
    }
    return loss;
  }

 private:
  DEEPNLP_INLINE void copy(const float* row, float* to) const {
    for_each_vector(
        cols_, [&](int64_t j, int count) DEEPNLP_BODY { store(to + j, load(row + j, count)); });
  }

  DEEPNLP_INLINE void add_to(float* row, float scale, const float* x) const {
    for_each_vector(cols_, [&](int64_t j, int count) DEEPNLP_BODY {
      store(row + j, multiply_add(splat(scale), load(x + j), load(row + j, count)), count);
    });
  }

  DEEPNLP_INLINE void prefetch(const float* row) const {
    for (int64_t j = 0; j < cols_; j += 16) {
      __builtin_prefetch(row + j, 1);
    }
    __builtin_prefetch(row + cols_ - 1, 1);
  }

  /// A group that is not full repeats its last pair, with the weight 0.
  DEEPNLP_INLINE void copy_rows() {
    for (int64_t p = 0; p < group; ++p) {
      const int64_t pair = first_ + smaller(p, size_ - 1);
      outputs_[p] = op_.output_rows[pair];
      copy(op_.inputs.row<float>(op_.input_rows[pair]), x_ + p * width_);
      copy(op_.outputs.row<float>(outputs_[p]), y_ + p * width_);
    }
    for (int64_t k = 0; k < op_.negatives; ++k) {
      copy(op_.outputs.row<float>(negative_rows_[k]), negatives_ + k * width_);
    }
  }

  /// Lane p is x[first + p] . (others + p stride).
  DEEPNLP_INLINE Floats scores(int first, const float* others, int64_t stride) const {
    Floats sums[lanes] = {};
    for (int64_t j = 0; j < width_; j += lanes) {
#pragma GCC unroll 16
      for (int p = 0; p < lanes; ++p) {
        sums[p] = multiply_add(load(x_ + (first + p) * width_ + j), load(others + p * stride + j),
                               sums[p]);
      }
    }
    return sum_each(sums);
  }

  /// An error is target - logistic(score). Those of the true outputs come first.
  DEEPNLP_INLINE Floats find_errors() const {
    Floats loss = {};
    const auto judge = [&](Floats z, float target, Ints counts, float* errors) DEEPNLP_BODY {
      const Floats gradient = Formula::loss_gradient(LossKind::cross_entropy, z, splat(target));
      store(errors, counts ? -gradient : Floats{});
      loss += counts ? Formula::loss(LossKind::cross_entropy, z, splat(target)) : Floats{};
    };
    const int32_t* next_negatives = op_.negative_rows + ahead_ / group * op_.negatives;
    for (int p = 0; p < group; p += lanes) {
      const Ints is_pair = lane_numbers + p < static_cast<int32_t>(size_);
      const Ints outputs = *reinterpret_cast<const Ints*>(outputs_ + p);
      judge(scores(p, y_ + p * width_, width_), 1, is_pair, errors_ + p);
      for (int64_t k = 0; k < op_.negatives; ++k) {
        if (p == 0) prefetch(op_.outputs.row<float>(next_negatives[k]));
        judge(scores(p, negatives_ + k * width_, 0), 0, is_pair & (outputs != negative_rows_[k]),
              errors_ + (k + 1) * group + p);
      }
    }
    return loss;
  }

  /// From here on, y gathers the way that each input is to move.
  DEEPNLP_INLINE void move_outputs() const {
    for (int64_t p = 0; p < size_; ++p) {
      prefetch(op_.inputs.row<float>(op_.input_rows[ahead_ + p]));
      if (op_.output_rate > 0) {
        add_to(op_.outputs.row<float>(outputs_[p]), op_.output_rate * errors_[p], x_ + p * width_);
      }
      for (int64_t j = p * width_; j < (p + 1) * width_; j += lanes) {
        store(y_ + j, errors_[p] * load(y_ + j));
      }
    }
  }

  template <int count>
  DEEPNLP_INLINE void move_negatives(int64_t first) const {
    const float* errors = errors_ + (first + 1) * group;
    for_each_vector(cols_, [&](int64_t j, int used) DEEPNLP_BODY {
      Floats negatives[count], moves[count] = {};
      for (int k = 0; k < count; ++k) {
        negatives[k] = load(negatives_ + (first + k) * width_ + j);
      }
      for (int64_t p = 0; p < size_; ++p) {
        __builtin_prefetch(op_.outputs.row<float>(op_.output_rows[ahead_ + p]) + j, 1);
        const Floats x = load(x_ + p * width_ + j);
        Floats move = load(y_ + p * width_ + j);
#pragma GCC unroll 8
        for (int k = 0; k < count; ++k) {
          const Floats error = splat(errors[k * group + p]);
          move = multiply_add(error, negatives[k], move);
          moves[k] = multiply_add(error, x, moves[k]);
        }
        store(y_ + p * width_ + j, move);
      }
      for (int k = 0; k < count && op_.output_rate > 0; ++k) {
        float* at = op_.outputs.row<float>(negative_rows_[first + k]) + j;
        store(at, multiply_add(splat(op_.output_rate), moves[k], load(at, used)), used);
      }
    });
  }

  const SkipGramSteps op_;
  const int64_t cols_, width_;
  float *const x_, *const y_, *const negatives_, *const errors_;
  int64_t first_ = 0, size_ = 0;
  int64_t ahead_ = 0;  ///< The first of the pairs whose rows are fetched meanwhile.
  const int32_t* negative_rows_ = nullptr;
  alignas(Ints) int32_t outputs_[group];
};

void skip_gram(const SkipGramSteps& op, int64_t block, float* scratch) {
  Group pairs(op, scratch);
  Floats loss = {};
  for (int64_t first = op.begins[block]; first < op.ends[block]; first += group) {
    loss += pairs.step(first, op.ends[block]);
  }
  op.losses.row<float>(0)[block] = sum_of_lanes(loss)[0];
}

}  // namespace

void add_skip_gram_kernels(Kernels& kernels) {
  kernels.skip_gram = skip_gram;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
