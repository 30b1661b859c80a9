#include "deepnlp/parser.h"

#include "api/one_example.h"
#include "api/training.h"
#include "models/parsing/parser.h"

namespace deepnlp {
namespace {

class ParserScratch {
 public:
  explicit ParserScratch(const Model& model)
      : model_(api::unwrap<core::Parser>(model)), engine_(model_), example_(model_.tokenizer()) {}

  template <class Input>
  Parse parse(const Input& input) {
    const core::Forest& forest = example_.read(input);
    found_.resize(model_, forest, core::Analysis::Detail::parses);
    engine_.analyze(forest, {0, 1}, found_);
    tree_ = api::Access::wrap(model_.tree_of(forest, found_, 0));
    list_nodes(*api::Access::state(*tree_));
    return {*tree_, words_, constituents_, model_.falls_back(forest, 0)};
  }

 private:
  void list_nodes(const core::Tree& tree) {
    words_.clear();
    constituents_.clear();
    int32_t open = -1;
    tree.walk(
        [&](int32_t node) {
          constituents_.push_back({words_.size(), 0, open, tree.text(node)});
          open = static_cast<int32_t>(constituents_.size()) - 1;
        },
        [&](int32_t node) { words_.push_back(tree.text(node)); },
        [&](int32_t) {
          constituents_[open].end = words_.size();
          open = constituents_[open].parent;
        });
  }

  const core::Parser& model_;
  core::PhraseWorkspace engine_;
  api::OneExample example_;
  core::Analysis found_;
  std::optional<Tree> tree_;
  std::vector<std::string_view> words_;
  std::vector<Constituent> constituents_;
};

template <class Input>
Parse parse_any(const Model& model, const Input& input, Workspace& workspace) {
  return api::with_scratch<ParserScratch>(
      workspace, model, [&](ParserScratch& scratch) { return scratch.parse(input); });
}

std::vector<core::Tree> engine_trees(const Parser::Data& data) {
  std::vector<core::Tree> trees;
  for (const Tree& tree : data) {
    trees.push_back(*api::Access::state(tree));
  }
  return trees;
}

}  // namespace

DEEPNLP_DEFINE_ESTIMATOR(Parser, core::parser_kind, engine_trees, labels)

Options& Options::set_parser(const Parser& parser) {
  state_->resources.parser = api::Access::shared<core::Parser>(parser);
  return *this;
}

Parse Parser::parse(std::string_view text, Workspace& workspace) const {
  return parse_any(*this, text, workspace);
}

Parse Parser::parse_tokens(Tokens tokens, Workspace& workspace) const {
  return parse_any(*this, tokens, workspace);
}

}  // namespace deepnlp
