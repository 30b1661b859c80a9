#pragma once

#include <cstddef>
#include <memory>

namespace deepnlp::core {

/// Owns a block of host or device memory, and frees it as its allocator requires.
using Buffer = std::shared_ptr<std::byte>;

constexpr size_t cache_line = 64;

constexpr size_t round_up(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// Uninitialised host memory, aligned to a cache line.
Buffer allocate_host(size_t bytes);

}  // namespace deepnlp::core
