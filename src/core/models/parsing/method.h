// What the two methods of parsing have in common. Spans are between the boundaries of search.h.
#pragma once

#include "models/recursive/phrase_model.h"
#include "models/recursive/search.h"

namespace deepnlp::core {

struct ParserShape {
  explicit ParserShape(Options& options);

  bool by_spans;
  int32_t max_length;  ///< Longer texts are searched greedily in any case.
  int64_t dim;
  Tokenizer tokenizer;

  // The span method's.
  int64_t hidden = 0, layers = 0;

  // The recursive method's.
  bool greedy = false, context = false;
  int32_t beam = 1;

  int32_t longest_charted() const { return greedy ? 0 : max_length; }
};

/// The span of each row.
View<Range> find_spans(Tape& tape, const Levels& levels);

/// Where each text's words start, and where the last one's end.
View<int32_t> word_offsets(Tape& tape, View<const BinaryTree> trees);

/// For each boundary, the word before it and the word after it. Beyond a text's edges, that is one
/// past the batch's last word, where `with_zero_row` puts zeros.
View<int32_t> words_beside(Tape& tape, View<const int32_t> offsets);

/// The nodes of a batch's right trees, found by their spans. Its memory is the tape's.
class Gold {
 public:
  static constexpr int32_t absent = -1;

  /// `chains` has a number for each row.
  Gold(Tape& tape, const Levels& levels, View<const int32_t> chains, double margin);

  int32_t chain(int64_t begin, int64_t end) const {
    if (ending_[end].other_boundary == begin) return ending_[end].chain;
    return starting_[begin].other_boundary == end ? starting_[begin].chain : absent;
  }

  /// What each wrong node adds to a tree's score in training.
  const float margin;

 private:
  struct Node {
    int32_t other_boundary, chain;
  };

  // At most one left child or root ends at a boundary, and at most one right child starts there.
  View<Node> ending_, starting_;
};

class ParseMethod {
 public:
  virtual ~ParseMethod() = default;

  /// Of `Reading::words`.
  virtual int64_t word_width() const = 0;

  virtual Reading read(Tape& tape, Tensor words, View<const int32_t> offsets,
                       double dropout) const = 0;

  /// Finds the missing trees. With `gold`, it adds the margin for each wrong node.
  virtual void search(Tape& tape, const Reading& reading, const Gold* gold,
                      View<BinaryTree> trees) const = 0;

  /// A vector for each node.
  virtual Tensor compose(Tape& tape, const Reading& reading, const Levels& levels) const = 0;

  /// A column of what each node adds to its tree's score, any margin included.
  virtual Tensor merits(Tape& tape, const Phrases& phrases, const Gold& gold,
                        bool is_gold) const = 0;
};

/// These declare their parameters. The span method scores with the owner's labels.
std::unique_ptr<ParseMethod> make_span_method(const ParserShape& shape, Parameters& parameters,
                                              const PhraseModel& owner);
std::unique_ptr<ParseMethod> make_recursive_method(const ParserShape& shape,
                                                   Parameters& parameters);

}  // namespace deepnlp::core
