#pragma once

#include "base/options.h"
#include "graph/tape.h"
#include "models/words/lexicon.h"
#include "train/monitor.h"

namespace deepnlp::core {

/// Training text as numbers. Features and pre-trained vectors are found once for each distinct
/// token, or type; the last type is the padding.
class EncodedText {
 public:
  /// Adds the features that the text has at least `min_count` times to the lexicon.
  EncodedText(const Sentences& sentences, Lexicon& lexicon, Backend& backend, Monitor& monitor,
              int64_t min_count = 1);

  /// From now on, a feature seen n times is replaced by its slot's unknown value with probability
  /// a / (a + n), which trains the unknown rows on the words most like unseen ones. Any token also
  /// loses its word and affixes with probability `always`, which makes a model look at the context.
  void set_feature_dropout(const Lexicon& lexicon, double a, double always);

  /// The rows of some stretches of tokens, then if asked one row of padding.
  struct Batch {
    View<int32_t> features;  ///< A row of ids for each.
    Tensor vectors;          ///< Absent if the lexicon has none.
  };
  Batch make_batch(Tape& tape, View<const Range> stretches, bool with_padding) const;

  uint64_t fingerprint(uint64_t seed) const;

 private:
  struct Feature {
    int32_t id;
    uint32_t dropped_below;
  };

  void add_types(View<const int32_t> ids);

  int64_t slots_;
  std::vector<int32_t> unknown_;
  std::vector<int32_t> token_types_;
  std::vector<Feature> features_;  ///< Types by slots.
  int32_t padding_type_;
  Storage vectors_;  ///< By type.
};

inline int64_t read_min_count(Options& options) {
  return options.integer("min_count", 1, 1, INT32_MAX);
}

}  // namespace deepnlp::core
