// Backpropagation through time, batched by step.
#pragma once

#include "graph/tape.h"

namespace deepnlp::core {

/// Orders the rows of some sequences by step, and within a step from the longest sequence down. So
/// a step's rows follow on from the first rows of the step before. Its memory is the tape's.
struct Steps {
  /// `offsets` has where each sequence starts, and where the last ends. None is empty.
  Steps(Tape& tape, View<const int32_t> offsets, bool backwards);

  View<int32_t> order;   ///< The row at each place.
  View<int32_t> places;  ///< Of each row.
  View<int32_t> starts;  ///< The first place of each step, and then the number of rows.
};

/// Each row's h in an LSTM that starts from zero, and whose gates' inputs are x W + h' R + b, with
/// h' from the step before. See `Lstm` for the formula.
Tensor lstm_steps(Tape& tape, Tensor x, const Steps& steps, Tensor weights, Tensor recurrent,
                  Tensor bias);

}  // namespace deepnlp::core
