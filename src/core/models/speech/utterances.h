#pragma once

#include "models/rows/rows.h"
#include "text/string_list.h"

namespace deepnlp::core {

/// Utterances end to end, a frame in each dense row. They are borrowed.
struct Utterances {
  Rows frames;
  View<const int32_t> offsets;  ///< Where each starts among the frames, and where the last ends.

  int64_t size() const { return static_cast<int64_t>(offsets.size()) - 1; }
  Range frames_of(int64_t index) const { return {offsets[index], offsets[index + 1]}; }
};

/// Copies utterances end to end.
class JoinedFrames {
 public:
  void add(const Rows& frames);
  Utterances utterances() const { return {{offsets_.back(), features_, values_}, offsets_}; }

 private:
  std::vector<float> values_;
  std::vector<int32_t> offsets_ = {0};
  int64_t features_ = 0;
};

/// What was said in each utterance, as positions in `names`.
struct Transcripts {
  std::vector<std::vector<int32_t>> units;
  StringList names;
};

/// A row for each frame, holding the `window` frames around it. The first and last frames of an
/// utterance stand for those beyond its ends. Rows overlap, so a frame is stored only once.
class Windows {
 public:
  Windows(const Utterances& utterances, Range which, int64_t window);
  Windows(const Windows&) = delete;

  const Rows& rows() const { return rows_; }

 private:
  std::vector<float> padded_;
  std::vector<int64_t> starts_;
  Rows rows_;
};

/// The fewest substitutions, insertions and deletions that turn one into the other.
int64_t edit_distance(View<const int32_t> a, View<const int32_t> b);

}  // namespace deepnlp::core
