#pragma once

#include <string_view>

#include "deepnlp/view.h"

namespace deepnlp {

struct Prediction {
  std::string_view label;           ///< The likeliest.
  View<const float> probabilities;  ///< Of each of the model's `labels()`.
};

}  // namespace deepnlp
