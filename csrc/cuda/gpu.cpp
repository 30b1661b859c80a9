#include "gpu.h"

#include <pthread.h>

#include "check.h"

namespace deepnlp::core::cuda {
namespace {

bool is_forked_child = false;

/// The thread's current GPU, if it is one that the kernels were compiled for.
int choose_gpu() {
  int driver = 0, count = 0, ordinal = 0, generation = 0;
  CUDA_CALL(cudaDriverGetVersion, &driver);
  if (driver == 0) {
    fail(ErrorCode::device, "device 'cuda' needs an NVIDIA driver, and none is installed; ",
         "install one, or use device 'cpu'");
  }
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    fail(ErrorCode::device, "the NVIDIA driver is for CUDA ", driver / 1000,
         ", but deepnlp was built with CUDA ", CUDART_VERSION / 1000, "; upgrade the driver");
  }
  if (status == cudaErrorNoDevice) {
    fail(ErrorCode::device, "device 'cuda' found no GPU; check nvidia-smi and ",
         "CUDA_VISIBLE_DEVICES, or use device 'cpu'");
  }
  check(status, "cudaGetDeviceCount");

  CUDA_CALL(cudaGetDevice, &ordinal);
  CUDA_CALL(cudaDeviceGetAttribute, &generation, cudaDevAttrComputeCapabilityMajor, ordinal);
  if (generation < 8) {
    fail(ErrorCode::device, "device 'cuda' needs a GPU of compute capability 8 or later, not ",
         generation, "; use device 'cpu'");
  }
  return ordinal;
}

}  // namespace

struct Gpu::State {
  explicit State(int ordinal) : queue(ordinal), pool(ordinal, queue) {
    pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
  }

  std::recursive_mutex mutex;
  Queue queue;
  Pool pool;
};

Gpu::State& Gpu::shared_state() {
  if (is_forked_child) {
    fail(ErrorCode::device, "a forked process cannot use the GPU that its parent used; ",
         "start it by spawning, or load the model's file with device 'cpu'");
  }
  // Never destroyed, since at exit the CUDA runtime may be gone first.
  static State& state = *new State(choose_gpu());
  return state;
}

Gpu::Gpu() : state_(shared_state()), lock_(state_.mutex) {}

Queue& Gpu::queue() const {
  return state_.queue;
}

Buffer Gpu::allocate(size_t bytes) const {
  const auto give_back = [bytes](std::byte* block) noexcept {
    try {
      Gpu().state_.pool.give_back(block, bytes);
    } catch (const Error&) {
      // The GPU is lost to this process, and the next use of it will say why.
    }
  };
  return Buffer(state_.pool.take(bytes), give_back);
}

}  // namespace deepnlp::core::cuda
