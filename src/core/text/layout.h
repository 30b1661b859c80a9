// What the layout of a text says about its sentences: lists, headlines and wrapped lines.
#pragma once

#include "text/paragraph.h"

namespace deepnlp::core {

/// What opens an item of a list: a bullet, a label such as "2." or "(b)", or both.
struct ListMarker {
  /// The one that starts at this token, if any.
  static ListMarker at(const Paragraph& tokens, size_t first);

  explicit operator bool() const { return size > 0; }

  /// Whether it marks the next item of the same list.
  bool follows(const ListMarker& earlier) const;

  enum class Count { none, numbers, small_letters, capitals, other };

  size_t size = 0;  ///< In tokens.
  char32_t bullet = 0;
  Count count = Count::none;
  int number = 0;    ///< Its place in that count, from 1.
  char closing = 0;  ///< The last character of its label.
};

/// Whether the line that ends before `next` has no room for another word.
bool is_full_line(const Paragraph& tokens, size_t next);

/// Whether the line break before `next` was meant, and is not just where the text was wrapped.
/// The sentence starts at `first`, and `item` is the last marker that opened one in the paragraph.
bool is_hard_break(const Paragraph& tokens, size_t first, size_t next, const ListMarker& item);

}  // namespace deepnlp::core
