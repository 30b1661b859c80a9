#pragma once

#include <string>

#include "train/descent.h"

namespace deepnlp::core {

/// The one training loop. With validation data it stops once the score has not risen for `patience`
/// epochs, and ends with the best weights. With a `checkpoint` path it saves there after every
/// epoch, and resumes from there if the file exists. `settings` are the model's other options.
History train(const Run& run, const std::string& checkpoint = "", std::string_view settings = "");

}  // namespace deepnlp::core
