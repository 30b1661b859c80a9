// Each unit, a phone or a word, is a left-to-right chain of states. At every frame a path stays or
// advances at no cost, so it spends at least one frame in each state.
#pragma once

#include <cstdint>
#include <vector>

#include "deepnlp/view.h"

namespace deepnlp::core {

/// Log-likelihoods, frames by states. State s of unit u is column u * states + s.
struct Emissions {
  std::vector<float> values;
  int64_t frames, units, states;

  const float* at(int64_t frame) const { return values.data() + frame * units * states; }
};

/// The best path through these units, as each frame's place among their states. There must be at
/// least as many frames as places.
std::vector<int32_t> force_align(const Emissions& emissions, View<const int32_t> units);

/// The units of the best path through any; none if the frames are too few. Unit j after unit i
/// adds transitions[i + 1][j + 1], where row and column 0 stand for the start and the end.
std::vector<int32_t> decode(const Emissions& emissions, View<const double> transitions);

}  // namespace deepnlp::core
