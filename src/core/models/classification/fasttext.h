// What a classifier that fastText trained needs, to give the probabilities that it gave there.
#pragma once

#include "models/classification/text_features.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// The mean over a text's known words, their hashed pieces and the hashed runs of words. Text is
/// split at ASCII white space, case counts, and an end-of-text word closes it.
class FastTextFeatures final : public TextFeatures {
 public:
  struct Shape {
    explicit Shape(Options& options);

    int64_t most_words, shortest_piece, longest_piece, buckets;
  };

  /// The words have the first rows. A bucket for each of the others is listed if some were pruned.
  FastTextFeatures(const Shape& shape, Vocabulary words,
                   std::optional<std::vector<uint32_t>> kept_buckets);
  FastTextFeatures(const Shape& shape, const Archive& file);

  /// Replaces each word's row of fastText's table by the mean of it and its pieces' rows, so that a
  /// known word costs one read. A new model needs this once.
  void merge_pieces(View<float> table, size_t cols);

  int64_t rows() const override;
  void write(ArchiveWriter& file) const override;
  void add_bag(std::string_view text, Scratch& scratch, EncodedTexts& out) const override;
  std::vector<Source> find_sources(std::string_view text, Scratch& scratch) const override;

 private:
  template <class Visit>
  void for_each_row(std::string_view text, Scratch& scratch, Visit visit) const;

  template <class Visit>
  void for_each_piece(std::string_view word, std::string& bracketed, Visit visit) const;

  /// Negative if the bucket was pruned.
  int32_t row_of_bucket(uint32_t bucket) const;

  Shape shape_;
  Vocabulary words_;
  std::vector<int32_t> merged_rows_;  ///< How many each word's row stands for.
  int32_t end_row_;
  std::optional<std::vector<uint32_t>> kept_buckets_;
  KeyTable kept_rows_;  ///< From 1.
};

/// Replaces a one-against-all model's scores by probabilities, which fastText reads from a table.
void apply_stepped_logistic(View<float> scores);

/// Hierarchical softmax. Nodes below the number of labels are leaves, and inner node i has the
/// children 2 i and 2 i + 1 in the list. A score is the log-odds of going to the second.
class LabelTree {
 public:
  LabelTree(std::vector<int32_t> children, int32_t labels);

  const std::vector<int32_t>& children() const { return children_; }

  /// Replaces one text's scores by its labels' probabilities.
  void apply(View<float> scores, std::vector<float>& scratch) const;

  /// Sets 1 or -1 at each inner node above a label, whichever way its score favours that label.
  void mark_path(int32_t label, View<float> signs) const;

 private:
  std::vector<int32_t> children_;
};

}  // namespace deepnlp::core
