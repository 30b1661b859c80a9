// Backpropagation through time, batched by step.
#pragma once

#include <optional>

#include "graph/tape.h"

namespace deepnlp::core {

/// Orders the rows of some sequences by step, and within a step from the longest sequence down. So
/// a step's rows follow on from the first rows of the step before. Its memory is the tape's.
struct Steps {
  /// `offsets` has where each sequence starts, and where the last ends. None is empty.
  Steps(Tape& tape, View<const int32_t> offsets, bool backwards);

  View<int32_t> order;        ///< The row at each place.
  View<int32_t> places;       ///< Of each row.
  View<int32_t> starts;       ///< The first place of each step, and then the number of rows.
  View<int32_t> by_length;    ///< The sequence at each place of the first step.
  View<int32_t> last_places;  ///< Of each sequence.
};

/// A recurrent layer, whose units' inputs are x W + h' R + b, with h' from the step before.
struct Recurrence {
  Tensor weights, recurrent, bias;

  /// With it the state is h = f(those inputs), and without it the [h c] of `Lstm`.
  std::optional<Function> plain = {};

  /// If not 0, no gradient goes back past every so many steps.
  int64_t truncation = 0;

  /// For prediction: each sequence's first state, in place of zeros. Its last one replaces that.
  Matrix memory = {};
};

/// Each row's h.
Tensor recur(Tensor x, const Steps& steps, const Recurrence& layer);

}  // namespace deepnlp::core
