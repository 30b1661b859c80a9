#pragma once

#include "graph/tape.h"

namespace deepnlp::core {

/// Runs the parts of a batch side by side, each forward and backward on a tape of its own. That
/// suits a model of many small operations, which threads could not share one by one. The result
/// depends on the number of shards, and not on the number of threads.
class Shards {
 public:
  Shards();
  ~Shards();

  /// A tensor whose elements add up to those of every `loss(shard's tape, shard's number)`. It may
  /// be called once between resets of `tape`, and `loss` may not use that tape or its tensors.
  template <class ShardLoss>
  Tensor sum(Tape& tape, int64_t count, const ShardLoss& loss) {
    const Loss call = [](const void* closure, Tape& shard, int64_t index) {
      return (*static_cast<const ShardLoss*>(closure))(shard, index);
    };
    return run(tape, count, call, &loss);
  }

  /// The same for `loss(shard's tape, its examples)`, on equal shares of examples of like size.
  template <class ShareLoss>
  Tensor sum_over(Tape& tape, View<const int32_t> examples, const ShareLoss& loss) {
    constexpr size_t least_share = 8, usual_share = 32, most_pairs = 8;
    const size_t size = examples.size();
    const bool stays_whole = tape.backend().block_scale() > 1 || size < 2 * least_share;
    const size_t count =
        stays_whole ? 1 : 2 * std::clamp<size_t>(size / (2 * usual_share), 1, most_pairs);
    return sum(tape, static_cast<int64_t>(count), [&](Tape& shard, size_t index) {
      const size_t first = index * size / count;
      return loss(shard, examples.slice(first, (index + 1) * size / count - first));
    });
  }

  /// The same for sequences, in shares of about equal length. `size_of` gives an example's.
  template <class SizeOf, class ShareLoss>
  Tensor sum_by_size(Tape& tape, View<const int32_t> examples, SizeOf size_of,
                     const ShareLoss& loss) {
    const View<int64_t> sizes = tape.host_array<int64_t>(examples.size());
    std::transform(examples.begin(), examples.end(), sizes.begin(), size_of);
    const View<const View<int32_t>> shares = balance(tape, examples, sizes);
    return sum(tape, static_cast<int64_t>(shares.size()), [&](Tape& shard, size_t index) {
      return loss(shard, View<const int32_t>(shares[index]));
    });
  }

 private:
  static View<const View<int32_t>> balance(Tape& tape, View<const int32_t> examples,
                                           View<const int64_t> sizes);

  using Loss = Tensor (*)(const void* closure, Tape& shard, int64_t index);
  class SharedObserver;
  struct Shard;

  Tensor run(Tape& tape, int64_t count, Loss loss, const void* closure);
  static void hand_over(const Tape& shard, Tape& parent);

  template <class Visit>
  void for_each(const Backend& parent, int64_t count, Visit visit);

  std::vector<std::unique_ptr<Shard>> shards_;
  std::unique_ptr<SharedObserver> observer_;
};

}  // namespace deepnlp::core
