// What the two taggers' interfaces share.
#pragma once

#include "api/access.h"
#include "models/tagging/training.h"

namespace deepnlp::api {

/// These change nothing if they refuse the sentence.
void add_tokens(Tokens tokens, core::Sentences& out);
void add_tagged(Tokens tokens, Strings tags, core::TaggedSentences& out);

template <class Data, class Kind>
Model train_any_tagger(const Data& data, const Options& options, const Data* validation,
                       const Kind* earlier) {
  const OptionsState& given = *Access::state(options);
  const auto training =
      core::train_tagger(given.session, given.json(), *Access::state(data),
                         validation ? Access::state(*validation).get() : nullptr,
                         {given.vectors, given.gazetteers, given.clusters}, earlier);
  return finish(*training, options, Takes::word_lists);
}

}  // namespace deepnlp::api
