#pragma once

#include <array>

#include "models/encoder/encoding.h"
#include "train/monitor.h"

namespace deepnlp::core {

/// Training text as numbers. Features and pre-trained vectors are found once for each distinct
/// token, or type; the type after those is the padding. A model that continues also has made-up
/// types.
class TrainingText {
 public:
  /// `RetentionDefaults::speedup` for a model of words.
  static constexpr double speedup = 5;

  /// In training, a feature seen n times is replaced by its slot's unknown value with probability
  /// a / (a + n), which trains the unknown rows on the words most like unseen ones. Any token also
  /// loses its word and affixes with probability `always`, which makes a model look at the context.
  struct FeatureDropout {
    double a, always = 0;
  };

  /// Adds the features that the text has at least `min_count` times to the lexicon.
  TrainingText(const Sentences& sentences, Lexicon& lexicon, FeatureDropout dropout,
               int64_t min_count, Backend& backend, Monitor& monitor);

  /// A batch whose sentences are these spans of tokens, or runs of `per_sentence` of them joined.
  Encoding encode(Tape& tape, const SequenceEncoder& encoder, View<const Range> spans,
                  double dropout, size_t per_sentence = 1) const;

  /// The same with made-up words that the lexicon knew before; see `MadeUpWords`.
  Encoding make_up(Tape& tape, const SequenceEncoder& encoder, View<const Range> spans,
                   RandomKey key) const;

  /// Ends training: sorts what the lexicon has learned from this text, and the weights with it. No
  /// batch can be made afterwards.
  void sort_features(Lexicon& lexicon, const Parameters& parameters, Backend& backend) const;

  /// Of the text and any pre-trained vectors.
  uint64_t fingerprint(uint64_t seed) const;

 private:
  struct Feature {
    int32_t id;
    uint32_t dropped_below;
  };

  std::vector<Lexicon::Count> count_types(const Sentences& sentences, Vocabulary& types,
                                          Monitor& monitor);
  std::array<std::vector<int32_t>, 2> count_features(const Lexicon& lexicon) const;
  void add_types(View<const int32_t> ids);
  void upload_vectors(const Lexicon& lexicon, const StringList& words, int32_t first_type,
                      Backend& backend);
  void set_feature_dropout(const Lexicon& lexicon, FeatureDropout dropout);
  View<int32_t> types_of(Tape& tape, const SequenceEncoder& encoder, View<const Range> spans) const;
  Tensor vectors_of(Tape& tape, View<const int32_t> types) const;

  int64_t slots_;
  std::vector<int32_t> unknown_;
  std::vector<int32_t> token_types_;
  std::vector<Feature> features_;  ///< Types by slots.
  int32_t padding_type_;
  int32_t old_rows_[2];  ///< Of the lexicon's tables, before this text.
  uint32_t most_dropped_ = UINT32_MAX;
  const FixedVectors* pretrained_;
  Storage vectors_;  ///< By type.
};

/// Of a `SequenceEncoder` with a window and a BiLSTM, and of its training.
extern const OptionTable encoder_options;

}  // namespace deepnlp::core
