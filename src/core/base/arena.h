#pragma once

#include <functional>
#include <new>
#include <type_traits>
#include <vector>

#include "base/memory.h"
#include "deepnlp/view.h"

namespace deepnlp::core {

/// A bump allocator over host or device memory. It never touches the memory that it hands out
/// through `allocate`, and once it has seen its largest round of work it asks for no more.
class Arena {
 public:
  using Allocator = std::function<Buffer(size_t)>;

  explicit Arena(Allocator allocator = allocate_host) : allocator_(std::move(allocator)) {}

  std::byte* allocate(size_t bytes);

  template <class T>
  View<T> array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return {reinterpret_cast<T*>(allocate(count * sizeof(T))), count};
  }

  /// Host arenas only.
  template <class T>
  T* make(T value) {
    return new (array<T>(1).data()) T(value);
  }

  /// Invalidates everything handed out so far.
  void reset();

  size_t capacity() const { return capacity_; }

 private:
  void add_block(size_t bytes);

  Allocator allocator_;
  std::vector<Buffer> blocks_;
  std::byte* next_ = nullptr;
  size_t room_ = 0;
  size_t capacity_ = 0;
};

}  // namespace deepnlp::core
