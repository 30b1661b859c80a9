#include "models/tagging/tag_set.h"

#include "kernels/operations.h"

namespace deepnlp::core {
namespace {

/// Transitions take the square of this in memory, and in time for every token.
constexpr int32_t most_states = 4096;

void reject_stray(const Sentences& tags, std::string_view stray) {
  for (int32_t sentence = 0; sentence < tags.size(); ++sentence) {
    const Range tokens = tags.tokens_of(sentence);
    for (int64_t token = tokens.begin; token < tokens.end; ++token) {
      if (tags.token(token) != stray) continue;
      reject("sentence ", sentence, ", token ", token - tokens.begin, ": ",
             describe_stray_tag(stray));
    }
  }
}

}  // namespace

TagSet TagSet::compact() {
  TagSet tags;
  tags.is_compact_ = true;
  return tags;
}

int32_t TagSet::state_of(int32_t type, Place place) const {
  if (is_compact_) return 1 + 2 * type + (place == Place::inside || place == Place::end);
  return 1 + 4 * type + static_cast<int32_t>(place);
}

Place TagSet::place_of(int32_t state) const {
  if (state <= 0) return Place::outside;
  if (is_compact_) return state % 2 == 1 ? Place::begin : Place::inside;
  return static_cast<Place>((state - 1) % 4);
}

TagSet::TagSet(const Archive& file, const std::string& name) : tags_(file, name) {
  const auto flags = file.share<int32_t>(name + ".flags", {3});
  marks_spans_ = flags.get()[0] != 0;
  begins_freely_ = flags.get()[1] != 0;
  is_compact_ = flags.get()[2] != 0;
  name_states();
}

void TagSet::write(ArchiveWriter& file, const std::string& name) const {
  tags_.write(file, name);
  file.add<int32_t>(name + ".flags",
                    std::vector<int32_t>{marks_spans_, begins_freely_, is_compact_});
}

void TagSet::learn(const Sentences& tags) {
  // O is state 0 either way, so a model that knows no other tag can still turn to spans.
  const bool undecided = tags_.size() == 0 || (tags_.size() == 1 && tags_[0] == "O");
  std::vector<int64_t> counts(tags_.size());
  for (int32_t i = 0; i < tags.token_count(); ++i) {
    const int32_t id = tags_.add(tags.token(i));
    counts.resize(tags_.size());
    ++counts[id];
  }
  if (undecided || marks_spans_) {
    if (const auto stray = find_stray_tag(tags_.keys(), counts)) reject_stray(tags, tags_[*stray]);
  }
  if (undecided) marks_spans_ = forms_span_scheme(tags_.keys());

  std::vector<Span> spans;
  for (int32_t sentence = 0; marks_spans_ && sentence < tags.size(); ++sentence) {
    find_spans(tags, sentence, spans);
    for (size_t i = 0; i < spans.size(); ++i) {
      const bool joins =
          i > 0 && spans[i - 1].end == spans[i].begin && spans[i - 1].type == spans[i].type;
      if (!joins && tags.token(spans[i].begin).substr(0, 1) == "B") begins_freely_ = true;
    }
  }
  name_states();
}

/// Returns the scheme's letters for a span's single, first, inner and last tokens.
std::string_view TagSet::choose_scheme() {
  std::string seen;
  for (int32_t id = 0; id < tags_.size(); ++id) {
    const std::optional<SpanTag> tag = parse_span_tag(tags_[id]);
    if (!tag) reject("the model's tags mark spans, but '", tags_[id], "' is not such a tag");
    if (tag->place != Place::outside) types_.add(tag->type);
    seen += tag->letter;
  }
  const auto has_any = [&](const char* letters) {
    return seen.find_first_of(letters) != seen.npos;
  };
  const auto choose = [&](const char* scheme, std::string_view letters) {
    scheme_ = scheme;
    return letters;
  };
  has_outside_ = has_any("O");
  if (has_any("UL")) return choose("BILOU", "UBIL");
  if (has_any("M")) return choose("BMES", "SBME");
  if (has_any("E") && !has_any("BS")) return choose("IOE2", "EIIE");
  if (has_any("ES")) return choose("IOBES", "SBIE");
  if (!has_any("B")) return choose("IO", "IIII");
  return choose(begins_freely_ ? "IOB2" : "IOB1", "BBII");
}

void TagSet::name_states() {
  names_ = tags_.keys();
  if (marks_spans_) {
    const std::string_view letters = choose_scheme();
    marks_only_joins_ = scheme_ == std::string_view("IOB1");
    separates_spans_ = scheme_ != std::string_view("IO");
    names_.clear();
    names_.push_back("O");
    for (int32_t type = 0; type < types_.size(); ++type) {
      for (const char letter : is_compact_ ? "BI" : letters) {
        names_.push_back(join(letter, types_[type].empty() ? "" : "-", types_[type]));
      }
    }
  }
  if (state_count() > most_states) {
    reject("there are ", tags_.size(), " different tags; a tagger takes up to ", most_states,
           ", or ", (most_states - 1) / states_per_type(),
           " types of span. Is the tag column the right one?");
  }
}

std::vector<int32_t> TagSet::encode(const Sentences& tags) const {
  std::vector<int32_t> states(tags.token_count());
  if (!marks_spans_) {
    for (int32_t i = 0; i < tags.token_count(); ++i) {
      states[i] = tags_.find(tags.token(i));
    }
    return states;
  }
  std::vector<Span> spans;
  for (int32_t sentence = 0; sentence < tags.size(); ++sentence) {
    find_spans(tags, sentence, spans);
    for (const Span& span : spans) {
      const int32_t type = types_.find(span.type);
      std::fill(states.begin() + span.begin, states.begin() + span.end,
                state_of(type, Place::inside));
      states[span.end - 1] = state_of(type, Place::end);
      states[span.begin] =
          state_of(type, span.end - span.begin == 1 ? Place::single : Place::begin);
    }
  }
  return states;
}

int32_t TagSet::name_of(int32_t state, int32_t previous) const {
  const bool plain_start = marks_only_joins_ && state > 0 && type_of(previous) != type_of(state);
  return plain_start ? state_of(type_of(state), Place::inside) : state;
}

SpanTag TagSet::span_tag(int32_t state) const {
  return {place_of(state), names_[state][0],
          state > 0 ? types_[type_of(state)] : std::string_view()};
}

bool TagSet::allows(int32_t from, int32_t to) const {
  if (!marks_spans_) return true;
  if (!has_outside_ && (from == 0 || to == 0)) return false;
  const bool open = place_of(from) == Place::begin || place_of(from) == Place::inside;
  const bool carries_on = place_of(to) == Place::inside || place_of(to) == Place::end;
  const bool same_type = to > 0 && type_of(from) == type_of(to);
  if (is_compact_) return !carries_on || same_type;
  if (open || carries_on) return open && carries_on && same_type;
  return separates_spans_ || !same_type;
}

std::vector<float> TagSet::transition_mask() const {
  std::vector<float> mask;
  for (int32_t from = boundary; from < state_count(); ++from) {
    for (int32_t to = boundary; to < state_count(); ++to) {
      mask.push_back(allows(from, to) ? 0 : forbidden_transition);
    }
  }
  return mask;
}

}  // namespace deepnlp::core
