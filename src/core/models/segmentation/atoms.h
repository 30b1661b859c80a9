// A segmenter decides after each character whether a token or a sentence ends there. In a script
// with spaces, a run of letters or of digits is nearly never divided, so it counts as one
// character: an atom. The network then reads whole words where there are any.
#pragma once

#include "base/parallel.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

/// What ends with an atom.
enum class Boundary : uint8_t { none, token, sentence };

struct Atom {
  /// What parts it from the next. A line's end that the layout shows to be meant is a `hard_break`.
  enum class Gap : uint8_t { none, space, hard_break, paragraph };

  std::string_view text;
  Gap gap;
  Boundary by_rules;  ///< The tokeniser's opinion, which the network may follow or not.
};

/// The atoms of some texts, which must outlive them.
class Atoms {
 public:
  /// With `by_character`, no run is joined.
  void add(std::string_view text, bool by_character);
  void clear() { atoms_.clear(); }

  int64_t size() const { return static_cast<int64_t>(atoms_.size()); }
  const Atom& operator[](int64_t index) const { return atoms_[index]; }

  /// The text from the first of these to the last.
  std::string_view text(Range which) const {
    const std::string_view first = atoms_[which.begin].text, last = atoms_[which.end - 1].text;
    return {first.data(), static_cast<size_t>(last.data() + last.size() - first.data())};
  }

 private:
  void add_token(std::string_view token, bool by_character);

  std::vector<Atom> atoms_;
  std::vector<TokenSpan> tokens_;
};

/// The network reads a paragraph a passage at a time. It answers for the `core` of each, and the
/// rest is context.
struct Passage {
  Range all, core;
};

/// Replaces `out`. No passage crosses a paragraph's end.
void list_passages(const Atoms& atoms, std::vector<Passage>& out);

}  // namespace deepnlp::core
