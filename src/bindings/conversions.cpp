#include "bindings/conversions.h"

namespace deepnlp::bindings {
namespace {

const char* type_name(py::handle object) {
  return Py_TYPE(object.ptr())->tp_name;
}

/// The items of a list, or of anything else that is iterable and has an order.
class Items {
 public:
  /// `describe()` says what was expected. A string is refused, not read as its characters.
  template <class Describe>
  Items(py::handle object, Describe describe) {
    PyObject* raw = object.ptr();
    if (!PyList_CheckExact(raw) && !PyTuple_CheckExact(raw)) {
      const bool unsuitable =
          PyUnicode_Check(raw) || PyBytes_Check(raw) || PyDict_Check(raw) || PyAnySet_Check(raw);
      if (unsuitable || !py::isinstance<py::iterable>(object)) {
        reject(describe(), ", not ", type_name(object));
      }
    }
    items_ = py::reinterpret_steal<py::object>(PySequence_Fast(raw, "not iterable"));
    if (!items_) throw py::error_already_set();
  }

  // Converting one item can run Python code that changes the list, so nothing is remembered.
  Py_ssize_t size() const { return PySequence_Fast_GET_SIZE(items_.ptr()); }
  py::handle operator[](Py_ssize_t index) const {
    return PySequence_Fast_GET_ITEM(items_.ptr(), index);
  }

 private:
  py::object items_;
};

/// Calls `add(item, sentence, position)` for each item of each list.
template <class Add>
void read_nested(py::handle lists, const char* what, Sentences& out, Add add) {
  const Items outer(lists, [&] { return join("expected a list of lists of ", what); });
  for (Py_ssize_t i = 0; i < outer.size(); ++i) {
    const Items inner(py::reinterpret_borrow<py::object>(outer[i]),
                      [&] { return join("sentence ", i, " must be a list of ", what); });
    for (Py_ssize_t j = 0; j < inner.size(); ++j) {
      add(inner[j], i, j);
    }
    out.end_sentence();
  }
}

/// Adds a tuple of a word and its features, and returns how many features it has.
int64_t add_columns(py::handle token, Py_ssize_t sentence, Py_ssize_t position, Sentences& out) {
  const auto describe = [&] {
    return join("token ", position, " of sentence ", sentence,
                " must be a string or a tuple of strings");
  };
  const Items columns(py::reinterpret_borrow<py::object>(token), describe);
  if (columns.size() == 0) reject(describe(), ", and is empty");
  for (Py_ssize_t c = 0; c < columns.size(); ++c) {
    if (!PyUnicode_Check(columns[c].ptr())) {
      reject(describe(), ", and holds ", type_name(columns[c]));
    }
    c == 0 ? out.add_token(utf8(columns[c])) : out.add_column(utf8(columns[c]));
  }
  return columns.size() - 1;
}

}  // namespace

std::string_view utf8(py::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) {
    PyErr_Clear();
    reject("a string holds a lone surrogate, so it is not text; decode it with the right encoding");
  }
  return {bytes, static_cast<size_t>(size)};
}

py::str to_python(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

py::list to_python(const StringList& strings) {
  return to_python(strings.views());
}

py::list to_python(const std::vector<std::string_view>& strings) {
  py::list list;
  for (const std::string_view text : strings) {
    list.append(to_python(text));
  }
  return list;
}

py::tuple to_python(const TagScores& scores) {
  py::dict labels;
  for (const auto& [label, counts] : scores.labels) {
    labels[to_python(label)] = py::make_tuple(counts.correct, counts.predicted, counts.gold);
  }
  return py::make_tuple(scores.by_spans, scores.tokens, scores.correct_tokens, labels);
}

py::array to_numpy(Backend& backend, const Matrix& matrix) {
  const bool is_double = matrix.element_size == sizeof(double);
  py::array array(is_double ? py::dtype::of<double>() : py::dtype::of<float>(),
                  {matrix.rows, matrix.cols});
  backend.copy_to_host(matrix.data, array.mutable_data(), array.nbytes());
  return array;
}

Declarations to_declarations(const py::list& declared) {
  Declarations declarations;
  for (const py::handle item : declared) {
    const auto [name, role, rows, cols, radius] =
        item.cast<std::tuple<py::str, int, int64_t, int64_t, double>>();
    declarations.push_back(
        {std::string(utf8(name)), static_cast<Parameter::Role>(role), rows, cols, radius});
  }
  return declarations;
}

StringList to_strings(py::handle strings, const char* name) {
  const Items items(strings, [&] { return join(name, " must be a list of strings"); });
  StringList list;
  for (Py_ssize_t i = 0; i < items.size(); ++i) {
    if (!PyUnicode_Check(items[i].ptr())) {
      reject(name, "[", i, "] must be a string, not ", type_name(items[i]));
    }
    list.push_back(utf8(items[i]));
  }
  return list;
}

Sentences to_sentences(py::handle sentences) {
  Sentences out;
  read_nested(sentences, "tokens (deepnlp.tokenize splits raw text)", out,
              [&](py::handle token, Py_ssize_t i, Py_ssize_t j) {
                int64_t columns = 0;
                if (PyUnicode_Check(token.ptr())) {
                  out.add_token(utf8(token));
                } else {
                  columns = add_columns(token, i, j, out);
                }
                if (out.token_count() == 1) out.extra_columns = columns;
                if (columns != out.extra_columns) {
                  reject("token ", j, " of sentence ", i, " has ", columns,
                         " feature columns, but the first token has ", out.extra_columns);
                }
              });
  return out;
}

void read_target(py::handle target, std::vector<WeightedLabel>& out) {
  out.clear();
  if (target.is_none()) return;
  if (py::isinstance<py::str>(target)) return out.push_back({utf8(target), 1});
  for (const py::handle pair : target) {
    const auto both = py::reinterpret_borrow<py::tuple>(pair);
    out.push_back({utf8(both[0]), both[1].cast<double>()});
  }
}

Documents to_documents(py::handle texts, const Splitter& splitter, int threads) {
  const StringList strings = to_strings(texts, "texts");
  return without_gil([&] { return splitter.split(strings, threads); });
}

void warn_in_python(const std::string& message) {
  const py::gil_scoped_acquire held;
  py::module_::import("deepnlp._base.errors").attr("warn")(to_python(message));
}

Tags to_tags(py::handle tags) {
  Tags out;
  read_nested(tags, "tags", out.sentences, [&](py::handle tag, Py_ssize_t i, Py_ssize_t j) {
    if (PyUnicode_Check(tag.ptr())) return out.sentences.add_token(utf8(tag));
    if (!PyIndex_Check(tag.ptr()) || PyBool_Check(tag.ptr()) || PySequence_Check(tag.ptr())) {
      reject("tag ", j, " of sentence ", i, " must be a string or an integer, not ",
             type_name(tag));
    }
    out.sentences.add_token(utf8(py::str(py::int_(py::reinterpret_borrow<py::object>(tag)))));
    ++out.integers;
  });
  if (out.integers > 0 && out.integers < out.sentences.token_count()) {
    reject("the tags are a mixture of strings and integers; use one or the other");
  }
  return out;
}

}  // namespace deepnlp::bindings
