#pragma once

#include "models/recursive/cells.h"

namespace deepnlp::core {

/// A cell that replays the operations of a user's function. docs/model-file.md gives the JSON.
std::unique_ptr<Cell> make_traced_cell(std::string_view program, Parameters& parameters);

}  // namespace deepnlp::core
