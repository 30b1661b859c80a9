#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

#include "base/interruption.h"
#include "deepnlp/target.h"
#include "models/custom/declarations.h"
#include "models/segmentation/splitter.h"
#include "models/tagging/scores.h"
#include "models/task.h"
#include "text/documents.h"

namespace deepnlp::bindings {

namespace py = pybind11;
using namespace core;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
View<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

template <class T>
Array<T> to_matrix(const std::vector<T>& values, int64_t rows, int64_t cols) {
  return Array<T>({rows, cols}, values.data());
}

/// Raises KeyboardInterrupt after Ctrl-C. The caller holds the GIL.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// The one thread on which Python handles signals.
inline unsigned long main_thread = 0;

/// While it lives the GIL is released, and Ctrl-C ends long work.
class Interruptible {
 public:
  Interruptible() {
    if (PyThread_get_thread_ident() != main_thread) return;
    interruption_.emplace([] {
      const py::gil_scoped_acquire held;
      check_signals();
    });
  }

 private:
  py::gil_scoped_release released_;
  std::optional<Interruption> interruption_;
};

/// For a bound function that only needs the GIL released.
using Released = py::call_guard<py::gil_scoped_release>;

template <class Work>
auto without_gil(Work work) {
  Interruptible scope;
  return work();
}

/// Valid as long as the string is.
std::string_view utf8(py::handle text);

py::str to_python(std::string_view text);
py::list to_python(const StringList& strings);
py::list to_python(const std::vector<std::string_view>& strings);
py::tuple to_python(const TagScores& scores);

/// A copy of a contiguous matrix, in the back end's precision.
py::array to_numpy(Backend& backend, const Matrix& matrix);

/// Tuples of a name, a role's number, rows, columns and a radius.
Declarations to_declarations(const py::list& declared);

StringList to_strings(py::handle strings, const char* name);

/// Lists of tokens, each a string or a tuple of strings.
Sentences to_sentences(py::handle sentences);

/// None, a class, or pairs of a class and a weight. The names are borrowed.
void read_target(py::handle target, std::vector<WeightedLabel>& out);

/// Tokenises a list of strings.
Documents to_documents(py::handle texts, const Splitter& splitter, int threads);

/// Lists of tags. Integers are written in decimal, and counted.
struct Tags {
  Sentences sentences;
  int64_t integers = 0;
};
Tags to_tags(py::handle tags);

/// Null for None.
std::shared_ptr<Cluster> to_cluster(py::handle ranks);

/// Raises a DataWarning. The caller need not hold the GIL.
void warn_in_python(const std::string& message);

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
