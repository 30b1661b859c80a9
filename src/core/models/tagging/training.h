#pragma once

#include <deque>

#include "models/tagging/marked_texts.h"
#include "models/tagging/tagger.h"
#include "models/training.h"

namespace deepnlp::core {

/// Tagged sentences, or else texts with spans.
struct TaggerData {
  TaggedSentences sentences;
  MarkedTexts texts;
};

struct MultiTaskData {
  /// A task's corpus, old or new.
  TaggerData& task(std::string_view name);

  Vocabulary tasks;
  std::deque<TaggerData> corpora;
  Sentences unlabeled;
};

/// What is known of words beforehand. A model that continues from an earlier one keeps that one's.
struct WordKnowledge {
  std::shared_ptr<const FixedVectors> vectors;
  std::vector<StringList> gazetteers = {};
  std::shared_ptr<const WordClasses> clusters = nullptr;
};

/// `validation` must outlive the result.
std::unique_ptr<Training> train_tagger(Session session, std::string_view options,
                                       const TaggerData& data, const TaggerData* validation,
                                       const WordKnowledge& knowledge, const Tagger* earlier);

std::unique_ptr<Training> train_tagger(Session session, std::string_view options,
                                       const MultiTaskData& data, const MultiTaskData* validation,
                                       const WordKnowledge& knowledge,
                                       const MultiTaskTagger* earlier);

}  // namespace deepnlp::core
