#include "deepnlp/tree.h"

#include "api/access.h"
#include "text/brackets.h"

namespace deepnlp {

Tree::Tree(const core::Tree& tree) : state_(std::make_shared<core::Tree>(tree)) {}

Tree Tree::parse(std::string_view brackets) {
  return Tree(core::parse_tree(api::checked_text(brackets, "the text")));
}

std::vector<Tree> Tree::parse_all(std::string_view brackets) {
  core::BracketReader reader("the text");
  std::vector<Tree> trees;
  for (const auto& found : reader.read(api::checked_text(brackets, "the text"))) {
    trees.push_back(Tree(found.tree));
  }
  reader.finish();
  return trees;
}

std::string_view Tree::label() const {
  return state_->text(0);
}

std::string Tree::to_string() const {
  return core::print_tree(*state_);
}

}  // namespace deepnlp
