#include "api/c/handles.h"
#include "base/error.h"

using namespace deepnlp::api;

namespace {

/// A list that stays where it is until `lists` is cleared. Even an empty one is not null.
template <class Item, class Given, class Convert>
const Item* keep_list(std::deque<std::vector<Item>>& lists, const Given& given, Convert convert) {
  std::vector<Item>& list = lists.emplace_back();
  list.reserve(given.size() + 1);
  for (const auto& item : given) {
    list.push_back(convert(item));
  }
  return list.data();
}

deepnlp_word publish_word(const deepnlp::Word& word) {
  if (!word.upos) return {to_c(word.text), word.start, word.end, {}, {}};
  return {to_c(word.text), word.start, word.end, to_c(*word.upos), to_c(*word.xpos)};
}

/// The pointers of the layers that were left out stay null.
deepnlp_annotated_sentence publish_sentence(const deepnlp::AnnotatedSentence& sentence,
                                            AnnotationLists& out) {
  const auto spans = [&](const std::vector<deepnlp::Span>& given) {
    return keep_list(out.spans, given, [](const deepnlp::Span& span) { return to_c(span); });
  };
  const auto proposition = [&](const deepnlp::Proposition& given) -> deepnlp_proposition {
    return {to_c(given.predicate), spans(given.arguments), given.arguments.size()};
  };
  deepnlp_annotated_sentence result = {};
  result.text = to_c(sentence.text);
  result.start = sentence.start;
  result.end = sentence.end;
  result.tokens = keep_list(out.words, sentence.tokens, publish_word);
  result.token_count = sentence.tokens.size();
  if (sentence.chunks) {
    result.chunks = spans(sentence.chunks);
    result.chunk_count = sentence.chunks.size();
  }
  if (sentence.names) {
    result.names = spans(sentence.names);
    result.name_count = sentence.names.size();
  }
  if (sentence.roles) {
    result.roles = keep_list(out.propositions, sentence.roles, proposition);
    result.role_count = sentence.roles.size();
  }
  if (sentence.tree) result.tree = to_c(out.trees.emplace_back(sentence.tree->to_string()));
  return result;
}

}  // namespace

deepnlp_status deepnlp_annotate(const deepnlp_model* model, deepnlp_text text, unsigned layers,
                                deepnlp_workspace* workspace,
                                const deepnlp_annotated_sentence** sentences, size_t* count) {
  return report_list(sentences, count, [&]() -> const auto& {
    deepnlp_workspace& own = *required(workspace, "the workspace");
    const auto has = [&](deepnlp_layer layer) { return (layers & layer) != 0; };
    const deepnlp::Layers wanted = {has(DEEPNLP_TAGS), has(DEEPNLP_CHUNKS), has(DEEPNLP_NAMES),
                                    has(DEEPNLP_ROLES), has(DEEPNLP_TREES)};
    const auto found = as<deepnlp::Annotator>(model).annotate(from_c(text), own.workspace, wanted);
    own.annotations = {};
    for (const deepnlp::AnnotatedSentence& sentence : found) {
      own.annotations.sentences.push_back(publish_sentence(sentence, own.annotations));
    }
    return own.annotations.sentences;
  });
}

deepnlp_status deepnlp_sentence_require(const deepnlp_annotated_sentence* sentence,
                                        unsigned layers) {
  return guarded([&] {
    const deepnlp_annotated_sentence& own = *required(sentence, "the sentence");
    const auto require = [&](deepnlp_layer layer, const char* name, const void* result) {
      if ((layers & layer) == 0 || result != nullptr) return;
      deepnlp::core::reject("the layer ", name, " was not computed; ask deepnlp_annotate for it");
    };
    require(DEEPNLP_TAGS, "tags", own.token_count > 0 ? own.tokens[0].upos.data : nullptr);
    require(DEEPNLP_CHUNKS, "chunks", own.chunks);
    require(DEEPNLP_NAMES, "names", own.names);
    require(DEEPNLP_ROLES, "roles", own.roles);
    require(DEEPNLP_TREES, "trees", own.tree.data);
  });
}
