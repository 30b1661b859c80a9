// How one word becomes another, in a way that carries over to words like it (Chrupała 2006).
// "gemacht" becomes "machen" by cutting "ge" and "t" from its ends and adding "en".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace deepnlp::core {

/// A word as edit scripts read it.
struct Spelling {
  void assign(std::string_view word);

  std::u32string letters, lower;
};

struct EditScript {
  /// What becomes of the result's case. `mirror` gives it capitals where the word had them: in
  /// front, or throughout.
  enum class Casing : char { lower, keep, title, upper, mirror };

  /// It keeps the longest stretch that the two have in common. Unless it `mirrors`, it gives the
  /// target's own case.
  static EditScript between(const Spelling& word, const Spelling& target, bool mirrors);

  /// One that fits only this word.
  static EditScript replacing(const Spelling& word, const Spelling& target, bool mirrors);

  /// The reverse of `key`. There is no result for other bytes.
  static std::optional<EditScript> from_key(std::string_view key);
  std::string key() const;

  /// Whether the word has the ends that it cuts, and a stem is left between them.
  bool fits(const Spelling& word) const;

  /// Replaces `out`. The script must fit.
  void apply(const Spelling& word, std::u32string& out) const;

  Casing casing;
  std::u32string cut_front = {}, add_front = {}, cut_back = {}, add_back = {};
  bool keeps_stem = true;  ///< If not, the word must be `cut_back` and nothing more.
};

}  // namespace deepnlp::core
