#include "graph/shards.h"

#include <mutex>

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
