#pragma once

#include <deque>

#include "models/tagging/marked_texts.h"
#include "models/tagging/tagger.h"
#include "models/training.h"

namespace deepnlp::core {

/// Tagged sentences, or else texts with spans.
struct TaggerData {
  bool shows_segmentation() const { return written.shows_segmentation(sentences.tokens.size()); }

  TaggedSentences sentences;
  MarkedTexts texts;
  WrittenText written = {};  ///< Those of the sentences whose text is known.
};

struct MultiTaskData {
  /// A task's corpus, old or new.
  TaggerData& task(std::string_view name);

  Vocabulary tasks;
  std::deque<TaggerData> corpora;
  Sentences unlabeled;
};

std::unique_ptr<Training> train_tagger(const AnyTask& task);
std::unique_ptr<Training> train_multitask(const AnyTask& task);

}  // namespace deepnlp::core
