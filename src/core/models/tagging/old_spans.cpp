#include "models/tagging/old_spans.h"

#include "models/tagging/prediction.h"

namespace deepnlp::core {

void add_old_spans(const Tagger& earlier, int32_t task, const Sentences& tokens, int threads,
                   std::vector<int32_t>& states) {
  const TagSet& tags = earlier.tag_set(task);
  const auto is_outside = [](int32_t state) { return state == 0; };
  const auto is_old = [&](int32_t state) { return state > 0 && state < tags.state_count(); };
  if (!tags.marks_spans() || std::all_of(states.begin(), states.end(), is_outside) ||
      std::any_of(states.begin(), states.end(), is_old)) {
    return;
  }
  const Tagging found = predict(earlier, tokens, Tagging::Detail::tags, threads, task);
  std::vector<Span> spans;
  for (int32_t sentence = 0; sentence < tokens.size(); ++sentence) {
    found.find_spans(tags, tokens.tokens_of(sentence), spans);
  }
  for (const Span& span : spans) {
    const auto own = states.begin() + span.begin, end = states.begin() + span.end;
    if (std::all_of(own, end, is_outside)) std::copy_n(&found.states[span.begin], end - own, own);
  }
}

}  // namespace deepnlp::core
