#pragma once

#include "models/tagging/marked_texts.h"
#include "models/tagging/tagger.h"
#include "models/training.h"

namespace deepnlp::core {

/// Tagged sentences, or else texts with spans.
struct TaggerData {
  TaggedSentences sentences;
  MarkedTexts texts;
};

/// `validation` must outlive the result. A model that continues from `earlier` keeps its vectors.
std::unique_ptr<Training> train_tagger(Session session, std::string_view options,
                                       const TaggerData& data, const TaggerData* validation,
                                       std::shared_ptr<const FixedVectors> vectors,
                                       const Tagger* earlier);

}  // namespace deepnlp::core
