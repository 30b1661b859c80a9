#pragma once

#include "text/corpus.h"

namespace deepnlp::core {

/// Sentences as the numbers of their words, with a `boundary` before, between and after them.
using Stream = View<const int32_t>;

/// The tokenizer, and what `LanguageWords::Limits` reads.
extern const OptionTable language_words_options;

/// The words that a language model predicts.
class LanguageWords {
 public:
  /// The boundary is a sentence's start when it is read, and its end when it is predicted.
  static constexpr int32_t boundary = 0, unknown = 1, first_word = 2;

  /// What `number` gives for the marks that some files put around each sentence.
  static constexpr int32_t start_mark = -1, end_mark = -2;

  explicit LanguageWords(Tokenizer tokenizer);
  LanguageWords(const Archive& file, Tokenizer tokenizer);
  void write(ArchiveWriter& file) const;

  int32_t size() const { return words_.size(); }
  std::string_view operator[](int32_t word) const { return words_[word]; }
  const StringList& all() const { return words_.keys(); }
  Tokenizer tokenizer() const { return tokenizer_; }

  int32_t add(std::string_view word) { return words_.add(word); }

  struct Limits {
    Limits(Options& options, Default usual_min_count = varies);

    int64_t min_count, max_words;
  };

  /// Adds the corpus's new words, the commonest first.
  void learn(const Corpus& corpus, Limits limits);

  /// ARPA files have both spellings.
  static bool means_unknown(std::string_view word) { return word == "<unk>" || word == "<UNK>"; }

  /// "</s>" is the boundary. Invisible format characters make no difference.
  int32_t find(std::string_view word) const;

  /// The same, byte for byte.
  int32_t find_exactly(std::string_view word) const;

  /// The same, but "<s>" and "</s>" are marks.
  int32_t number(std::string_view word) const;

  /// Appends a text's words and a boundary, and leaves in `places` where those words are.
  void encode(std::string_view text, std::vector<TokenSpan>& places,
              std::vector<int32_t>& stream) const;

 private:
  Tokenizer tokenizer_;
  Vocabulary words_;
};

/// The words of a sentence's start or end, less any mark there.
inline View<const int32_t> without_marks(View<const int32_t> words, bool starts, bool ends) {
  if (starts && !words.empty() && words[0] == LanguageWords::start_mark) {
    words = words.slice(1, words.size() - 1);
  }
  const bool has_end = ends && !words.empty() && words.end()[-1] == LanguageWords::end_mark;
  return words.slice(0, words.size() - has_end);
}

/// Anywhere else, a mark is an unknown word.
inline int32_t as_word(int32_t number) {
  return number < 0 ? LanguageWords::unknown : number;
}

}  // namespace deepnlp::core
