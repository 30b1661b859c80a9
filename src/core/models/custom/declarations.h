#pragma once

#include "graph/parameters.h"
#include "store/archive.h"

namespace deepnlp::core {

/// A parameter of a model that a user writes.
struct Declaration {
  std::string name;
  Parameter::Role role;
  int64_t rows, cols;
  double radius = -1;  ///< Of its first values. If negative, the usual one for its role.
};

using Declarations = std::vector<Declaration>;

/// Adds them in order, under a prefix that keeps users' names apart from the file's own.
void declare(const Declarations& declarations, Parameters& parameters);

void write_declarations(ArchiveWriter& file, const Declarations& declarations);
Declarations read_declarations(const Archive& file);

}  // namespace deepnlp::core
