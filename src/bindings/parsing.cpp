#include "bindings/registry.h"
#include "models/parsing/bracket_scores.h"
#include "models/parsing/parser.h"

namespace deepnlp::bindings {
namespace {

using Trees = std::vector<Tree>;

/// A class of its own, since pybind11 would convert a plain vector to a list.
struct TreeList : Trees {};

std::vector<std::pair<Tree, bool>> parse_all(const Parser& parser, const PhraseData& data,
                                             int threads) {
  const Forest forest = data.encode(parser.tokenizer(), {}).forest;
  std::vector<std::pair<Tree, bool>> parses;
  for (Tree& tree : parse(parser, forest, threads)) {
    const auto text = static_cast<int32_t>(parses.size());
    parses.emplace_back(std::move(tree), parser.falls_back(forest, text));
  }
  return parses;
}

py::tuple compare_trees(const Trees& gold, const Trees& predicted, bool labeled) {
  return to_python(without_gil([&] { return score_brackets(gold, predicted, labeled); }));
}

}  // namespace

void bind_parsing(py::module_& module) {
  bind_data<TreeList, Trees>(module, "TreeList").def(py::init([](Trees trees) {
    return TreeList{std::move(trees)};
  }));
  bind_model<Parser, PhraseModel>(module, "Parser")
      .def("parse", &parse_all, py::call_guard<Interruptible>());
  module.def("score_brackets", &compare_trees);
}

}  // namespace deepnlp::bindings
