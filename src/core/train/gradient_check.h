#pragma once

#include "train/objective.h"

namespace deepnlp::core {

/// Each parameter's whole gradient of the mean loss, with all the examples as one batch.
std::vector<Storage> mean_gradients(Backend& backend, const Parameters& parameters,
                                    Objective& objective);

/// For each parameter that learns, the largest relative difference between that and central
/// differences, over a sample of its weights. The back end must be the float64 one.
std::vector<double> check_gradients(Backend& backend, const Parameters& parameters,
                                    Objective& objective);

}  // namespace deepnlp::core
