#pragma once

#include "models/segmentation/atoms.h"
#include "text/word_features.h"

namespace deepnlp::core {

/// Describes each atom as a token with columns, for an encoder. The columns say what follows the
/// atom and what the rules make of that, which pair of characters and of scripts it starts, and
/// which tokens of the training text could end with it, start after it, or cross it.
class AtomFeatures {
 public:
  static constexpr FeatureTemplate features = {WordShape::pattern, 3, 1, 6};

  /// A token of several atoms is known by a 32-bit hash, so that the file does not spell it.
  using TokenHash = uint32_t;
  static constexpr int64_t longest_token = 8;

  /// Comes before the other calls.
  void read(const Atoms& atoms);

  TokenHash hash_of(Range token) const;

  /// Marks the places of the tokens for which `is_known(hash, first atom)`.
  template <class IsKnown>
  void match_tokens(IsKnown is_known) {
    const Atoms& atoms = *atoms_;
    for (int64_t first = 0; first < atoms.size(); ++first) {
      uint64_t state = hashes_[first];
      const int64_t limit = first + longest_token;
      for (int64_t last = first + 1; last < limit && atoms[last - 1].gap == Atom::Gap::none;
           ++last) {
        state = extend(state, last);
        if (is_known(static_cast<TokenHash>(state), first)) mark({first, last + 1});
      }
    }
  }

  /// Adds these atoms to `out` as one sequence.
  void describe(Range which, Sentences& out);

 private:
  /// The most atoms that a known token has, among those that lie so around an atom's end.
  struct Matches {
    uint8_t before = 0, after = 0, across = 0;
  };

  uint64_t extend(uint64_t state, int64_t atom) const { return mix64(state * 3 + hashes_[atom]); }
  void mark(Range token);

  const Atoms* atoms_ = nullptr;
  std::vector<uint64_t> hashes_;
  std::vector<Matches> matches_;
  std::string folded_;
};

}  // namespace deepnlp::core
