// A tagger whose training spans cross the ends of sentences reads each text as one sequence. It
// does so in training too, or it would take every end that it saw for the middle of a span.
#pragma once

#include "models/tagging/tagger.h"
#include "text/documents.h"

namespace deepnlp::core {

inline constexpr const char* whole_texts_note = "whole_texts";

inline bool reads_whole_texts(const Model& tagger) {
  return tagger.notes().count(whole_texts_note) > 0;
}

/// The documents' tokens, or their tags, with a sequence for each text that has any.
inline Sentences join_by_text(const Sentences& items, const Documents& documents) {
  Sentences joined;
  for (int32_t document = 0; document < documents.size(); ++document) {
    const Range tokens = documents.tokens_of(document);
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      joined.add_token(items.token(t));
    }
    if (tokens.begin < tokens.end) joined.end_sentence();
  }
  return joined;
}

/// What a tagger reads of some documents. The result may be `scratch`.
inline const Sentences& sequences_for(const Model& tagger, const Documents& documents,
                                      Sentences& scratch) {
  if (!reads_whole_texts(tagger)) return documents.sentences();
  scratch = join_by_text(documents.sentences(), documents);
  scratch.extra_columns = documents.sentences().extra_columns;
  return scratch;
}

/// Whether a span that was found runs on into the sentence that starts at token `t`.
inline bool joins_sentences(const Tagger& tagger, const Tagging& found, int64_t t) {
  if (!reads_whole_texts(tagger)) return false;
  const Place place = tagger.tag_set().span_tag(found.states[t]).place;
  return place == Place::inside || place == Place::end;
}

}  // namespace deepnlp::core
