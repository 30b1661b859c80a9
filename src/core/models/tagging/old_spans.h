#pragma once

#include "models/tagging/tagger.h"

namespace deepnlp::core {

/// Data that marks only new types of span says nothing of the old ones. This adds to its `states`
/// the spans that the earlier model finds there, or the model would learn that they are none.
void add_old_spans(const Tagger& earlier, int32_t task, const Sentences& tokens, int threads,
                   std::vector<int32_t>& states);

}  // namespace deepnlp::core
