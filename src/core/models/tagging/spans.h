// Reading spans from tags, by the rules of the CoNLL shared tasks' conlleval script.
#pragma once

#include <optional>
#include <vector>

#include "text/sentences.h"

namespace deepnlp::core {

/// Where a token stands in its span. The first four are also the order of a type's states.
enum class Place { single, begin, inside, end, outside };

struct SpanTag {
  Place place;
  char letter;
  std::string_view type;
};

/// Reads "O", "B-LOC", "U-PER" and the like, or a bare "B". Other tags are no span tags.
std::optional<SpanTag> parse_span_tag(std::string_view tag);

/// Whether these distinct tags, taken together, mark spans.
bool forms_span_scheme(const StringList& tags);

/// Among distinct tags that mark spans but for a few, such as "0" for "O", the rarest of those few.
/// `counts` says how often each tag occurs.
std::optional<int32_t> find_stray_tag(const StringList& tags, const std::vector<int64_t>& counts);

/// What is wrong with a stray tag, and the remedy.
std::string describe_stray_tag(std::string_view tag);

struct Span {
  int64_t begin, end;  ///< In tokens.
  std::string_view type;
};

/// Appends the spans of the tags in `range`, which `tag_at(position)` gives as `SpanTag`s.
template <class TagAt>
void find_spans(Range range, TagAt tag_at, std::vector<Span>& spans) {
  bool open = false;
  for (int64_t position = range.begin; position < range.end; ++position) {
    const SpanTag tag = tag_at(position);
    const bool carries_on = tag.place == Place::inside || tag.place == Place::end;
    if (open && carries_on && tag.type == spans.back().type) {
      spans.back().end = position + 1;
    } else if (tag.place != Place::outside) {
      spans.push_back({position, position + 1, tag.type});
    }
    open = tag.place == Place::begin || tag.place == Place::inside;
  }
}

/// Replaces `spans` with those of one sentence. A tag that is no span tag is a span of its own.
void find_spans(const Sentences& tags, int64_t sentence, std::vector<Span>& spans);

}  // namespace deepnlp::core
