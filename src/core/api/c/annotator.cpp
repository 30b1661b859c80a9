#include "api/c/handles.h"

using namespace deepnlp::api;

namespace {

/// A list that stays where it is until `lists` is cleared.
template <class Item, class Given, class Convert>
const Item* keep_list(std::deque<std::vector<Item>>& lists, const Given& given, Convert convert) {
  std::vector<Item>& list = lists.emplace_back();
  for (const auto& item : given) {
    list.push_back(convert(item));
  }
  return list.data();
}

deepnlp_annotated_sentence publish_sentence(const deepnlp::AnnotatedSentence& sentence,
                                            AnnotationLists& out) {
  const auto spans = [&](const std::vector<deepnlp::Span>& given) {
    return keep_list(out.spans, given, [](const deepnlp::Span& span) { return to_c(span); });
  };
  const auto word = [](const deepnlp::Word& given) -> deepnlp_word {
    return {to_c(given.text), given.start, given.end, to_c(given.upos), to_c(given.xpos)};
  };
  const auto proposition = [&](const deepnlp::Proposition& given) -> deepnlp_proposition {
    return {to_c(given.predicate), spans(given.arguments), given.arguments.size()};
  };
  return {to_c(sentence.text),
          sentence.start,
          sentence.end,
          keep_list(out.words, sentence.tokens, word),
          sentence.tokens.size(),
          spans(sentence.chunks),
          sentence.chunks.size(),
          spans(sentence.names),
          sentence.names.size(),
          keep_list(out.propositions, sentence.roles, proposition),
          sentence.roles.size(),
          to_c(out.trees.emplace_back(sentence.tree ? sentence.tree->to_string() : ""))};
}

}  // namespace

deepnlp_status deepnlp_annotate(const deepnlp_model* model, deepnlp_text text, unsigned layers,
                                deepnlp_workspace* workspace,
                                const deepnlp_annotated_sentence** sentences, size_t* count) {
  return guarded([&] {
    required(sentences, "the result");
    required(count, "the result's count");
    deepnlp_workspace& own = *required(workspace, "the workspace");
    const auto has = [&](deepnlp_layer layer) { return (layers & layer) != 0; };
    const deepnlp::Layers wanted = {has(DEEPNLP_TAGS), has(DEEPNLP_CHUNKS), has(DEEPNLP_NAMES),
                                    has(DEEPNLP_ROLES), has(DEEPNLP_TREES)};
    const auto found = as<deepnlp::Annotator>(model).annotate(from_c(text), own.workspace, wanted);
    own.annotations = {};
    for (const deepnlp::AnnotatedSentence& sentence : found) {
      own.annotations.sentences.push_back(publish_sentence(sentence, own.annotations));
    }
    *sentences = own.annotations.sentences.data();
    *count = found.size();
  });
}
