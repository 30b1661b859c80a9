#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::KnowledgeEmbedding;
using deepnlp::SemanticParser;

namespace {

KnowledgeEmbedding::Triple triple_from_c(const deepnlp_triple& triple) {
  return {from_c(triple.head), from_c(triple.relation), from_c(triple.tail)};
}

KnowledgeEmbedding::Data triples_from_c(const deepnlp_triples& given) {
  required(given.triples, "the list of triples", given.count);
  KnowledgeEmbedding::Data data;
  std::transform(given.triples, given.triples + given.count, std::back_inserter(data),
                 triple_from_c);
  return data;
}

template <class Scored>
void copy_scored_names(const std::vector<Scored>& found, deepnlp_scored_name* names,
                       size_t* count) {
  required(names, "the result", found.size());
  for (const auto& [name, score] : found) {
    *names++ = {to_c(name), score};
  }
  *count = found.size();
}

deepnlp_meaning meaning_to_c(const std::optional<deepnlp::Meaning>& found) {
  if (!found) return {};
  return {to_c(found->word), found->position, to_c(found->key), to_c(found->synset),
          found->probability};
}

}  // namespace

deepnlp_status deepnlp_kb_fit(const deepnlp_triples* data, const deepnlp_options* options,
                              const deepnlp_triples* validation, const deepnlp_model* earlier,
                              deepnlp_model** model) {
  return fit_converted<KnowledgeEmbedding>(triples_from_c, data, options, validation, earlier,
                                           model);
}

deepnlp_status deepnlp_kb_score(const deepnlp_model* model, const deepnlp_triples* data,
                                int threads, double* score) {
  return score_converted<KnowledgeEmbedding>(triples_from_c, model, data, threads, score);
}

deepnlp_status deepnlp_kb_energy(const deepnlp_model* model, deepnlp_triple triple, float* energy) {
  return guarded([&] {
    *required(energy, "the result") = as<KnowledgeEmbedding>(model).energy(triple_from_c(triple));
  });
}

deepnlp_status deepnlp_kb_complete(const deepnlp_model* model, deepnlp_triple query, int new_only,
                                   deepnlp_scored_name* names, size_t* count) {
  return guarded([&] {
    const size_t room = *required(count, "the count");
    const auto found = as<KnowledgeEmbedding>(model).complete(triple_from_c(query), room, new_only);
    copy_scored_names(found, names, count);
  });
}

deepnlp_status deepnlp_kb_nearest(const deepnlp_model* model, deepnlp_text entity,
                                  deepnlp_scored_name* names, size_t* count) {
  return guarded([&] {
    const size_t room = *required(count, "the count");
    copy_scored_names(as<KnowledgeEmbedding>(model).nearest(from_c(entity), room), names, count);
  });
}

deepnlp_status deepnlp_semantics_parse(const deepnlp_model* model, deepnlp_text text,
                                       deepnlp_workspace* workspace, const deepnlp_clause** clauses,
                                       size_t* count) {
  return report_list(clauses, count, [&]() -> const auto& {
    std::vector<deepnlp_clause>& kept = required(workspace, "the workspace")->clauses;
    kept.clear();
    for (const auto& [subject, verb, object] : as<SemanticParser>(model).parse(from_c(text))) {
      kept.push_back({meaning_to_c(subject), meaning_to_c(verb), meaning_to_c(object)});
    }
    return kept;
  });
}

deepnlp_status deepnlp_semantics_score(const deepnlp_model* model, const deepnlp_tokens* sentences,
                                       const deepnlp_text* const* keys, size_t count, int threads,
                                       double* score) {
  return guarded([&] {
    required(sentences, "the list of sentences", count);
    required(keys, "the list of keys", count);
    std::vector<TokenArray> tokens;
    std::vector<TextArray> senses;
    for (size_t index = 0; index < count; ++index) {
      tokens.emplace_back(sentences[index]);
      senses.emplace_back(keys[index], sentences[index].count, "a sentence's keys");
    }
    *required(score, "the result") = as<SemanticParser>(model).score(tokens, senses, threads);
  });
}

deepnlp_status deepnlp_semantics_answer(const deepnlp_model* model, deepnlp_triple question,
                                        deepnlp_scored_name* names, size_t* count) {
  return guarded([&] {
    const auto found =
        as<SemanticParser>(model).answer(from_c(question.head), from_c(question.relation),
                                         from_c(question.tail), *required(count, "the count"));
    copy_scored_names(found, names, count);
  });
}
