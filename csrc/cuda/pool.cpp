#include "pool.h"

#include "base/memory.h"
#include "check.h"

namespace deepnlp::core::cuda {
namespace {

/// There are eight sizes from each power of two to the next.
size_t block_size(size_t bytes) {
  size_t step = 256;
  while (16 * step < bytes) {
    step *= 2;
  }
  return round_up(std::max<size_t>(bytes, 1), step);
}

}  // namespace

std::byte* Pool::take(size_t bytes) {
  const size_t size = block_size(bytes);
  if (std::vector<std::byte*>& blocks = idle_[size]; !blocks.empty()) {
    std::byte* block = blocks.back();
    blocks.pop_back();
    idle_bytes_ -= size;
    return block;
  }

  const CurrentDevice current(ordinal_);
  if (std::byte* block = try_to_allocate(size)) return block;
  free_idle_blocks();
  if (std::byte* block = try_to_allocate(size)) return block;
  size_t free = 0, total = 0;
  CUDA_CALL(cudaMemGetInfo, &free, &total);
  constexpr size_t megabyte = 1'000'000;
  fail(ErrorCode::device, "the GPU is out of memory: ", size / megabyte + 1,
       " MB more are needed, and ", free / megabyte, " of its ", total / megabyte,
       " MB are free; use a smaller batch, model or data set, or device 'cpu'");
}

void Pool::give_back(std::byte* block, size_t bytes) {
  constexpr size_t most_idle_bytes = size_t{1} << 30;  // Other programs may want the rest.
  const size_t size = block_size(bytes);
  idle_[size].push_back(block);
  idle_bytes_ += size;
  if (idle_bytes_ > most_idle_bytes) free_idle_blocks();
}

std::byte* Pool::try_to_allocate(size_t bytes) {
  void* block = nullptr;
  const cudaError_t status = cudaMalloc(&block, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // Clears it, or cuBLAS would take it for a failure of its own.
    return nullptr;
  }
  check(status, "cudaMalloc");
  return static_cast<std::byte*>(block);
}

void Pool::free_idle_blocks() {
  const CurrentDevice current(ordinal_);
  queue_.wait();
  for (auto& [size, blocks] : idle_) {
    for (; !blocks.empty(); blocks.pop_back()) {
      CUDA_CALL(cudaFree, blocks.back());
      idle_bytes_ -= size;
    }
  }
}

}  // namespace deepnlp::core::cuda
