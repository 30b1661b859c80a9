#pragma once

#include <string>

namespace deepnlp::core {

/// A model's note of its options, as JSON, with "..." in place of every folder that they name. A
/// model is handed on, and folders tell of people and projects.
std::string without_folders(const std::string& options);

}  // namespace deepnlp::core
