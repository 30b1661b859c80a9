#pragma once

#include "models/tagging/tagger.h"
#include "models/training.h"

namespace deepnlp::core {

struct TaggedSentences {
  Sentences tokens, tags;
};

/// `validation` must outlive the result. A model that continues from `earlier` keeps its vectors.
std::unique_ptr<Training> train_tagger(Session session, std::string_view options,
                                       const TaggedSentences& data,
                                       const TaggedSentences* validation,
                                       std::shared_ptr<const FixedVectors> vectors,
                                       const Tagger* earlier);

}  // namespace deepnlp::core
