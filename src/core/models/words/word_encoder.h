#pragma once

#include "graph/operations.h"
#include "models/words/lexicon.h"

namespace deepnlp::core {

/// Some tokens: each one's rows in the lexicon, and its pre-trained vector if there are any.
struct WordInputs {
  View<const int32_t> ids;
  Tensor vectors;
};

/// e = the sum of L[feature] + v P, where v is the word's fixed pre-trained vector.
class WordEncoder {
 public:
  /// For a word with no other features than itself.
  static constexpr FeatureTemplate features = {WordShape::none, 0, 0, 0};

  WordEncoder(Parameters& parameters, Lexicon lexicon, int64_t dim);

  const Lexicon& lexicon() const { return lexicon_; }
  Lexicon& lexicon() { return lexicon_; }

  /// Before training starts.
  void freeze();

  /// Of the projected vectors, against the learned ones.
  double vector_weight = 1;

  /// One caller's scratch memory.
  struct Scratch {
    FeatureExtractor extractor;
    std::string folded;
  };
  WordInputs look_up(Tape& tape, const Sentences& sentences, Range tokens, Scratch& scratch) const;

  Tensor embed(Tape& tape, const WordInputs& words) const;

 private:
  Lexicon lexicon_;
  Parameter& table_;
  Parameter* projection_ = nullptr;
};

}  // namespace deepnlp::core
