#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

namespace deepnlp {

/// A borrowed array, like C++20's std::span.
template <class T>
class View {
 public:
  View() = default;
  View(T* data, size_t size) : data_(data), size_(size) {}
  View(const std::vector<std::remove_const_t<T>>& values) : View(values.data(), values.size()) {}
  View(std::vector<std::remove_const_t<T>>& values) : View(values.data(), values.size()) {}
  template <class Mutable, class = std::enable_if_t<std::is_same_v<const Mutable, T>>>
  View(View<Mutable> other) : View(other.data(), other.size()) {}

  T* data() const { return data_; }
  size_t size() const { return size_; }
  size_t bytes() const { return size_ * sizeof(T); }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](size_t index) const { return data_[index]; }
  View slice(size_t first, size_t count) const { return {data_ + first, count}; }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace deepnlp
