#pragma once

#include <deque>

#include "models/rewriting/rewrites.h"
#include "models/segmentation/atoms.h"
#include "text/written_text.h"

namespace deepnlp::core {

/// A corpus's sentences joined into paragraphs, with the right answer for each atom. A sentence
/// that comes again is left out.
class RunningText {
 public:
  RunningText(const WrittenText& text, bool by_character);

  /// Whether so many tokens end inside a run of letters that each character should be an atom.
  bool needs_characters() const { return 10 * ends_inside_atoms_ > tokens.size(); }

  Atoms atoms;
  std::vector<int32_t> boundaries;  ///< Each atom's `Boundary`.
  std::vector<Range> tokens;        ///< In atoms.
  bool tokens_hold_spaces = false;

  /// Tokens that share an atom count as one that has several words.
  RewriteExamples multiwords;
  std::vector<int32_t> multiword_types;  ///< For each atom, that of the token that it ends.

 private:
  struct Token {
    size_t end;  ///< In its paragraph.
    std::string_view words;
    bool ends_sentence;
  };

  void label(const std::string& paragraph, View<const Token> gold);

  bool by_character_;
  size_t ends_inside_atoms_ = 0;
  std::deque<std::string> paragraphs_;
};

}  // namespace deepnlp::core
