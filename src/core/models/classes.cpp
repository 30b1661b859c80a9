#include "models/classes.h"

#include <cmath>

#include "base/numbers.h"
#include "models/classification/labeled_texts.h"
#include "models/labels.h"
#include "models/paraphrase/detector.h"
#include "models/recursive/phrase_data.h"
#include "models/relations/classifier.h"
#include "models/rows/row_classifier.h"
#include "models/scenes/scenes.h"

namespace deepnlp::core {
namespace {

/// How labels are written, from the most like names to the most like measurements.
enum class Notation { names, decimals, fractions };

/// A single label that is no number makes them all names, as does the lack of any decimal point.
Notation notation_of(const StringList& labels) {
  Notation found = Notation::names;
  for (int32_t label = 0; label < labels.size(); ++label) {
    double value = 0;
    if (!parse_whole(labels[label], value)) return Notation::names;
    if (labels[label].find('.') != std::string_view::npos) {
      found = std::max(found, Notation::decimals);
    }
    if (value != std::floor(value)) found = Notation::fractions;
  }
  return found;
}

}  // namespace

Classes::Classes(const Labels& labels) : names_(labels.names().keys()), examples_(labels.size()) {}

Classes::Classes(const LabeledTexts& data)
    : examples_(data.size() - data.missing()),
      has_negatives_(data.voteless() > 0 || data.unlabeled() > data.missing()) {
  for (int32_t label = 0; label < data.labels().size(); ++label) {
    if (data.tallies()[label].examples > 0) names_.push_back(data.labels()[label]);
  }
}

Classes::Classes(const PhraseData& data) : names_(data.labels().keys()), examples_(data.size()) {}

Classes::Classes(const LabeledRows& data)
    : names_(data.names),
      examples_(std::count_if(data.labels.begin(), data.labels.end(),
                              [](int32_t label) { return label != Vocabulary::absent; })) {}

Classes::Classes(const LabeledMentions& data) : Classes(data.labels) {}
Classes::Classes(const SentencePairs& data) : Classes(data.labels) {}
Classes::Classes(const Scenes& data) : Classes(data.labels) {}

void Classes::check(bool is_part, bool are_floats) const {
  const int64_t count = names_.size();
  if (count == 1 && !has_negatives_ && !is_part) {
    reject("there is only one class, '", names_[0],
           "'; a classifier needs examples of at least two labels");
  }

  // Half stars are classes, and so are codes such as 250.01, of which there may be hundreds. Codes
  // come as text.
  const Notation notation = notation_of(names_);
  const bool are_many = notation == Notation::fractions && count > (are_floats ? 50 : 1000);
  const bool seldom_repeat = notation != Notation::names && count > 10 && 2 * count > examples_;
  if (are_many || (seldom_repeat && !is_part)) {
    reject("the labels are ", count, " different numbers, such as ", names_[count / 2],
           ", so they are continuous targets and not classes; round them to a few classes, or if "
           "they are the names of classes, put a letter before each");
  }
}

}  // namespace deepnlp::core
