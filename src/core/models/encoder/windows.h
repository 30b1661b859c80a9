// Lists of rows, for batches of sentences that are laid end to end.
#pragma once

#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "graph/tape.h"

namespace deepnlp::core {

/// For each token of some sentences, the rows around it. The row after the last is the padding.
inline View<int32_t> window_rows(Tape& tape, View<const int32_t> offsets, int64_t window) {
  const int32_t count = offsets.end()[-1], radius = static_cast<int32_t>(window / 2);
  const View<int32_t> rows = tape.host_array<int32_t>(count * window);
  int32_t* next = rows.begin();
  for (size_t sentence = 0; sentence + 1 < offsets.size(); ++sentence) {
    const int32_t begin = offsets[sentence], end = offsets[sentence + 1];
    for (int32_t t = begin; t < end; ++t) {
      for (int32_t at = t - radius; at <= t + radius; ++at) {
        *next++ = at >= begin && at < end ? at : count;
      }
    }
  }
  return rows;
}

/// Where each of some spans starts if they are laid end to end, and where the last one ends.
inline View<int32_t> offsets_of(Tape& tape, View<const Range> spans) {
  const View<int32_t> offsets = tape.host_array<int32_t>(spans.size() + 1);
  offsets[0] = 0;
  for (size_t i = 0; i < spans.size(); ++i) {
    offsets[i + 1] = offsets[i] + static_cast<int32_t>(spans[i].end - spans[i].begin);
  }
  return offsets;
}

/// Those spans of `values`, end to end, and then `spare` more places.
inline View<int32_t> copy_spans(Tape& tape, View<const int32_t> values, View<const Range> spans,
                                size_t spare = 0) {
  const View<int32_t> copy = tape.host_array<int32_t>(offsets_of(tape, spans).end()[-1] + spare);
  int32_t* next = copy.begin();
  for (const Range& span : spans) {
    next = std::copy(values.begin() + span.begin, values.begin() + span.end, next);
  }
  return copy;
}

inline int64_t read_window(Options& options) {
  const int64_t window = options.integer("window");
  if (window % 2 == 0) reject("window must be odd, so that it has a middle, not ", window);
  return window;
}

}  // namespace deepnlp::core
