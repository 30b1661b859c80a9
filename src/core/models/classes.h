// Targets from which a classifier would learn nothing of use are refused before it trains.
#pragma once

#include "text/vocabulary.h"

namespace deepnlp::core {

class Labels;
class LabeledTexts;
class PhraseData;
struct LabeledRows;
struct LabeledMentions;
struct SentencePairs;
class Scenes;

/// The different labels of a classifier's data.
class Classes {
 public:
  explicit Classes(const Labels& labels);
  explicit Classes(const LabeledTexts& data);
  explicit Classes(const PhraseData& data);
  explicit Classes(const LabeledRows& data);
  explicit Classes(const LabeledMentions& data);
  explicit Classes(const SentencePairs& data);
  explicit Classes(const Scenes& data);

  /// Refuses a single class, and numbers that are measurements and not the names of classes.
  /// `is_part` says that the model learns from other data too, so that these may be few.
  /// `are_floats` says that the caller had the labels as such numbers, and not as text.
  void check(bool is_part, bool are_floats = false) const;

 private:
  StringList names_;
  int64_t examples_ = 0;
  bool has_negatives_ = false;  ///< Examples to which no label applies.
};

}  // namespace deepnlp::core
