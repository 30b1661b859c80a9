#include "models/segmentation/atom_features.h"

#include "text/unicode.h"

namespace deepnlp::core {
namespace {

/// Tells apart the scripts that Japanese mixes, and the kinds of letter that Thai has.
char script_of(const Character& character) {
  const char32_t code = character.code;
  if (character.kind != CharClass::unspaced) return static_cast<char>('a' + int(character.kind));
  if (code >= 0x3040 && code < 0x3100) return code < 0x30a0 ? 'H' : 'K';
  return code < 0x2000 ? static_cast<char>('0' + code / 16 % 8) : 'C';
}

char digit(int value) {
  constexpr int most = 5;
  return static_cast<char>('0' + std::min(value, most));
}

}  // namespace

void AtomFeatures::read(const Atoms& atoms) {
  atoms_ = &atoms;
  matches_.assign(atoms.size(), {});
  hashes_.assign(atoms.size(), 0);
  for (int64_t atom = 0; atom < atoms.size(); ++atom) {
    const bool touches_last = atom > 0 && atoms[atom - 1].gap == Atom::Gap::none;
    if (!touches_last && atoms[atom].gap != Atom::Gap::none) continue;
    fold(atoms[atom].text, folded_);
    hashes_[atom] = hash_key(folded_);
  }
}

AtomFeatures::TokenHash AtomFeatures::hash_of(Range token) const {
  uint64_t state = hashes_[token.begin];
  for (int64_t atom = token.begin + 1; atom < token.end; ++atom) {
    state = extend(state, atom);
  }
  return static_cast<TokenHash>(state);
}

void AtomFeatures::mark(Range token) {
  const auto raise = [&](uint8_t& most) {
    most = std::max(most, static_cast<uint8_t>(token.end - token.begin));
  };
  raise(matches_[token.end - 1].before);
  const bool opens_paragraph =
      token.begin == 0 || (*atoms_)[token.begin - 1].gap == Atom::Gap::paragraph;
  if (!opens_paragraph) raise(matches_[token.begin - 1].after);
  for (int64_t atom = token.begin; atom + 1 < token.end; ++atom) {
    raise(matches_[atom].across);
  }
}

void AtomFeatures::describe(Range which, Sentences& out) {
  for (int64_t index = which.begin; index < which.end; ++index) {
    const Atom& atom = (*atoms_)[index];
    const bool touches_next = atom.gap == Atom::Gap::none;
    const std::string_view next = touches_next ? (*atoms_)[index + 1].text : " ";
    const Character own = decode(atom.text, 0), following = decode(next, 0);
    const auto add_symbols = [&](char first, char second) {
      const char both[] = {first, second};
      out.add_column({both, 2});
    };

    out.add_token(atom.text);
    add_symbols(touches_next ? '+' : ' ', digit(static_cast<int>(atom.by_rules)));
    add_symbols(script_of(own), script_of(following));
    const bool is_pair = touches_next && atom.text.size() <= 4 && next.size() <= 4;
    fold(is_pair ? atoms_->text({index, index + 2}) : "", folded_);
    out.add_column(folded_);
    const auto [before, after, across] = matches_[index];
    add_symbols(digit(before), digit(across));
    add_symbols(digit(after), digit(across));
    add_symbols(digit(before), digit(touches_next ? after : 0));
  }
  out.end_sentence();
}

}  // namespace deepnlp::core
