#include "bindings/conversions.h"
#include "models/parsing/bracket_scores.h"
#include "models/parsing/parser_training.h"

namespace deepnlp::bindings {
namespace {

using Trees = std::vector<Tree>;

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

std::unique_ptr<Training> begin_parser_training(const Session& session, std::string_view options,
                                                const Trees& trees,
                                                const std::optional<Trees>& validation,
                                                std::shared_ptr<FixedVectors> vectors,
                                                const Parser* earlier) {
  const ParserTask task = {trees, validation ? &*validation : nullptr, vectors, earlier};
  return without_gil([&] { return train_parser(session, options, task); });
}

py::tuple compare_trees(const Trees& gold, const Trees& predicted, bool labeled) {
  return to_python(without_gil([&] { return score_brackets(gold, predicted, labeled); }));
}

}  // namespace

void bind_parsing(py::module_& module) {
  py::class_<Parser, PhraseModel, std::shared_ptr<Parser>>(module, "Parser")
      .def_property_readonly("categories",
                             [](const Parser& self) { return to_python(self.categories().keys()); })
      .def("parse", &parse_all, py::call_guard<Interruptible>());
  module.def("train_parser", &begin_parser_training, py::keep_alive<0, 1>());
  module.def("score_brackets", &compare_trees);
}

}  // namespace deepnlp::bindings
