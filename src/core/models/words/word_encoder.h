#pragma once

#include "graph/operations.h"
#include "models/words/lexicon.h"

namespace deepnlp::core {

/// Some tokens: each one's rows in the lexicon, and its pre-trained vector if there are any.
struct WordInputs {
  View<const int32_t> ids;
  Tensor vectors;
};

/// e = the sum of L[feature] over a token's features + v P, where v is the word's fixed pre-trained
/// vector. If the lexicon numbers words apart, the other features' vectors stand beside the word's.
class WordEncoder {
 public:
  /// For a word with no other features than itself.
  static constexpr FeatureTemplate features = {WordShape::none, 0, 0, 0};

  struct Shape {
    int64_t dim;
    int64_t feature_dim = 0;

    /// Small, so that a rare word's vector is what it has learned and not its initial noise.
    double initial_radius = 0.01;

    /// A row is seldom updated, and so can bear longer steps than a deep model's layers.
    double rate_scale = 1;
  };

  WordEncoder(Parameters& parameters, Lexicon lexicon, const Shape& shape);

  const Lexicon& lexicon() const { return lexicon_; }
  Lexicon& lexicon() { return lexicon_; }
  int64_t width() const;

  /// Before training starts.
  void freeze();

  /// Of the projected vectors, against the learned ones.
  double vector_weight = 1;

  /// One caller's scratch memory.
  struct Scratch {
    FeatureExtractor extractor;
    std::string folded;
  };

  /// The tokens in `which`, and then if asked the padding.
  WordInputs look_up(Tape& tape, const StringList& tokens, Range which, bool with_padding,
                     Scratch& scratch) const;

  Tensor embed(Tape& tape, const WordInputs& words) const;

 private:
  Lexicon lexicon_;
  Parameter& table_;
  const Parameter* feature_table_ = nullptr;
  Parameter* projection_ = nullptr;
};

}  // namespace deepnlp::core
