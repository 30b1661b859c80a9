#pragma once

#include "base/cluster.h"
#include "store/spool.h"
#include "text/tokenizer.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// A span of one text. Its own words run from `begin` up to `end`, and any others are context,
/// which belongs to the segments beside it.
struct Segment {
  View<const int32_t> words;
  int32_t begin, end;
  const int32_t* senses = nullptr;  ///< If they are known, one for each of the `words`.

  int32_t size() const { return end - begin; }
};

/// Plain text of any size, tokenised once and kept as numbers.
class Corpus {
 public:
  static constexpr int32_t segment_tokens = 128, margin = 10;

  /// A word that first comes after this many others is rare, and gets the empty word's number, 0.
  static constexpr int32_t most_words = 1 << 24;

  explicit Corpus(Tokenizer tokenizer);

  /// A text may be marked tokens; see `token_mark`.
  void add(View<const std::string_view> texts, int threads);

  /// Each line is a text. The last goes on in the next call, unless it has a line feed.
  void add_lines(std::string_view lines, int threads);

  /// Ends a corpus of which each process has read a share. The words, the counts and the
  /// fingerprint become those of all the text, and the segments stay this process's own.
  void join(Cluster& cluster);
  bool is_share() const { return !joined_numbers_.empty(); }

  /// `what` names the method that needs it.
  void require_whole(const char* what) const;

  Tokenizer tokenizer() const { return tokenizer_; }
  int64_t token_count() const { return token_count_; }
  uint64_t fingerprint() const { return is_share() ? fingerprint_ : fingerprint_ + part_count(); }

  /// In their own case.
  const Vocabulary& words() const { return words_; }
  const std::vector<int64_t>& counts() const { return counts_; }

  /// Some of the segments, in memory.
  struct Part {
    std::vector<char> bytes;
    std::vector<Segment> segments;
  };
  int32_t part_count() const { return spool_.part_count(); }

  /// See `Spool::read`. Word i becomes `numbers[i]`.
  void read(int32_t part, std::optional<RandomKey> key, View<const int32_t> numbers,
            Part& out) const;

 private:
  /// One thread's texts.
  struct Share {
    std::vector<TokenSpan> spans;
    StringList tokens;
    std::vector<int32_t> ids, ends;
  };

  void add_pieces(View<const std::string_view> texts, bool last_goes_on, int threads);
  void look_up(View<const std::string_view> texts, Share& share) const;
  int32_t number_of(std::string_view word);
  void append(int32_t id, std::string_view word);
  void write_segment(int32_t size);
  void end_text();

  Tokenizer tokenizer_;
  Vocabulary words_;
  std::vector<int64_t> counts_;
  Spool spool_;
  int64_t token_count_ = 0;
  uint64_t fingerprint_ = 0;
  std::vector<int32_t> joined_numbers_;  ///< Of the words as the segments have them.

  std::vector<Share> shares_;
  std::vector<int32_t> pending_;  ///< Of the open text.
  int32_t written_ = 0;           ///< How many of those are only context.
};

}  // namespace deepnlp::core
