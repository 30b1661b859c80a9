#pragma once

#include <vector>

#include "kernels/cpu/kernels.h"

namespace deepnlp::core::cpu {

/// The kernels that this processor can run, from the baseline up to the fastest.
const std::vector<Kernels>& supported_kernels();

/// The fastest of them, or those that the environment variable DEEPNLP_ISA names. Only the
/// benchmarks' meter changes the table.
Kernels& selected_kernels();

}  // namespace deepnlp::core::cpu
