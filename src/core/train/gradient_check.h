#pragma once

#include "train/objective.h"

namespace deepnlp::core {

/// The largest relative difference between the tape's gradient of the mean loss and central
/// differences, over a sample of each parameter's weights. The back end must be the float64 one.
double check_gradients(Backend& backend, const Parameters& parameters, Objective& objective);

}  // namespace deepnlp::core
