#include "models/speech/utterances.h"

#include <numeric>

namespace deepnlp::core {

void JoinedFrames::add(const Rows& frames) {
  if (offsets_.size() == 1) features_ = frames.cols;
  if (frames.cols != features_) {
    reject("utterance ", offsets_.size() - 1, " has ", frames.cols,
           " features in a frame, but the first has ", features_);
  }
  if (frames.count > INT32_MAX - offsets_.back()) reject("there are over ", INT32_MAX, " frames");
  values_.insert(values_.end(), frames.values.begin(), frames.values.end());
  offsets_.push_back(offsets_.back() + static_cast<int32_t>(frames.count));
}

Windows::Windows(const Utterances& utterances, Range which, int64_t window) {
  const int64_t features = utterances.frames.cols, margin = window / 2;
  for (int64_t index = which.begin; index < which.end; ++index) {
    const auto [first, end] = utterances.frames_of(index);
    for (int64_t t = first - margin; first < end && t < end + margin; ++t) {
      if (t + margin < end) starts_.push_back(static_cast<int64_t>(padded_.size()));
      const float* frame = &utterances.frames.values[std::clamp(t, first, end - 1) * features];
      padded_.insert(padded_.end(), frame, frame + features);
    }
  }
  rows_ = {static_cast<int64_t>(starts_.size()), window * features, padded_, {}, {}, starts_};
}

int64_t edit_distance(View<const int32_t> a, View<const int32_t> b) {
  std::vector<int64_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const int32_t unit : a) {
    int64_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const int64_t matched = diagonal + (unit != b[j - 1]);
      diagonal = row[j];
      row[j] = std::min({matched, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace deepnlp::core
