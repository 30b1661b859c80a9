// What the two taggers' interfaces share.
#pragma once

#include "api/access.h"
#include "models/tagging/training.h"

namespace deepnlp::api {

/// These change nothing if they refuse the sentence.
void add_tokens(Tokens tokens, core::Sentences& out);
void add_tagged(Tokens tokens, Strings tags, core::TaggedSentences& out);

/// The same for a sentence whose `text` may be known.
void add_written(Tokens tokens, Strings tags, std::string_view text, core::TaggerData& out);

}  // namespace deepnlp::api
