#include "models/tagging/spans.h"

#include "base/error.h"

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

std::optional<int32_t> find_stray_tag(const StringList& tags, const std::vector<int64_t>& counts) {
  StringList span_tags;
  std::optional<int32_t> rarest;
  int64_t tokens = 0, stray_tokens = 0;
  int32_t typed = 0;
  bool has_outside = false, has_inside = false, misspells_outside = false;
  for (int32_t i = 0; i < tags.size(); ++i) {
    tokens += counts[i];
    misspells_outside = misspells_outside || tags[i] == "0" || tags[i] == "o";
    if (const std::optional<SpanTag> tag = parse_span_tag(tags[i])) {
      span_tags.push_back(tags[i]);
      typed += !tag->type.empty();
      has_outside = has_outside || tag->place == Place::outside;
      has_inside = has_inside || tag->place == Place::inside || tag->place == Place::end;
    } else {
      stray_tokens += counts[i];
      if (!rarest || counts[i] < counts[*rarest]) rarest = i;
    }
  }
  // Plain tags may have a "B-X" among them, but then the others are many, and tag many tokens.
  const bool looks_like_scheme = misspells_outside || (has_outside && has_inside);
  const bool are_few = looks_like_scheme && tags.size() - span_tags.size() <= typed;
  const bool are_rare = 10 * stray_tokens < tokens;
  return forms_span_scheme(span_tags) && (are_few || are_rare) ? rarest : std::nullopt;
}

std::string describe_stray_tag(std::string_view tag) {
  return join("the other tags mark spans, but '", tag, "' is not such a tag; ",
              "correct it to the letter O, or to a tag such as B-LOC");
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
