#pragma once

#include "models/labels.h"
#include "models/recursive/forest.h"
#include "models/rows/rows.h"

namespace deepnlp::core {

/// Graphs whose nodes, the segments, each have a row of features.
class Scenes {
 public:
  /// A search's time can grow with the square of this.
  static constexpr int32_t most_segments = 2000;

  /// `pairs` names two adjacent segments after two others, in any order and perhaps again. A part
  /// that touches no earlier one becomes adjacent to the segment before its first.
  void add(const Rows& features, View<const int32_t> pairs);

  int32_t size() const { return static_cast<int32_t>(offsets_.size() - 1); }
  int64_t cols() const { return cols_; }

  /// Where a scene's segments start among those of all the scenes.
  int32_t first_segment(int64_t scene) const { return offsets_[scene]; }
  int32_t segments(int32_t scene) const { return offsets_[scene + 1] - offsets_[scene]; }

  View<const float> features(int32_t scene) const {
    return {&values_[offsets_[scene] * cols_], static_cast<size_t>(segments(scene) * cols_)};
  }

  /// The features of all the segments.
  Rows rows() const { return {offsets_.back(), cols_, values_}; }

  View<const Merge> edges(int32_t scene) const {
    return {edges_.data() + edge_offsets_[scene], edge_offsets_[scene + 1] - edge_offsets_[scene]};
  }

  uint64_t fingerprint(uint64_t seed) const;

  Labels labels;  ///< Of every segment, or of none.

 private:
  int64_t cols_ = 0;
  std::vector<float> values_;
  std::vector<int32_t> offsets_ = {0};
  std::vector<Merge> edges_;
  std::vector<size_t> edge_offsets_ = {0};
};

}  // namespace deepnlp::core
