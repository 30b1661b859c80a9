#pragma once

#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "graph/operations.h"

namespace deepnlp::core {

/// Writes `row_at(position, place in the window)` for each place around token `t`, with position -1
/// beyond the edges of its sentence.
template <class RowAt>
void fill_window(int64_t t, Range sentence, int64_t window, int32_t* out, RowAt row_at) {
  for (int64_t place = 0; place < window; ++place) {
    const int64_t position = t + place - window / 2;
    const bool inside = position >= sentence.begin && position < sentence.end;
    out[place] = static_cast<int32_t>(row_at(inside ? position : -1, place));
  }
}

/// For each token of some sentences, the rows around it. The row after the last is the padding.
inline View<int32_t> window_rows(Tape& tape, View<const int32_t> offsets, int64_t window) {
  const int64_t count = offsets.end()[-1];
  const View<int32_t> rows = tape.host_array<int32_t>(count * window);
  const auto row_at = [count](int64_t position, int64_t) {
    return position < 0 ? count : position;
  };
  for (size_t sentence = 0; sentence + 1 < offsets.size(); ++sentence) {
    const Range tokens = {offsets[sentence], offsets[sentence + 1]};
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      fill_window(t, tokens, window, &rows[t * window], row_at);
    }
  }
  return rows;
}

/// Where each of some stretches starts if they are laid end to end, and where the last one ends.
inline View<int32_t> offsets_of(Tape& tape, View<const Range> stretches) {
  const View<int32_t> offsets = tape.host_array<int32_t>(stretches.size() + 1);
  offsets[0] = 0;
  for (size_t i = 0; i < stretches.size(); ++i) {
    offsets[i + 1] = offsets[i] + static_cast<int32_t>(stretches[i].end - stretches[i].begin);
  }
  return offsets;
}

inline int64_t read_window(Options& options, int64_t fallback) {
  const int64_t window = options.integer("window", fallback, 1, 63);
  if (window % 2 == 0) reject("window must be odd, so that it has a middle, not ", window);
  return window;
}

}  // namespace deepnlp::core
