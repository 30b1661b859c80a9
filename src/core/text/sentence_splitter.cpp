#include "text/sentence_splitter.h"

#include "text/english.h"
#include "text/layout.h"

namespace deepnlp::core {
namespace {

/// What may end a sentence.
enum class Stop {
  none,
  abbreviation,  ///< With its own full stop.
  pause,         ///< An ellipsis, an emoticon or a row of dashes.
  period,
  exclamation,  ///< Or a question mark.
};

constexpr std::u32string_view periods = U"。｡．۔।॥։።᠃។။", exclamations = U"！？؟‼‽⁇⁈⁉፧";
constexpr std::u32string_view closing_brackets = U")]}）］｝〉》」』】〕〗〞〟｣";

/// Each of these closes a quotation in some language, and opens one in another.
constexpr std::u32string_view quotation_marks = U"\"'“”‘’«»‹›＂״";

/// False for the first byte of a comma, and of letters and digits in Latin, Greek and Cyrillic, and
/// of Chinese characters.
bool may_start_stop(uint8_t byte) {
  if (byte < 0x80) return byte < 'A' && byte != ',' && (byte < '0' || byte > '9');
  return byte >= 0xd6 && (byte < 0xe4 || byte > 0xed);
}

bool is_rule(std::string_view token) {
  constexpr size_t shortest = 12;  // Fewer may be a dash or a blank to fill in.
  return token.size() >= shortest && token.find_first_not_of("-=*") == token.npos;
}

/// Splits one paragraph.
class SentenceSplitter {
 public:
  explicit SentenceSplitter(const Paragraph& tokens) : tokens_(tokens) {}

  /// The last token of the sentence that starts at `first`. Sentences must be asked for in order.
  size_t find_end(size_t first) {
    first_ = first;
    const ListMarker marker = ListMarker::at(tokens_, first);
    if (marker) item_ = marker;
    for (size_t t = first + marker.size;; ++t) {
      if (!marker) t = skip_plain_words(t);
      is_quote_open_ ^= tokens_[t] == "\"";
      if (const Ending ending = ending_at(t); ending.stop != Stop::none) {
        t = ending.last;
        if (ends_sentence(ending)) return t;
      }
      if (tokens_.is_past_end(t + 1) || opens_item_in_line(t + 1, marker)) return t;
      if (tokens_.starts_line(t + 1) && is_hard_break(tokens_, first, t + 1, item_)) return t;
    }
  }

 private:
  struct Ending {
    Stop stop;
    size_t mark;  ///< The stop's first token.
    size_t last;  ///< The last of the quotation marks, brackets and notes that go with it.
    bool is_quoted = false, is_bracketed = false, is_before_ellipsis = false;
  };

  /// Most tokens are words with at most a space after them, which no rule touches.
  size_t skip_plain_words(size_t t) const {
    const char* text = tokens_.text().data();
    for (; t + 1 < tokens_.size(); ++t) {
      const size_t end = tokens_.end(t), gap = tokens_.begin(t + 1) - end;
      if (may_start_stop(text[tokens_.begin(t)]) || text[end - 1] == '.') break;
      if (gap > 1 || text[end] == '\n') break;
    }
    return t;
  }

  bool is_emoticon(size_t t) const {
    return tokens_[t].size() > 1 && tokens_.starts_with(t, U":;=");
  }

  Stop stop_at(size_t t) const {
    const std::string_view token = tokens_[t];
    const Character first = tokens_.first(t);
    if (first.kind != CharClass::other) {
      if (token.back() != '.') return Stop::none;
      const std::string_view word = token.substr(0, token.size() - 1);
      const bool leads_on = word != "V" && english::can_be(english::Abbreviation::leading, word);
      return leads_on ? Stop::none : Stop::abbreviation;
    }
    if (first.code >= 0x80) {
      if (tokens_.starts_with(t, periods)) return Stop::period;
      if (tokens_.starts_with(t, exclamations)) return Stop::exclamation;
      return first.code == U'…' ? Stop::pause : Stop::none;
    }
    if (is_one_of(first.code, U":;")) return is_emoticon(t) ? Stop::pause : Stop::none;
    if (is_rule(token)) return Stop::pause;
    if (!is_one_of(first.code, U".!?") || decode(token, 1).kind == CharClass::digit) {
      return Stop::none;
    }
    if (token.find_first_of("!?") != token.npos) return Stop::exclamation;
    return token.substr(0, 2) == ".." ? Stop::pause : Stop::period;
  }

  Ending ending_at(size_t t) {
    Ending ending = {stop_at(t), t, t};
    if (ending.stop == Stop::none) return ending;
    if (tokens_[t] == ".") read_spaced_dots(ending);
    while (!tokens_.is_past_end(ending.last + 1)) {
      const size_t next = ending.last + 1;
      if (tokens_.starts_with(next, closing_brackets)) {
        ending.is_bracketed = true;
        ++ending.last;
      } else if (closes_quotation(next)) {
        ending.is_quoted = true;
        is_quote_open_ ^= tokens_[next] == "\"";
        ++ending.last;
      } else if (const size_t size = size_of_note(next); size > 0) {
        ending.last += size;
      } else {
        break;
      }
    }
    return ending;
  }

  /// Three are an ellipsis. With a fourth, the one that touches a word ends its sentence.
  void read_spaced_dots(Ending& ending) const {
    size_t count = 1;
    while (tokens_[ending.mark + count] == ".") {
      ++count;
    }
    ending.is_before_ellipsis = count == 4 && tokens_.is_attached(ending.mark) &&
                                tokens_.is_capitalized(ending.mark + count);
    if (ending.is_before_ellipsis) return;
    ending.last += count - 1;
    if (count == 2 || count == 3) ending.stop = Stop::pause;
  }

  /// The spaces around a quotation mark say which end it is, since its shape cannot.
  bool closes_quotation(size_t t) const {
    if (!tokens_.starts_with(t, quotation_marks) || tokens_[t].size() > tokens_.first(t).size) {
      return false;
    }
    const CharClass next = tokens_.first(t + 1).kind;
    const bool touches_word = tokens_.is_attached(t + 1) && next != CharClass::other;
    if (tokens_.is_attached(t)) {
      if (tokens_[t] == "\"") return !touches_word || is_quote_open_;
      return !touches_word || tokens_.starts_with(t, U"”’'");
    }
    // French, and text that has been tokenised before, leave a space on both sides.
    if (tokens_.is_attached(t + 1) && !tokens_.starts_with(t + 1, U",;.)")) return false;
    return tokens_[t] == "\"" ? is_quote_open_ : tokens_.starts_with(t, U"”’»›");
  }

  /// In tokens, of "[4]", "[citation needed]", "²", "12", "*" or a smiley at this place. Else 0.
  size_t size_of_note(size_t t) const {
    constexpr size_t longest = 12;
    const bool is_attached = tokens_.is_attached(t);
    const char32_t code = tokens_.first(t).code;
    if (code == U'[') {
      for (size_t last = t + 1; last < t + longest && !tokens_.is_past_end(last); ++last) {
        if (tokens_[last] == "]") return is_attached || is_loose_note(t) ? last + 1 - t : 0;
      }
      return 0;
    }
    if (is_attached && (is_superscript(code) || is_one_of(code, U"*_†‡"))) {
      return !tokens_.is_attached(t + 1) || tokens_.first(t + 1).kind == CharClass::other;
    }
    if (is_attached && code - U'0' < 10) {
      return tokens_[t - 1] == "." && tokens_[t].size() <= 3 && tokens_.is_capitalized(t + 1);
    }
    const bool is_emoji = (code >= 0x1f300 && code <= 0x1faff) || code == U'❤' || code == U'☺';
    return (is_emoji || is_emoticon(t)) && !tokens_.starts_line(t);
  }

  /// For brackets after a space. At the start of a line they may open an entry in a list of notes.
  bool is_loose_note(size_t open) const {
    const CharClass kind = tokens_.first(open + 1).kind;
    if (kind != CharClass::digit && kind != CharClass::lower) return false;
    return !tokens_.starts_line(open) || (item_.closing != ']' && is_full_line(tokens_, open));
  }

  /// Whether the token can only continue a sentence: a comma, a clitic, the end of a file's name.
  bool clings(size_t t) const {
    if (tokens_.starts_with(t, U",;:.!?。！？，、；：،")) return true;
    if (!tokens_.is_attached(t)) return false;
    const Character first = tokens_.first(t);
    if (is_apostrophe(first.code)) return tokens_[t].size() > first.size;
    return first.code == U'@' || (first.kind == CharClass::lower && tokens_[t - 1] == ".");
  }

  bool ends_sentence(const Ending& ending) const {
    const size_t next = ending.last + 1;
    if (tokens_.is_past_end(next) || ending.is_before_ellipsis) return true;
    if (clings(next)) return false;

    // A dash leads from speech to its speaker: — Late? — she asked.
    const bool is_dash = ending.stop == Stop::exclamation && tokens_.starts_with(next, U"-–—") &&
                         !tokens_.starts_line(next);
    const bool is_lower = tokens_.first(next + is_dash).kind == CharClass::lower;
    const bool is_enclosed = ending.is_quoted || ending.is_bracketed;
    if (is_lower && (is_enclosed || is_dash)) return false;
    if (is_enclosed && tokens_.is_attached(next) && tokens_.starts_with(next, U"とっ")) {
      return false;
    }

    switch (ending.stop) {
      case Stop::abbreviation:
        return (ending.is_quoted && tokens_.is_capitalized(next)) || opens_sentence(next);
      case Stop::pause:
        return ends_after_pause(ending, next);
      case Stop::period:
        return !is_lower || !is_unknown_abbreviation(ending.mark);
      default:
        if (ending.is_quoted && names_speaker(next)) return false;
        if (is_in_brackets(ending.mark)) return opens_sentence(next);
        return !is_lower || !is_part_of_name(ending.mark);
    }
  }

  /// Whether this token is unlikely to be anything but a sentence's first.
  bool opens_sentence(size_t t) const {
    if (tokens_.starts_with(t, U"\"“‘„«") && tokens_.is_attached(t + 1)) ++t;
    if (!tokens_.is_capitalized(t)) return false;
    const std::string_view word = tokens_[t];
    // A short phrase is not a sentence yet: "At 5 a.m. Mr. Lee left."
    constexpr size_t longest_phrase = 4;
    if (t - first_ <= longest_phrase && english::is_preposition(tokens_[first_])) return false;
    if (word.back() != '.') return english::opens_sentences(word);
    const std::string_view previous = tokens_[t - 1];
    const bool follows_title =
        english::can_be(english::Abbreviation::title, previous.substr(0, previous.size() - 1));
    return english::is_form_of_address(word.substr(0, word.size() - 1)) && !follows_title;
  }

  bool ends_after_pause(const Ending& ending, size_t next) const {
    if (ending.mark == first_ && !is_rule(tokens_[first_])) return false;
    if (is_in_brackets(ending.mark)) return opens_sentence(next);
    if (tokens_.first(next).kind == CharClass::lower) return false;
    // "I" has its capital anywhere.
    return tokens_[next] != "I" || tokens_[ending.mark] != ".";
  }

  /// For a full stop before a small letter. Some people write no capitals, so that alone is not
  /// enough: the word before must look like an abbreviation, or the word after like no beginning.
  bool is_unknown_abbreviation(size_t stop) const {
    constexpr size_t longest = 6;
    if (stop == first_ || !tokens_.is_attached(stop) || !tokens_.is_capitalized(first_)) {
      return false;
    }
    const std::string_view word = tokens_[stop - 1], next = tokens_[stop + 1];
    const bool is_word = next.find_first_of(":@.ABCDEFGHIJKLMNOPQRSTUVWXYZ") == next.npos;
    if (word.size() > longest || !is_word || english::is_subject(next)) return false;
    if (!is_letter(tokens_.first(stop - 1))) return english::is_preposition(next);
    const bool has_no_vowel = is_ascii(word) && word.find_first_of("aeiouyAEIOUY") == word.npos;
    const bool is_name = tokens_.is_capitalized(stop - 1) && stop - 1 > first_;
    return has_no_vowel || is_name || english::follows_nouns(next);
  }

  /// Whether a name and a verb of speech start here: "Late?" Tom asked.
  bool names_speaker(size_t first) const {
    constexpr size_t longest_name = 4;
    if (tokens_[first] != "I" && english::opens_sentences(tokens_[first])) return false;
    for (size_t t = first; t < first + longest_name && tokens_.is_capitalized(t); ++t) {
      const std::string_view next = tokens_[t + 1];
      const bool is_adverb = next.size() > 4 && next.substr(next.size() - 2) == "ly";
      if (english::is_verb_of_speech(tokens_[t + 1 + is_adverb])) return true;
    }
    return false;
  }

  /// Whether it is the first thing in them, as in "(!)" and "[...]".
  bool is_in_brackets(size_t mark) const {
    return mark > first_ && tokens_.starts_with(mark - 1, U"([");
  }

  /// For a mark before a small letter: "at Yahoo! in May".
  bool is_part_of_name(size_t mark) const {
    return mark > first_ + 1 && tokens_[mark].size() == 1 && tokens_.is_attached(mark) &&
           tokens_.is_capitalized(mark - 1) && !english::is_subject(tokens_[mark + 1]);
  }

  /// For a list that has been run together into one line.
  bool opens_item_in_line(size_t next, const ListMarker& own) const {
    const bool after_colon = tokens_[next - 1] == ":";
    if ((!own && !after_colon) || tokens_.is_attached(next)) return false;
    const ListMarker marker = ListMarker::at(tokens_, next);
    if (!marker || marker.count == ListMarker::Count::capitals) return false;
    if (english::needs_more(tokens_[next - 1]) || tokens_[next - 1] == ",") return false;
    if (marker.count == ListMarker::Count::none) {
      return marker.bullet >= U'•' && (after_colon || marker.follows(own));
    }
    if (!tokens_.is_capitalized(next + marker.size)) return false;
    return marker.follows(own) || (after_colon && marker.number == 1 && marker.closing == '.');
  }

  const Paragraph& tokens_;
  size_t first_ = 0;
  ListMarker item_;             ///< The last that opened a sentence.
  bool is_quote_open_ = false;  ///< Of the straight double ones.
};

void split_paragraph(std::string_view text, View<TokenSpan> tokens) {
  const Paragraph paragraph(text.substr(0, tokens.end()[-1].end), tokens);
  SentenceSplitter splitter(paragraph);
  for (size_t first = 0; first < tokens.size();) {
    const size_t last = splitter.find_end(first);
    tokens[last].ends_sentence = true;
    first = last + 1;
  }
}

}  // namespace

void mark_sentence_ends(std::string_view text, View<TokenSpan> tokens) {
  for (size_t first = 0, next = 1; next <= tokens.size(); ++next) {
    if (next < tokens.size()) {
      const size_t gap = tokens[next - 1].end;
      if (!separates_paragraphs({text.data() + gap, tokens[next].begin - gap})) continue;
    }
    split_paragraph(text, tokens.slice(first, next - first));
    first = next;
  }
}

}  // namespace deepnlp::core
