#pragma once

#include "bindings/conversions.h"
#include "models/recursive/phrase_data.h"

namespace deepnlp::bindings {

/// A native tree, a text or a list of tokens.
inline void add_example(const py::object& item, bool with_node_labels, PhraseData& data) {
  if (py::isinstance<Tree>(item)) {
    data.add(item.cast<const Tree&>(), with_node_labels);
  } else if (py::isinstance<py::str>(item)) {
    data.add(utf8(item));
  } else {
    data.add(to_sentences(py::make_tuple(item)), 0);
  }
}

}  // namespace deepnlp::bindings
