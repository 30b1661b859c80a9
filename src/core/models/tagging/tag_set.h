#pragma once

#include "models/tagging/spans.h"
#include "store/archive.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// The user's tags, and the states that the network scores. Plain tags are their own states. Span
/// tags of any scheme become O and then S, B, I and E for each type, and are written back in the
/// scheme that they came in. Learning more tags never renumbers a state.
class TagSet {
 public:
  TagSet() = default;

  /// For IOB2 tags of many types: it has only B and I for each, which quarters a CRF's work.
  static TagSet compact();

  TagSet(const Archive& file, const std::string& name);
  void write(ArchiveWriter& file, const std::string& name) const;

  void learn(const Sentences& tags);

  /// The tags seen in training.
  const Vocabulary& tags() const { return tags_; }
  bool marks_spans() const { return marks_spans_; }

  /// "IOB2", "BILOU" and so on, or "" for plain tags.
  const char* scheme() const { return scheme_; }

  int32_t state_count() const { return names_.size(); }
  std::vector<int32_t> encode(const Sentences& tags) const;

  /// Stands for the state before and after a sentence.
  static constexpr int32_t boundary = -1;

  /// Every tag that can be written, and which of them stands for `state` after `previous`.
  const StringList& names() const { return names_; }
  int32_t name_of(int32_t state, int32_t previous) const;

  SpanTag span_tag(int32_t state) const;
  bool allows(int32_t from, int32_t to) const;

  /// 0 or `forbidden_transition`, laid out as the transitions of `Crf`.
  std::vector<float> transition_mask() const;

 private:
  int32_t states_per_type() const { return is_compact_ ? 2 : 4; }
  int32_t state_of(int32_t type, Place place) const;
  int32_t type_of(int32_t state) const { return state > 0 ? (state - 1) / states_per_type() : -1; }
  Place place_of(int32_t state) const;

  std::string_view choose_scheme();
  void name_states();

  Vocabulary tags_;
  bool marks_spans_ = false;
  bool begins_freely_ = false;  ///< Whether B has been seen other than between spans of one type.
  bool is_compact_ = false;

  // These follow from the above.
  const char* scheme_ = "";
  bool marks_only_joins_ = false;  ///< IOB1
  bool separates_spans_ = true;    ///< IO cannot write two spans of one type side by side.
  bool has_outside_ = true;
  Vocabulary types_;
  StringList names_;
};

}  // namespace deepnlp::core
