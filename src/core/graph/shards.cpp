#include "graph/shards.h"

#include <mutex>
#include <numeric>

#include "base/parallel.h"
#include "graph/operations.h"

namespace deepnlp::core {

/// A row's penalty is paid by whichever shard first asks for it, and the others wait until it is.
class Shards::SharedObserver final : public ReadObserver {
 public:
  ReadObserver* target = nullptr;

  void before_reading(const Parameter& parameter) override {
    const std::lock_guard lock(mutex_);
    target->before_reading(parameter);
  }

  void before_reading(const Parameter& parameter, View<const int32_t> rows) override {
    const std::lock_guard lock(mutex_);
    target->before_reading(parameter, rows);
  }

 private:
  std::mutex mutex_;
};

struct alignas(cache_line) Shards::Shard {
  explicit Shard(const Backend& parent) : backend(parent.make_worker()), tape(*backend) {}

  std::unique_ptr<Backend> backend;
  Tape tape;
  Tensor loss;
};

Shards::Shards() : observer_(std::make_unique<SharedObserver>()) {}
Shards::~Shards() = default;

/// From the longest down, each example goes to the share that has least.
View<const View<int32_t>> Shards::balance(Tape& tape, View<const int32_t> examples,
                                          View<const int64_t> sizes) {
  constexpr int64_t least_share = 48, usual_share = 256, most_pairs = 8;
  const int64_t all = std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
  const bool stays_whole = tape.backend().block_scale() > 1 || all < 2 * least_share;
  const int64_t pairs = std::clamp<int64_t>(all / (2 * usual_share), 1, most_pairs);
  const size_t count = stays_whole ? 1 : std::min<size_t>(2 * pairs, examples.size());

  const View<size_t> order = tape.host_array<size_t>(examples.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](size_t a, size_t b) { return std::pair(sizes[a], b) > std::pair(sizes[b], a); });
  const View<int64_t> loads = tape.host_array<int64_t>(count, 0);
  const View<View<int32_t>> shares = tape.host_array<View<int32_t>>(count);
  for (View<int32_t>& share : shares) {
    share = tape.host_array<int32_t>(examples.size()).slice(0, 0);
  }
  for (const size_t place : order) {
    const auto lightest = std::min_element(loads.begin(), loads.end()) - loads.begin();
    loads[lightest] += sizes[place];
    shares[lightest] = {shares[lightest].data(), shares[lightest].size() + 1};
    shares[lightest].end()[-1] = examples[place];
  }
  return shares;
}

template <class Visit>
void Shards::for_each(const Backend& parent, int64_t count, Visit visit) {
  parallel_for(parent.threads(), count, 1, [&](Range share, int) {
    for (int64_t index = share.begin; index < share.end; ++index) {
      visit(*shards_[index], index);
    }
  });
}

Tensor Shards::run(Tape& tape, int64_t count, Loss loss, const void* closure) {
  if (count == 1) return loss(closure, tape, 0);
  while (static_cast<int64_t>(shards_.size()) < count) {
    shards_.push_back(std::make_unique<Shard>(tape.backend()));
  }
  observer_->target = tape.observer_;
  const RandomKey key = tape.next_key();
  const Matrix losses = tape.matrix(count, 1);
  for_each(tape.backend(), count, [&](Shard& shard, int64_t index) {
    shard.tape.reset(tape.mode_, key.split(index));
    shard.tape.set_observer(tape.observer_ ? observer_.get() : nullptr);
    shard.loss = total(loss(closure, shard.tape, index));
    shard.backend->copy(shard.loss.value(), losses.slice_rows(index, 1));
  });

  return tape.record_if(tape.training(), losses, [this, count](Tape& tape, const Matrix& gradient) {
    for_each(tape.backend(), count, [&](Shard& shard, int64_t index) {
      shard.tape.add_gradient(shard.loss, gradient.slice_rows(index, 1));
      shard.tape.run_steps();
    });
    for (int64_t index = 0; index < count; ++index) {
      hand_over(shards_[index]->tape, tape);
    }
  });
}

void Shards::hand_over(const Tape& shard, Tape& parent) {
  for (const Tensor::Node* node : shard.parameters_) {
    if (node->gradient) parent.give_gradient(parent.parameter(*node->parameter), node->gradient);
  }
  for (const Tape::Lookup& lookup : shard.parameter_lookups_) {
    parent.add_row_gradients(parent.parameter(*lookup.table->parameter), lookup.bags,
                             lookup.gradient, lookup.factors, lookup.places);
  }
}

}  // namespace deepnlp::core
