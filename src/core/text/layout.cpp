#include "text/layout.h"

#include <algorithm>

#include "text/english.h"

namespace deepnlp::core {
namespace {

using Count = ListMarker::Count;

/// In characters. Text is hardly ever wrapped to less.
constexpr size_t narrowest_wrap = 30;

/// These are bullets only with a space after them.
constexpr std::u32string_view typed_bullets = U"-*+–—";
constexpr std::u32string_view printed_bullets = U"•‣⁃◦▪▫■□●○◆►▸➢➤→·✓✔☐☑・\uf0b7";

bool consists_of(std::string_view word, std::string_view set) {
  return !word.empty() && word.find_first_not_of(set) == word.npos;
}

/// Reads "12", "b", "iv" or "2.1" into the marker.
void read_label(std::string_view label, ListMarker& marker) {
  if (label.size() <= 3 && consists_of(label, "0123456789")) {
    marker.count = Count::numbers;
    for (const char digit : label) {
      marker.number = 10 * marker.number + (digit - '0');
    }
  } else if (label.size() == 1 && is_letter(decode(label, 0))) {
    marker.count = label[0] == lower_ascii(label[0]) ? Count::small_letters : Count::capitals;
    marker.number = lower_ascii(label[0]) - 'a' + 1;
  } else if (label.size() <= 4 && (consists_of(label, "ivx") || consists_of(label, "IVX"))) {
    marker.count = Count::other;
  } else if (label.size() <= 8 && label.find('.') < 3 && consists_of(label, "0123456789.")) {
    marker.count = Count::other;
  }
}

/// The marker with the label that starts at this token added, or as it is if none does.
ListMarker with_label(const ListMarker& plain, const Paragraph& tokens, size_t first) {
  const bool is_bracketed = tokens.starts_with(first, U"([") && tokens.is_attached(first + 1);
  size_t next = first + is_bracketed;
  std::string_view label = tokens[next++];
  ListMarker marker = plain;
  if (label.size() > 1 && label.back() == '.') {
    marker.closing = '.';
    label.remove_suffix(1);
  }
  read_label(label, marker);
  if (marker.count == Count::none) return plain;
  for (const std::string_view closing : {".", ")", "]"}) {
    if (tokens[next] != closing || !tokens.is_attached(next)) continue;
    marker.closing = closing[0];
    ++next;
  }
  const bool is_closed = marker.closing != 0 && !(is_bracketed && marker.closing == '.');
  if (!is_closed || tokens.is_attached(next) || tokens.is_past_end(next)) return plain;
  marker.size += next - first;
  return marker;
}

/// A line of a paragraph, as its tokens. Past either end of the paragraph it is empty.
struct Line {
  static Line from(const Paragraph& tokens, size_t begin) {
    size_t end = begin + 1;
    while (end < tokens.size() && !tokens.starts_line(end)) {
      ++end;
    }
    return {tokens, begin, end};
  }

  static Line up_to(const Paragraph& tokens, size_t end) {
    size_t begin = end - 1;
    while (!tokens.starts_line(begin)) {
      --begin;
    }
    return {tokens, begin, end};
  }

  Line above() const { return begin == 0 ? Line{tokens, begin, begin} : up_to(tokens, begin); }

  Line below() const {
    return tokens.is_past_end(end) ? Line{tokens, end, end} : from(tokens, end);
  }

  /// In characters.
  size_t width() const {
    if (begin == end) return 0;
    const char* text = tokens.text().data();
    return std::count_if(text + tokens.begin(begin), text + tokens.end(end - 1),
                         [](char byte) { return !is_continuation(byte); });
  }

  /// Up to its first space. In a script without spaces, that is one character.
  Line first_word() const {
    size_t last = begin + 1;
    while (last < end && tokens.is_attached(last) &&
           tokens.first(last).kind != CharClass::unspaced) {
      ++last;
    }
    return {tokens, begin, last};
  }

  /// Whether all its words but the likes of "of" and "the" have a capital.
  bool is_in_title_case() const {
    for (size_t t = begin; t < end; ++t) {
      const bool is_small = tokens.first(t).kind == CharClass::lower && !tokens.is_attached(t);
      if (is_small && (t == begin || !english::needs_more(tokens[t]))) return false;
    }
    return true;
  }

  /// A row of dashes or the like.
  bool is_rule() const {
    return end == begin + 1 && tokens[begin].size() >= 3 && consists_of(tokens[begin], "-=_*~#");
  }

  /// As Markdown writes one.
  bool is_heading() const {
    return consists_of(tokens[begin], "#") && !tokens.is_attached(begin + 1);
  }

  const Paragraph& tokens;
  size_t begin, end;
};

/// How much room a line leaves for the first word of the next one. Wrapping leaves none.
enum class Room { none, some, plenty };

Room room_in(const Line& line, const Line& next) {
  // A lone word, such as a long address, may overrun the width at which the text was wrapped.
  const auto wrapped_width = [](const Line& some) {
    return some.begin == some.end || some.first_word().end == some.end ? 0 : some.width();
  };
  const size_t width = std::max({narrowest_wrap, wrapped_width(line.above()), wrapped_width(next),
                                 wrapped_width(next.below())});
  const size_t needed = line.width() + 1 + next.first_word().width();
  // Lines that were wrapped in a proportional font differ in length by up to a quarter.
  return 4 * needed <= 3 * width ? Room::plenty : (needed <= width ? Room::some : Room::none);
}

/// Whether its last token calls for another.
bool is_unfinished(const Line& line) {
  const size_t last = line.end - 1;
  const std::string_view word = line.tokens[last];
  const bool is_label = word.size() == 1 && line.tokens.is_capitalized(last);  // "Appendix A"
  const bool is_abbreviation = word.back() == '.' && is_letter(line.tokens.first(last));
  return (english::needs_more(word) && !is_label) || is_abbreviation ||
         line.tokens.starts_with(last, U",;-–—&/(“，、");
}

/// Wrapping can put a dash or a number at the start of a line too, so a marker needs support.
bool opens_item(const Line& line, const Line& next, const ListMarker& item) {
  const Paragraph& tokens = line.tokens;
  const ListMarker marker = ListMarker::at(tokens, next.begin);
  if (!marker) return false;
  if (marker.follows(item) || printed_bullets.find(marker.bullet) != printed_bullets.npos) {
    return true;
  }
  const Line below = next.below();
  if (below.begin < below.end && ListMarker::at(tokens, below.begin).follows(marker)) return true;
  const bool is_initial =
      marker.count == Count::capitals && marker.closing == '.' && !marker.bullet;
  if (is_initial) return false;
  if (item || tokens[line.end - 1] == ":") return true;
  return !english::needs_more(tokens[line.end - 1]) && room_in(line, next) == Room::plenty;
}

}  // namespace

ListMarker ListMarker::at(const Paragraph& tokens, size_t first) {
  ListMarker marker;
  const Character symbol = tokens.first(first);
  if (symbol.kind == CharClass::other && !tokens.is_past_end(first + 1)) {
    const bool is_typed = tokens.starts_with(first, typed_bullets) &&
                          tokens[first].size() == symbol.size && !tokens.is_attached(first + 1);
    if (is_typed || tokens.starts_with(first, printed_bullets)) marker = {1, symbol.code};
  }
  return with_label(marker, tokens, first + marker.size);
}

bool ListMarker::follows(const ListMarker& earlier) const {
  if (size == 0 || bullet != earlier.bullet) return false;
  if (count != earlier.count || closing != earlier.closing) return false;
  return count == Count::none || count == Count::other || number == earlier.number + 1;
}

bool is_full_line(const Paragraph& tokens, size_t next) {
  return room_in(Line::up_to(tokens, next), Line::from(tokens, next)) == Room::none;
}

bool is_hard_break(const Paragraph& tokens, size_t first, size_t next, const ListMarker& item) {
  // Most breaks come before an ordinary small word, and need no look at the lines.
  const bool is_small_word =
      tokens.first(next).kind == CharClass::lower && !ListMarker::at(tokens, next);
  if (is_small_word && tokens[first][0] != '#' && tokens.first(next - 1).kind != CharClass::other) {
    return false;
  }

  const Line line = Line::up_to(tokens, next), below = Line::from(tokens, next);
  if (below.is_rule()) return false;
  if (line.is_rule() || line.is_heading() || below.is_heading()) return true;
  if (opens_item(line, below, item)) return true;

  const bool is_enclosed = tokens.starts_with(next, U"\"'“‘„«([*_") && next + 1 < below.end;
  const size_t start = next + is_enclosed;
  const CharClass kind = tokens.first(start).kind;
  if (kind == CharClass::lower || kind == CharClass::other) return false;
  const bool has_opener =
      kind == CharClass::upper && tokens[start] != "I" && english::opens_sentences(tokens[start]);
  const Room room = room_in(line, below);
  if (room == Room::plenty && has_opener && !is_enclosed) return true;
  if (is_unfinished(line)) return false;

  const bool is_whole_line = first == line.begin;
  if (has_opener) {
    // After a full line, it is as likely to start a title or a quotation.
    const bool may_be_wrapped = is_enclosed || !is_whole_line || below.width() >= narrowest_wrap;
    if (room != Room::none || !may_be_wrapped) return true;
  }
  if (room == Room::none) return false;
  // Headlines and items seldom start with the likes of "the" and "she", as prose does.
  const bool is_like_prose = english::opens_sentences(tokens[first]) && !line.is_in_title_case();
  if (is_whole_line && !is_like_prose) return true;
  return room == Room::plenty && (!is_like_prose || below.width() > 2 * line.width());
}

}  // namespace deepnlp::core
