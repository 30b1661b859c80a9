#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "deepnlp/opaque.h"

namespace deepnlp {

/// A constituency tree. It never changes, and a copy is a second handle to the same nodes.
class DEEPNLP_API Tree {
 public:
  /// From brackets as the Penn Treebank writes them: (S (NP Time) (VP flies)).
  static Tree parse(std::string_view brackets);

  /// Any number of them, such as a file's contents.
  static std::vector<Tree> parse_all(std::string_view brackets);

  // Copying stands in for moving, so that no handle is ever empty.
  Tree(const Tree&) = default;
  Tree& operator=(const Tree&) = default;

  /// The root's, which is empty if it has none.
  std::string_view label() const;

  /// Brackets, on one line.
  std::string to_string() const;

 private:
  friend struct api::Access;

  explicit Tree(const core::Tree& tree);

  std::shared_ptr<const core::Tree> state_;
};

}  // namespace deepnlp
