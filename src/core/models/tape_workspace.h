#pragma once

#include <numeric>

#include "base/interruption.h"
#include "graph/tape.h"
#include "models/model.h"

namespace deepnlp::core {

/// A tape, and a back end of one thread for it.
class TapeWorkspace : public Workspace {
 public:
  explicit TapeWorkspace(Device device) : backend_(make_backend(device, 1)), tape_(*backend_) {}
  explicit TapeWorkspace(const Model& model) : TapeWorkspace(model.device()) {}

  size_t scratch_bytes() const override { return tape_.capacity(); }
  Tape& tape() { return tape_; }

 protected:
  std::unique_ptr<Backend> backend_;
  Tape tape_;
};

/// Shares [0, count) among threads, and calls `work(tape, its numbers)` for each block of a share.
template <class Work>
void predict_in_blocks(const Model& model, int threads, int64_t count, int64_t block, Work work) {
  interruptible_for(threads, count, block, [&](Range share, int) {
    model.workspaces().use<TapeWorkspace>(model, [&](TapeWorkspace& workspace) {
      Tape& tape = workspace.tape();
      const int64_t step = block * tape.backend().block_scale();
      for (int64_t first = share.begin; first < share.end; first += step) {
        tape.reset();
        const View<int32_t> numbers = tape.host_array<int32_t>(std::min(step, share.end - first));
        std::iota(numbers.begin(), numbers.end(), static_cast<int32_t>(first));
        work(tape, View<const int32_t>(numbers));
      }
    });
  });
}

}  // namespace deepnlp::core
