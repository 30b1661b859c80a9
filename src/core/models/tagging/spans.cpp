#include "models/tagging/spans.h"

namespace deepnlp::core {

std::optional<SpanTag> parse_span_tag(std::string_view tag) {
  if (tag == "O") return SpanTag{Place::outside, 'O', {}};
  const bool typed = tag.size() > 2 && tag[1] == '-';
  if (!typed && tag.size() != 1) return std::nullopt;
  const std::string_view type = typed ? tag.substr(2) : std::string_view();
  switch (tag[0]) {
    case 'S':
    case 'U':
      return SpanTag{Place::single, tag[0], type};
    case 'B':
      return SpanTag{Place::begin, tag[0], type};
    case 'I':
    case 'M':
      return SpanTag{Place::inside, tag[0], type};
    case 'E':
    case 'L':
      return SpanTag{Place::end, tag[0], type};
    default:
      return std::nullopt;
  }
}

bool forms_span_scheme(const StringList& tags) {
  // Bare letters could be anything, so they count only if spans both begin and carry on.
  bool typed = false, begins = false, carries_on = false;
  for (int32_t i = 0; i < tags.size(); ++i) {
    const std::optional<SpanTag> tag = parse_span_tag(tags[i]);
    if (!tag) return false;
    typed = typed || !tag->type.empty();
    begins = begins || tag->place == Place::begin;
    carries_on = carries_on || tag->place == Place::inside || tag->place == Place::end;
  }
  return typed || (begins && carries_on);
}

void find_spans(const Sentences& tags, int64_t sentence, std::vector<Span>& spans) {
  const auto tag_at = [&](int64_t position) {
    const std::string_view tag = tags.token(position);
    return parse_span_tag(tag).value_or(SpanTag{Place::single, 'S', tag});
  };
  spans.clear();
  find_spans(tags.tokens_of(sentence), tag_at, spans);
}

}  // namespace deepnlp::core
