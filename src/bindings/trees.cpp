#include "bindings/conversions.h"
#include "text/brackets.h"
#include "text/tree_transforms.h"

namespace deepnlp::bindings {
namespace {

/// Items in the order of the brackets: (label,) opens a node, None closes one, a string is a word,
/// and a native tree stands for itself.
Tree assemble(const py::iterable& items) {
  TreeBuilder builder;
  for (const py::handle item : items) {
    if (item.is_none()) {
      builder.close();
    } else if (py::isinstance<py::str>(item)) {
      builder.add_word(utf8(item));
    } else if (py::isinstance<py::tuple>(item)) {
      builder.open(utf8(py::reinterpret_borrow<py::tuple>(item)[0]));
    } else {
      builder.add_tree(item.cast<const Tree&>());
    }
  }
  return builder.finish();
}

py::list disassemble(const Tree& tree) {
  py::list items;
  tree.walk([&](int32_t node) { items.append(py::make_tuple(to_python(tree.text(node)))); },
            [&](int32_t node) { items.append(to_python(tree.text(node))); },
            [&](int32_t) { items.append(py::none()); });
  return items;
}

/// A word, or the number of a node.
py::list children_of(const Tree& tree) {
  py::list children;
  for (int32_t child = 1; child < tree.size(); child = tree.end(child)) {
    children.append(tree.is_word(child) ? py::object(to_python(tree.text(child)))
                                        : py::int_(child));
  }
  return children;
}

py::list leaves_of(const Tree& tree) {
  py::list words;
  for (int32_t node = 0; node < tree.size(); ++node) {
    if (tree.is_word(node)) words.append(to_python(tree.text(node)));
  }
  return words;
}

std::vector<int32_t> constituents_of(const Tree& tree) {
  std::vector<int32_t> nodes;
  for (int32_t node = 0; node < tree.size(); ++node) {
    if (!tree.is_word(node)) nodes.push_back(node);
  }
  return nodes;
}

py::list read_brackets(BracketReader& reader, py::handle text) {
  py::list trees;
  for (BracketReader::Found& found : reader.read(utf8(text))) {
    trees.append(py::make_tuple(std::move(found.tree), found.line));
  }
  return trees;
}

}  // namespace

void bind_trees(py::module_& module) {
  py::class_<Tree>(module, "Tree")
      .def(py::init(&assemble))
      .def_static("parse", [](py::handle text) { return parse_tree(utf8(text)); })
      .def_property_readonly("label", [](const Tree& self) { return to_python(self.text(0)); })
      .def("items", &disassemble)
      .def("children", &children_of)
      .def("leaves", &leaves_of)
      .def("constituents", &constituents_of)
      .def("subtree", &Tree::subtree)
      .def("equals", &Tree::operator==)
      .def("print", [](const Tree& self) { return to_python(print_tree(self)); })
      .def("binarize", &binarize)
      .def("unbinarize", &unbinarize)
      .def("normalize", &normalize);

  py::class_<BracketReader>(module, "BracketReader")
      .def(py::init<std::string>())
      .def("read", &read_brackets)
      .def("finish", &BracketReader::finish);
}

}  // namespace deepnlp::bindings
