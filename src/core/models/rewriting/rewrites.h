// Words are rewritten into their lemmas, and multi-word tokens into their words. Both choose among
// the edit scripts that recur. A dictionary has the scripts that each known word has had.
#pragma once

#include "graph/bags.h"
#include "models/rewriting/sealed_dictionary.h"
#include "text/edit_script.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// Words with what they become. Equal ones are kept once, as a type.
class RewriteExamples {
 public:
  /// The `context`, such as a part of speech, tells apart a word's entries in the dictionary. A
  /// word of a sentence that was seen before `is_repeat`. Returns the type.
  int32_t add(std::string_view word, std::string_view context, std::string_view target,
              bool is_repeat);

  // `Rewrites::learn` fills these in for each type.
  std::vector<int32_t> scripts;  ///< The right one, or `Vocabulary::absent` if it is too rare.
  BagLists candidates;           ///< Those that fit the word.

 private:
  friend class Rewrites;

  Vocabulary types_;
  std::vector<int32_t> counts_;
  std::string key_;
};

class Rewrites {
 public:
  /// A lemma has a case of its own. A token's words take the token's case, and most tokens stay as
  /// they are.
  enum class Purpose { lemmas, multiwords };

  explicit Rewrites(Purpose purpose) : purpose_(purpose) {}
  Rewrites(Purpose purpose, const Archive& file, const std::string& name);
  void write(ArchiveWriter& file, const std::string& name) const;

  /// It never renumbers a script. Script 0 fits any word.
  void learn(RewriteExamples& examples);

  int32_t script_count() const { return keys_.size(); }

  struct Scratch {
    Spelling word;
    std::u32string letters;
    std::string key, entry, result;
    std::vector<int32_t> candidates;
  };

  /// By the script of the highest score among the word's own, or else among all that fit. It lasts
  /// as long as the word and the scratch memory stay as they are.
  std::string_view apply(std::string_view word, std::string_view context, const float* scores,
                         Scratch& scratch) const;

 private:
  void add_script(const std::string& key);
  void choose_scripts(const std::vector<std::string>& keys, const std::vector<int32_t>& counts);
  void fill_dictionary(const RewriteExamples& examples, const std::vector<std::string>& keys);
  void add_listed(std::string_view entry, const Spelling& word, std::vector<int32_t>& out) const;
  bool look_up(std::string_view context, Scratch& scratch) const;
  void list_candidates(const Spelling& word, std::vector<int32_t>& out) const;

  Purpose purpose_;
  Vocabulary keys_;
  SealedDictionary dictionary_;

  // These follow from the keys.
  std::vector<EditScript> scripts_;
  Vocabulary endings_;  ///< That scripts cut.
  std::vector<std::vector<int32_t>> scripts_by_ending_;
  size_t longest_ending_ = 0;
};

}  // namespace deepnlp::core
