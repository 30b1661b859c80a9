#pragma once

#include "graph/tape.h"
#include "store/archive.h"

namespace deepnlp::core {

struct Batch;
struct Rows;

/// What a classifier of numbers keeps of its data, to make up rows to rehearse on: the mean row of
/// each label, and each column's variance within the labels. No example is kept, and so neither is
/// the mean of fewer than three.
class LabelMeans {
 public:
  LabelMeans() = default;
  explicit LabelMeans(const Archive& file);  ///< Empty if the file has none.
  void write(ArchiveWriter& file) const;

  /// Takes in the chosen rows, each with its label.
  void add(const Rows& x, View<const int32_t> chosen, View<const int32_t> labels);

 private:
  friend class MadeUpRows;

  int64_t cols() const { return static_cast<int64_t>(variances_.size()); }
  int64_t labels() const { return static_cast<int64_t>(counts_.size()); }
  float mean(int64_t label, int64_t col) const;
  void round_means(const std::vector<double>& means);

  std::vector<double> counts_;
  std::vector<float> variances_;

  // A mean is rounded to 8 bits: it is its column's lowest plus so many of that column's steps.
  std::vector<float> lowest_, steps_;
  std::vector<char> codes_;
};

}  // namespace deepnlp::core
