#pragma once

#include <array>
#include <optional>

#include "blas.h"
#include "deepnlp/error.h"
#include "launcher.h"

namespace deepnlp::core::cuda {

/// Work for the GPU, gathered on the host and sent a step at a time. All the kernels' arguments and
/// all the step's indices cross in one copy, of the used part of a pinned page:
///
///   [ free | staged data, growing down | one slot for each kernel, growing up | free ]
class Queue {
 public:
  static constexpr size_t slot_bytes = 512;
  static constexpr size_t most_staged_bytes = 8 << 20;

  explicit Queue(int ordinal);

  /// Where the GPU will find a copy of this data. Only the very next kernel may read it.
  const void* stage(const void* host, size_t bytes);

  /// `call` is copied.
  void add(Kernel kernel, int64_t blocks, const void* call, size_t bytes);
  void add(const Product& op, bool tf32);

  /// Starts what has been added. After a failure, work is lost, so every later call fails too.
  void submit();

  /// These two return when all the work is done.
  void wait();
  void download(const void* device, void* host, size_t bytes);

 private:
  static constexpr size_t most_launches = 1024;
  static constexpr size_t page_bytes = most_staged_bytes + most_launches * slot_bytes;

  struct Page {
    std::byte* host = nullptr;
    cudaEvent_t copied = nullptr;
  };

  struct LibraryCall {
    size_t launches_before;
    Product op;
    bool tf32;
  };

  void send();
  void launch(size_t begin, size_t end);

  int ordinal_;
  cudaStream_t stream_;
  Blas blas_;
  Launcher launcher_;

  std::array<Page, 3> pages_;  ///< The host fills one while the others wait their turn.
  size_t page_ = 0;
  std::byte* device_page_ = nullptr;
  size_t staged_bytes_ = 0;
  std::vector<Launch> launches_;
  std::vector<LibraryCall> products_;
  std::optional<Error> failure_;
};

}  // namespace deepnlp::core::cuda
