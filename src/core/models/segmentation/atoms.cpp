#include "models/segmentation/atoms.h"

#include "text/characters.h"

namespace deepnlp::core {
namespace {

bool continues_run(const Character& before, const Character& next) {
  if (before.kind == CharClass::digit) return next.kind == CharClass::digit;
  const bool starts_word = before.kind == CharClass::lower && next.kind == CharClass::upper;
  return is_letter(before) && is_letter(next) && !starts_word;
}

bool ends_in_joiner(std::string_view text) {
  constexpr std::string_view joiner = "\u200d";
  return text.size() >= joiner.size() && text.substr(text.size() - joiner.size()) == joiner;
}

/// Few corpora have enough web and mail addresses to teach that each is one token.
bool is_address(std::string_view token) {
  const size_t at = token.find('@', 1);
  return token.find("://") != token.npos || token.substr(0, 4) == "www." ||
         (at != token.npos && token.find('.', at) != token.npos);
}

/// After a full stop the network knows better than the rules, wherever the line ends.
Atom::Gap gap_after(const Atom& atom, std::string_view gap) {
  if (separates_paragraphs(gap)) return Atom::Gap::paragraph;
  const bool ends_line = gap.find('\n') != gap.npos;
  if (ends_line && atom.by_rules == Boundary::sentence && atom.text != ".") {
    return Atom::Gap::hard_break;
  }
  return gap.empty() ? Atom::Gap::none : Atom::Gap::space;
}

}  // namespace

void Atoms::add(std::string_view text, bool by_character) {
  tokenize(Tokenizer::unicode, text, tokens_);
  for (size_t t = 0; t < tokens_.size(); ++t) {
    const TokenSpan& token = tokens_[t];
    add_token(text.substr(token.begin, token.end - token.begin), by_character);
    Atom& last = atoms_.back();
    last.by_rules = token.ends_sentence ? Boundary::sentence : Boundary::token;
    last.gap = t + 1 == tokens_.size()
                   ? Atom::Gap::paragraph
                   : gap_after(last, text.substr(token.end, tokens_[t + 1].begin - token.end));
  }
}

void Atoms::add_token(std::string_view token, bool by_character) {
  constexpr size_t shortest_address = 6;
  if (token.size() >= shortest_address && is_address(token)) {
    return atoms_.push_back({token, Atom::Gap::none, Boundary::none});
  }
  for (size_t begin = 0, end = 0; begin < token.size(); begin = end) {
    Character last = decode(token, begin);
    end = end_with_marks(token, begin);
    while (end < token.size()) {
      const Character next = decode(token, end);
      const bool is_joined = !by_character && continues_run(last, next);
      if (!is_joined && !ends_in_joiner(token.substr(0, end))) break;
      last = next;
      end = end_with_marks(token, end);
    }
    atoms_.push_back({token.substr(begin, end - begin), Atom::Gap::none, Boundary::none});
  }
}

void list_passages(const Atoms& atoms, std::vector<Passage>& out) {
  constexpr int64_t longest_core = 64, context = 8;
  out.clear();
  for (int64_t begin = 0, end = 0; begin < atoms.size(); begin = end) {
    while (atoms[end++].gap != Atom::Gap::paragraph) {
    }
    const int64_t length = end - begin, count = (length + longest_core - 1) / longest_core;
    for (int64_t i = 0; i < count; ++i) {
      const Range core = {begin + i * length / count, begin + (i + 1) * length / count};
      out.push_back(
          {{std::max(core.begin - context, begin), std::min(core.end + context, end)}, core});
    }
  }
}

}  // namespace deepnlp::core
