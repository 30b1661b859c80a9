#pragma once

#include <string>
#include <vector>

#include "base/hash.h"
#include "deepnlp/view.h"

namespace deepnlp::core {

/// Processes that train one model together. Each makes the same calls in the same order, and a call
/// returns once all have made it.
class Cluster {
 public:
  Cluster(int rank, int size) : rank(rank), size(size) {}
  virtual ~Cluster() = default;

  /// Replaces each number by its sum over the processes.
  virtual void add_up(View<float> numbers) = 0;

  /// Every process's bytes, in the order of their ranks. Their sizes may differ.
  virtual std::vector<std::string> gather(std::string_view own) = 0;

  template <class T>
  std::vector<std::vector<T>> gather_lists(View<const T> own) {
    std::vector<std::vector<T>> lists;
    for (const std::string& bytes : gather(as_bytes(own))) {
      std::vector<T>& list = lists.emplace_back(bytes.size() / sizeof(T));
      bytes.copy(reinterpret_cast<char*>(list.data()), list.size() * sizeof(T));
    }
    return lists;
  }

  /// `add_up` for a few numbers that need double precision.
  void add_up_exactly(View<double> numbers) {
    const auto lists = gather_lists<double>(numbers);
    for (size_t i = 0; i < numbers.size(); ++i) {
      numbers[i] = 0;
      for (const std::vector<double>& list : lists) {
        numbers[i] += list.at(i);
      }
    }
  }

  template <class T>
  T from_first(T own) {
    return gather_lists<T>({&own, 1})[0].at(0);
  }

  const int rank, size;
};

}  // namespace deepnlp::core
