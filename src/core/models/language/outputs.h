// The ways from a context's vector h to P(word | h).
#pragma once

#include "graph/operations.h"
#include "store/archive.h"

namespace deepnlp::core {

class OutputLayer {
 public:
  virtual ~OutputLayer() = default;

  /// A tensor whose elements sum to -log P(words[i] | h_i) over the rows.
  virtual Tensor loss(Tensor h, View<const int32_t> words) const = 0;

  /// Writes log P(words[i] | h_i) for each row.
  virtual void score(Tensor h, View<const int32_t> words, float* out) const = 0;

  /// Writes P(word | h) for every word. h is a single row.
  virtual void distribution(Tensor h, float* probabilities) const = 0;

  /// Makes the first biases those of a model that knows only how often each word comes.
  virtual void start_from_counts(View<const double> counts) = 0;

  virtual void write(ArchiveWriter&) const {}
};

/// Output embeddings: each word, class or tree node has a vector and a bias, and scores h by
/// h . vector + bias.
struct OutputVectors {
  /// With `tied`, the vectors are the first rows of that table.
  OutputVectors(Parameters& parameters, const std::string& name, int64_t count, int64_t width,
                const Parameter* tied = nullptr);

  /// All the scores of a single row h, as a row.
  Tensor score_all(Tensor h) const;

  /// The vectors, without any further rows that a tied table has.
  Tensor own_vectors(Tape& tape) const;

  const Parameter& vectors;
  Parameter& bias;
};

/// P = softmax(h W^T + b) over the first `count` words. Any later word costs and scores 0.
class SoftmaxOutput final : public OutputLayer {
 public:
  explicit SoftmaxOutput(const OutputVectors& words) : words_(words) {}

  Tensor loss(Tensor h, View<const int32_t> words) const override;
  void score(Tensor h, View<const int32_t> words, float* out) const override;
  void distribution(Tensor h, float* probabilities) const override;
  void start_from_counts(View<const double> counts) override;

  const OutputVectors& words() const { return words_; }

 private:
  /// The rows whose word is among its own.
  View<const int32_t> rows_covered(Tape& tape, View<const int32_t> words) const;
  Tensor loss_of_rows(Tensor h, View<const int32_t> words, View<const int32_t> rows,
                      const Matrix& each) const;

  OutputVectors words_;
};

/// P(w | h) = P(class of w | h) P(w | its class, h). A class is a run of words.
class ClassOutput final : public OutputLayer {
 public:
  /// Where each class starts, and where the last ends.
  using Bounds = std::vector<int32_t>;

  /// Adds up to `classes` for the words that have none, with equal sums of sqrt(count).
  static Bounds extend(Bounds bounds, View<const double> counts, int64_t classes);
  static Bounds read(const Archive& file, int32_t words);

  ClassOutput(Parameters& parameters, const OutputVectors& words, Bounds bounds);

  Tensor loss(Tensor h, View<const int32_t> words) const override;
  void score(Tensor h, View<const int32_t> words, float* out) const override;
  void distribution(Tensor h, float* probabilities) const override;
  void start_from_counts(View<const double> counts) override;
  void write(ArchiveWriter& file) const override;

 private:
  Tensor both_losses(Tensor h, View<const int32_t> words, const Matrix& of_classes,
                     const Matrix& of_words) const;

  Bounds bounds_;
  OutputVectors words_, classes_;
};

/// P(w | h) = the product, over the nodes above w, of logistic(z) where the path takes branch 1 and
/// logistic(-z) where it takes branch 0, with z = h . q + b.
class TreeOutput final : public OutputLayer {
 public:
  /// Each link is 2 x the parent node + the branch. A parent comes after its children.
  struct Links {
    std::vector<int32_t> of_words, of_nodes;  ///< The last node is the root, and has none.
  };

  /// Huffman's tree over the words that have no link, and any earlier tree as one more of them.
  static Links extend(Links links, View<const double> counts);
  static Links read(const Archive& file, int32_t words);

  TreeOutput(Parameters& parameters, int64_t width, Links links);

  Tensor loss(Tensor h, View<const int32_t> words) const override;
  void score(Tensor h, View<const int32_t> words, float* out) const override;
  void distribution(Tensor h, float* probabilities) const override;
  void start_from_counts(View<const double> counts) override;
  void write(ArchiveWriter& file) const override;

 private:
  struct Paths {
    View<int32_t> nodes, offsets;
    View<float> branches;
  };

  template <class Visit>
  void climb(int32_t word, Visit visit) const;
  Paths paths_to(Tape& tape, View<const int32_t> words) const;

  Links links_;
  OutputVectors nodes_;
};

}  // namespace deepnlp::core
