#include "text/invisible.h"

#include <algorithm>

#include "base/hash.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

enum class Format {
  none,
  idle,     ///< Never changes a word.
  shaping,  ///< May change how the character before it is written.
};

/// Whether a zero-width space is inside a word, or may stand between two.
enum class Scope { word, text };

/// Of bytes.
struct Run {
  size_t begin, end;
};

/// Unicode's default ignorable code points, less the fillers and the selectors that only Hangul,
/// Khmer and Mongolian use, and with the interlinear annotation marks.
Format format_of(char32_t code, Scope scope) {
  const auto within = [code](char32_t first, char32_t last) {
    return code - first <= last - first;
  };
  if (code == 0x200b) return scope == Scope::word ? Format::idle : Format::none;
  if (code == 0xad || code == 0x61c || code == 0xfeff || code == 0xe0001 ||
      within(0x200e, 0x200f) || within(0x202a, 0x202e) || within(0x2060, 0x206f) ||
      within(0xfff9, 0xfffb) || within(0x1d173, 0x1d17a)) {
    return Format::idle;
  }
  if (code == 0x34f || code == 0x180e || within(0x200c, 0x200d) || within(0xfe00, 0xfe0f) ||
      within(0x13430, 0x1343f) || within(0x1bca0, 0x1bca3) || within(0xe0020, 0xe01ef)) {
    return Format::shaping;
  }
  return Format::none;
}

/// Their first bytes in UTF-8.
bool may_start_format(uint8_t byte) {
  return byte == 0xc2 || byte == 0xcd || byte == 0xd8 || byte == 0xe1 || byte == 0xe2 ||
         byte >= 0xef;
}

size_t skip_ascii(std::string_view text, size_t at) {
  const auto eight = [&](size_t from) { return load_unaligned<uint64_t>(&text[from]); };
  constexpr uint64_t tops = 0x8080808080808080;
  for (; at + 32 <= text.size(); at += 32) {
    if ((eight(at) | eight(at + 8) | eight(at + 16) | eight(at + 24)) & tops) break;
  }
  while (at + 8 <= text.size() && (eight(at) & tops) == 0) {
    at += 8;
  }
  while (at < text.size() && static_cast<uint8_t>(text[at]) < 0x80) {
    ++at;
  }
  return at;
}

/// Whether it is a picture, or a letter of a script whose letters change with their neighbours.
bool can_be_shaped(const Character& base) {
  const bool is_punctuation = base.code < 0xa9 || (base.code >= 0x2010 && base.code <= 0x2030);
  if (base.kind == CharClass::other) return !is_punctuation;
  const bool is_east_asian = base.code >= 0x3031 && base.code <= 0xd7ff;
  const bool is_caseless = base.kind == CharClass::letter || base.kind == CharClass::unspaced;
  return is_caseless && !is_east_asian;
}

/// Finds the runs to leave out, from left to right, in linear time.
class InvisibleRuns {
 public:
  InvisibleRuns(std::string_view text, Scope scope) : text_(text), scope_(scope) {}

  /// With none left, it is empty and at the end of the text.
  Run next() {
    while ((at_ = skip_ascii(text_, at_)) < text_.size()) {
      const size_t begin = at_;
      if (may_start_format(static_cast<uint8_t>(text_[at_]))) skip_run();
      if (at_ > begin) return {begin, at_};
      ++at_;
    }
    return {at_, at_};
  }

 private:
  void skip_run() {
    for (;;) {
      const Character c = decode(text_, at_);
      const Format format = format_of(c.code, scope_);
      if (format == Format::none || (format == Format::shaping && is_needed(c))) return;
      at_ += c.size;
    }
  }

  bool is_needed(const Character& shaping) {
    constexpr char32_t keycap = 0x20e3;
    const Character next = decode(text_, at_ + shaping.size);
    if (next.code == keycap) return true;
    find_base();
    // With nothing on either side, it is a token of its own.
    if (base_.kind == CharClass::space) return next.kind == CharClass::space;
    return can_be_shaped(base_);
  }

  /// The last character before this place that is not a mark. No byte is looked at twice.
  void find_base() {
    for (size_t at = at_; at > searched_;) {
      if (is_continuation(text_[--at])) continue;
      const Character c = decode(text_, at);
      if (c.kind == CharClass::mark || format_of(c.code, scope_) != Format::none) continue;
      base_ = c;
      break;
    }
    searched_ = at_;
  }

  std::string_view text_;
  Scope scope_;
  size_t at_ = 0, searched_ = 0;
  Character base_ = {0, CharClass::space, 0};
};

std::string_view without_invisible(std::string_view text, Scope scope, std::string& scratch) {
  InvisibleRuns runs(text, scope);
  Run run = runs.next();
  if (run.begin == text.size()) return text;
  scratch.clear();
  size_t done = 0;
  for (; run.begin < text.size(); run = runs.next()) {
    scratch.append(text, done, run.begin - done);
    done = run.end;
  }
  return scratch.append(text, done);
}

/// The part of a run from its first shaping character to its last. With none, its ends are swapped.
Run shaping_part(std::string_view text, Run run) {
  Run part = {run.end, run.begin};
  for (size_t at = run.begin; at < run.end;) {
    const Character c = decode(text, at);
    if (format_of(c.code, Scope::text) == Format::shaping) {
      part = {std::min(part.begin, at), at + c.size};
    }
    at += c.size;
  }
  return part;
}

}  // namespace

std::string_view visible_word(std::string_view word) {
  if (is_ascii(word)) return word;
  thread_local std::string scratch;
  const std::string_view visible = without_invisible(word, Scope::word, scratch);
  return visible.empty() ? word : visible;
}

std::string_view visible_text(std::string_view text, std::string& scratch) {
  return without_invisible(text, Scope::text, scratch);
}

/// A run at a token's edge stays outside it, except that a joiner or a selector goes with the
/// character that it touches.
void restore_offsets(std::string_view text, View<TokenSpan> tokens) {
  InvisibleRuns runs(text, Scope::text);
  Run run = runs.next();
  size_t shift = 0;
  const auto pass_run = [&] {
    shift += run.end - run.begin;
    run = runs.next();
  };
  for (TokenSpan& token : tokens) {
    while (run.begin < token.begin + shift) {
      pass_run();
    }
    size_t begin = token.begin + shift;
    if (run.begin == begin) {
      begin = shaping_part(text, run).begin;
      pass_run();
    }
    while (run.begin < token.end + shift) {
      pass_run();
    }
    size_t end = token.end + shift;
    if (run.begin == end) {
      end = shaping_part(text, run).end;
      pass_run();
    }
    token.begin = begin;
    token.end = end;
  }
}

}  // namespace deepnlp::core
