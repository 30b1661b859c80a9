// The operations by name, with their arguments checked, for models that users write.
#pragma once

#include <string>

#include "graph/tape.h"

namespace deepnlp::core {

/// instructions.cpp lists the operations and what each takes.
struct Instruction {
  std::string operation;
  std::vector<int32_t> operands;  ///< Positions among the values computed so far.
  std::vector<double> numbers = {};
  std::string function = "identity";
};

/// `lists` holds the row numbers or labels of an operation that takes some.
Tensor execute(const Instruction& instruction, View<const Tensor> values,
               const HostBags& lists = {});

Function parse_function(std::string_view name);

}  // namespace deepnlp::core
