#pragma once

#include "bindings/conversions.h"

namespace deepnlp::bindings {

/// From structs of a name and a number.
template <class Scored>
py::list to_pairs(const std::vector<Scored>& items) {
  py::list pairs;
  for (const auto& [name, number] : items) {
    pairs.append(py::make_tuple(to_python(name), number));
  }
  return pairs;
}

}  // namespace deepnlp::bindings
