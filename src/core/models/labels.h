#pragma once

#include "base/hash.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// Refuses to make more than a softmax may have.
inline void add_labels(const StringList& more, Vocabulary& known) {
  constexpr int32_t most_labels = 1 << 16;
  for (int32_t label = 0; label < more.size(); ++label) {
    known.add(more[label]);
  }
  if (known.size() > most_labels) {
    reject("there are ", known.size(), " different labels; the most is ", most_labels);
  }
}

/// A label for each of some things.
class Labels {
 public:
  void add(std::string_view name) { numbers_.push_back(names_.add(name)); }

  const Vocabulary& names() const { return names_; }
  int32_t size() const { return static_cast<int32_t>(numbers_.size()); }
  std::string_view operator[](int32_t index) const { return names_[numbers_[index]]; }

  /// The labels of an earlier model, if there is one, and then the new ones among these.
  Vocabulary names_after(const Vocabulary* earlier) const {
    Vocabulary known = earlier ? *earlier : Vocabulary();
    add_labels(names_.keys(), known);
    return known;
  }

  /// Each one's number in `known`, or `Vocabulary::absent`.
  std::vector<int32_t> numbers_in(const Vocabulary& known) const {
    std::vector<int32_t> numbers;
    for (int32_t index = 0; index < size(); ++index) {
      numbers.push_back(known.find((*this)[index]));
    }
    return numbers;
  }

  uint64_t fingerprint(uint64_t seed) const {
    return checksum(as_bytes(numbers_), checksum(as_bytes(names_.keys().bytes()), seed));
  }

 private:
  Vocabulary names_;
  std::vector<int32_t> numbers_;
};

/// The likeliest of `labels` classes in one row of a matrix of probabilities.
inline int32_t likeliest(View<const float> probabilities, int64_t row, int64_t labels) {
  const float* first = &probabilities[row * labels];
  return static_cast<int32_t>(std::max_element(first, first + labels) - first);
}

/// The share of rows whose likeliest class is the right one.
inline double accuracy(const std::vector<float>& probabilities, View<const int32_t> right) {
  const auto rows = static_cast<int64_t>(right.size());
  if (rows == 0) reject("there are no examples to score");
  const int64_t labels = static_cast<int64_t>(probabilities.size()) / rows;
  double correct = 0;
  for (int64_t row = 0; row < rows; ++row) {
    correct += likeliest(probabilities, row, labels) == right[row];
  }
  return correct / static_cast<double>(rows);
}

}  // namespace deepnlp::core
