#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "deepnlp/view.h"

namespace deepnlp::core {

/// Strings laid end to end in one block.
class StringList {
 public:
  int32_t size() const { return static_cast<int32_t>(offsets_.size() - 1); }

  std::string_view operator[](int32_t index) const {
    return {bytes_.data() + offsets_[index],
            static_cast<size_t>(offsets_[index + 1] - offsets_[index])};
  }

  void push_back(std::string_view text) { offsets_.push_back(copy_in(text)); }
  void extend_last(std::string_view text) { offsets_.back() = copy_in(text); }

  /// Adds `prefix` followed by `text`.
  void push_back(char prefix, std::string_view text) {
    const int32_t end = copy_in(text, 1);
    bytes_[offsets_.back()] = prefix;
    offsets_.push_back(end);
  }

  void append(const StringList& others) {
    for (int32_t index = 0; index < others.size(); ++index) {
      push_back(others[index]);
    }
  }

  void reserve(size_t count, size_t bytes) {
    offsets_.reserve(count + 1);
    bytes_.resize(std::max(bytes, bytes_.size()));
  }

  /// Keeps the memory.
  void clear() { offsets_.resize(1); }

  std::vector<std::string_view> views() const {
    std::vector<std::string_view> all;
    for (int32_t index = 0; index < size(); ++index) {
      all.push_back((*this)[index]);
    }
    return all;
  }

  View<const char> bytes() const { return {bytes_.data(), static_cast<size_t>(offsets_.back())}; }
  const std::vector<int32_t>& offsets() const { return offsets_; }

 private:
  friend class Vocabulary;

  /// Copies `text` to `gap` bytes past the last string, and returns where it ends.
  int32_t copy_in(std::string_view text, size_t gap = 0) {
    const size_t begin = offsets_.back() + gap;
    const size_t end = begin + text.size();
    if (end + offsets_.size() >= INT32_MAX) {
      reject("one call takes at most 2 GB of text; split the input");
    }
    if (end > bytes_.size()) bytes_.resize(end + end / 2);
    std::copy(text.begin(), text.end(), bytes_.data() + begin);
    return static_cast<int32_t>(end);
  }

  std::vector<char> bytes_;  ///< With room to spare.
  std::vector<int32_t> offsets_ = {0};
};

}  // namespace deepnlp::core
