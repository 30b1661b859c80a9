#pragma once

#include "models/semantics/sense_scorer.h"

namespace deepnlp::core {

/// Sentences, and the tokens in them whose sense is known and is one of several.
class TaggedText {
 public:
  explicit TaggedText(ClauseAnalysis analysis) : analysis_(std::move(analysis)) {}

  const ClauseAnalysis& analysis() const { return analysis_; }
  size_t size() const { return tagged_.size(); }

  void tag(int32_t token, int32_t sense, const SenseInventory& inventory);

  /// Tags the first word of a sentence that is a form of the sense's lemma, if any is.
  void tag_within(int32_t sentence, int32_t sense, const SenseInventory& inventory);

  struct Method {
    double prior, dropout;
    bool is_counted;  ///< Whether these senses are among the inventory's counts.
  };

  /// Before `loss`. It borrows the first two.
  void prepare(const SenseTerms& terms, const TripleNetwork& network, const Method& method);

  /// The sum of -log p(sense) over the chosen tagged tokens.
  Tensor loss(Tape& tape, View<const int32_t> chosen);

 private:
  struct TaggedToken {
    int32_t token, sense, rank;
  };

  ClauseAnalysis analysis_;
  std::vector<TaggedToken> tagged_;
  Method method_ = {};
  std::optional<SenseScorer> scorer_;
};

}  // namespace deepnlp::core
