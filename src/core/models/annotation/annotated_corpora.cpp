#include "models/annotation/annotated_corpora.h"

#include <unordered_set>

#include "models/tagging/corpora.h"
#include "models/tagging/scores.h"

namespace deepnlp::core {
namespace {

void require_few(int32_t labels, const char* name) {
  constexpr int32_t most_labels = 1 << 16;
  if (labels > most_labels) reject("there are ", labels, " ", name, "; the most is ", most_labels);
}

}  // namespace

AnnotatedCorpora::AnnotatedCorpora(const AnnotatorData& data, JointAnnotator::LabelSets& known) {
  add_treebank(data.treebank, known);
  for (const SpanLayer layer : {chunk_layer, name_layer}) {
    add_spans(layer, data.spans[layer].sentences, known.spans[layer]);
  }
  if (text.token_count() == 0) reject("there are no examples to train on");
}

const WrittenText* AnnotatedCorpora::written_text(const AnnotatorData& data) {
  const Conllu& treebank = data.treebank;
  if (treebank.written.shows_segmentation(treebank.words.size())) return &treebank.written;
  for (const TaggerData& corpus : data.spans) {
    if (corpus.shows_segmentation()) return &corpus.written;
  }
  return nullptr;
}

void AnnotatedCorpora::add_text(const Sentences& sentences) {
  for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
    text.add_sentence(sentences, sentences.tokens_of(sentence));
  }
  for (std::vector<int32_t>* labels : {&upos, &xpos, &bundles, &lemma_types, &heads, &relations,
                                       &span_states[chunk_layer], &span_states[name_layer]}) {
    labels->resize(text.token_count(), no_label);
  }
}

void AnnotatedCorpora::add_treebank(const Conllu& treebank, JointAnnotator::LabelSets& known) {
  add_text(treebank.words);
  std::unordered_set<std::string_view> seen;
  for (int32_t sentence = 0; sentence < text.size(); ++sentence) {
    Interruption::poll();
    const Range words = text.tokens_of(sentence);
    const bool is_repeat = !seen.insert(treebank.written.text(sentence)).second;
    for (auto t = static_cast<int32_t>(words.begin); t < words.end; ++t) {
      const std::string_view tag = treebank.upos[t], lemma = treebank.lemmas[t];
      if (!tag.empty()) upos[t] = known.upos.add(tag);
      if (!treebank.xpos[t].empty()) xpos[t] = known.xpos.add(treebank.xpos[t]);
      if (treebank.has_features(sentence))
        bundles[t] = known.features.learn(tag, treebank.features[t]);
      if (!lemma.empty()) lemma_types[t] = lemmas.add(text.token(t), tag, lemma, is_repeat);
    }
    size_t piece = pieces.size();
    for (JointAnnotator::add_pieces(words, pieces); piece < pieces.size(); ++piece) {
      add_arcs(treebank, words, pieces[piece], known.relations);
    }
  }
  require_few(known.upos.size(), "UPOS tags");
  require_few(known.xpos.size(), "XPOS tags");
  require_few(known.features.pair_count(), "pairs of a feature and its value");
  require_few(known.relations.names().size(), "relations");
  known.lemmas.learn(lemmas);
}

/// An arc that leaves its piece is not learned.
void AnnotatedCorpora::add_arcs(const Conllu& treebank, Range sentence, Range piece,
                                RelationSet& known) {
  for (auto t = static_cast<int32_t>(piece.begin); t < piece.end; ++t) {
    const int32_t given = treebank.heads[t];
    const int64_t head = given == 0 ? t : sentence.begin + given - 1;
    if (given == Conllu::blank_head || head < piece.begin || head >= piece.end) continue;
    heads[t] = static_cast<int32_t>(head - piece.begin);
    relations[t] = known.learn(treebank.relations[t], given == 0);
  }
}

void AnnotatedCorpora::add_spans(SpanLayer layer, const TaggedSentences& data, TagSet& known) try {
  require_aligned(data.tokens, "tokens", data.tags, "tags");
  if (data.tokens.token_count() == 0) return;
  if (data.tokens.extra_columns > 0) reject("a token has feature columns, which raw text lacks");
  known.learn(data.tags);
  if (!known.marks_spans()) reject("the tags must mark spans, as B-LOC and I-LOC do");

  first_span_words_[layer] = text.token_count();
  const int32_t first_sentence = text.size();
  add_text(data.tokens);
  const std::vector<int32_t> own = known.encode(data.tags);
  std::vector<int32_t>& states = span_states[layer];
  std::copy(own.begin(), own.end(), states.begin() + first_span_words_[layer]);
  for (int32_t sentence = first_sentence; sentence < text.size(); ++sentence) {
    const Range words = text.tokens_of(sentence);
    for (int64_t begin = words.begin, end = 0; begin < words.end; begin = end) {
      end = std::min(words.end, begin + JointAnnotator::longest_piece);
      while (end < words.end && !known.allows(states[end - 1], TagSet::boundary)) {
        ++end;
      }
      pieces.push_back({begin, end});
    }
  }
} catch (const Error& error) {
  fail(error.code(), span_layer_names[layer], ": ", error.what());
}

void AnnotatedCorpora::add_old_spans(const AnnotatorData& data, const JointAnnotator& earlier,
                                     int threads) {
  for (const SpanLayer layer : {chunk_layer, name_layer}) {
    const Sentences& tokens = data.spans[layer].sentences.tokens;
    const auto states =
        View<int32_t>(span_states[layer]).slice(first_span_words_[layer], tokens.token_count());
    keep_old_spans(earlier.labels().spans[layer], tokens, states, [&] {
      return earlier.annotate(tokens, only(layer), threads).spans[layer].found;
    });
  }
}

}  // namespace deepnlp::core
