#include "queue.h"

#include <algorithm>
#include <cstring>

#include "base/memory.h"
#include "check.h"

namespace deepnlp::core::cuda {
namespace {

cudaStream_t make_stream() {
  cudaStream_t stream = nullptr;
  CUDA_CALL(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
  return stream;
}

}  // namespace

Queue::Queue(int ordinal)
    : ordinal_(ordinal), stream_(make_stream()), blas_(stream_), launcher_(ordinal, stream_) {
  CUDA_CALL(cudaMalloc, reinterpret_cast<void**>(&device_page_), page_bytes);
  for (Page& page : pages_) {
    CUDA_CALL(cudaMallocHost, reinterpret_cast<void**>(&page.host), page_bytes);
    CUDA_CALL(cudaEventCreateWithFlags, &page.copied, cudaEventDisableTiming);
  }
}

const void* Queue::stage(const void* host, size_t bytes) {
  const size_t padded = round_up(bytes, cache_line);
  if (staged_bytes_ + padded > most_staged_bytes || launches_.size() == most_launches) submit();
  staged_bytes_ += padded;
  const size_t offset = most_staged_bytes - staged_bytes_;
  std::memcpy(pages_[page_].host + offset, host, bytes);
  return device_page_ + offset;
}

void Queue::add(Kernel kernel, int64_t blocks, const void* call, size_t bytes) {
  if (launches_.size() == most_launches) submit();
  const size_t offset = most_staged_bytes + launches_.size() * slot_bytes;
  std::memcpy(pages_[page_].host + offset, call, bytes);
  launches_.push_back({kernel, device_page_ + offset, blocks});
}

void Queue::add(const Product& op, bool tf32) {
  products_.push_back({launches_.size(), op, tf32});
}

void Queue::submit() {
  if (failure_) throw *failure_;
  if (launches_.empty() && products_.empty()) return;
  try {
    send();
  } catch (const Error& error) {
    failure_ = error;
    throw;
  }
}

void Queue::send() {
  const CurrentDevice current(ordinal_);
  const size_t offset = most_staged_bytes - staged_bytes_;
  CUDA_CALL(cudaMemcpyAsync, device_page_ + offset, pages_[page_].host + offset,
            staged_bytes_ + launches_.size() * slot_bytes, cudaMemcpyHostToDevice, stream_);
  CUDA_CALL(cudaEventRecord, pages_[page_].copied, stream_);

  size_t launched = 0;
  for (const LibraryCall& product : products_) {
    launch(launched, product.launches_before);
    launched = product.launches_before;
    blas_.multiply(product.op, product.tf32);
  }
  launch(launched, launches_.size());

  staged_bytes_ = 0;
  launches_.clear();
  products_.clear();
  page_ = (page_ + 1) % pages_.size();
  CUDA_CALL(cudaEventSynchronize, pages_[page_].copied);
}

/// In runs that end at fixed slots, so that steps of different lengths still have runs in common.
void Queue::launch(size_t begin, size_t end) {
  constexpr size_t longest_run = 24;
  for (size_t next = 0; begin < end; begin = next) {
    next = std::min(end, round_up(begin + 1, longest_run));
    launcher_.launch({&launches_[begin], next - begin});
  }
}

void Queue::wait() {
  submit();
  CUDA_CALL(cudaStreamSynchronize, stream_);
}

void Queue::download(const void* device, void* host, size_t bytes) {
  submit();
  const CurrentDevice current(ordinal_);
  CUDA_CALL(cudaMemcpyAsync, host, device, bytes, cudaMemcpyDeviceToHost, stream_);
  wait();
}

}  // namespace deepnlp::core::cuda
