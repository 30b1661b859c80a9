#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::SenseEmbedding;
using deepnlp::WordEmbedding;

namespace {

deepnlp::WordUse use_from_c(deepnlp_word_use use) {
  return {from_c(use.before), from_c(use.word), from_c(use.after)};
}

}  // namespace

deepnlp_status deepnlp_corpus_new(const char* tokenizer, deepnlp_corpus** corpus) {
  return guarded([&] {
    required(corpus, "the result");
    *corpus = new deepnlp_corpus{tokenizer ? deepnlp::Corpus(tokenizer) : deepnlp::Corpus()};
  });
}

deepnlp_status deepnlp_corpus_add_text(deepnlp_corpus* corpus, deepnlp_text text) {
  return guarded([&] { required(corpus, "the corpus")->corpus.add_text(from_c(text)); });
}

deepnlp_status deepnlp_corpus_add_tokens(deepnlp_corpus* corpus, const deepnlp_text* words,
                                         size_t count) {
  return guarded([&] {
    const TextArray tokens(words, count, "the list of words");
    required(corpus, "the corpus")->corpus.add_tokens(tokens);
  });
}

void deepnlp_corpus_free(deepnlp_corpus* corpus) {
  delete corpus;
}

deepnlp_status deepnlp_vectors_fit(const deepnlp_corpus* corpus, const deepnlp_options* options,
                                   const deepnlp_corpus* validation, const deepnlp_model* earlier,
                                   deepnlp_model** model) {
  return fit_converted<WordEmbedding>(&deepnlp_corpus::corpus, corpus, options, validation, earlier,
                                      model);
}

deepnlp_status deepnlp_senses_fit(const deepnlp_corpus* corpus, const deepnlp_options* options,
                                  const deepnlp_corpus* validation, const deepnlp_model* earlier,
                                  deepnlp_model** model) {
  return fit_converted<SenseEmbedding>(&deepnlp_corpus::corpus, corpus, options, validation,
                                       earlier, model);
}

deepnlp_status deepnlp_vectors_score(const deepnlp_model* model, const deepnlp_corpus* corpus,
                                     int threads, double* score) {
  return score_converted<WordEmbedding>(&deepnlp_corpus::corpus, model, corpus, threads, score);
}

deepnlp_status deepnlp_options_set_vectors_from(deepnlp_options* options,
                                                const deepnlp_model* model) {
  return guarded(
      [&] { required(options, "the options")->options.set_vectors(as<WordEmbedding>(model)); });
}

deepnlp_status deepnlp_vectors_look_up(const deepnlp_model* model, deepnlp_text word,
                                       deepnlp_workspace* workspace, const float** vector,
                                       size_t* dim) {
  return report_list(vector, dim, [&] {
    return as<WordEmbedding>(model).look_up(from_c(word), scratch_of(workspace));
  });
}

deepnlp_status deepnlp_vectors_transform(const deepnlp_model* model, deepnlp_text text,
                                         deepnlp_workspace* workspace, const float** vector,
                                         size_t* dim) {
  return report_list(vector, dim, [&] {
    return as<WordEmbedding>(model).transform(from_c(text), scratch_of(workspace));
  });
}

deepnlp_status deepnlp_senses_probabilities(const deepnlp_model* model, deepnlp_word_use use,
                                            deepnlp_workspace* workspace,
                                            const float** probabilities, size_t* count) {
  return report_list(probabilities, count, [&] {
    return as<SenseEmbedding>(model).sense_probabilities(use_from_c(use), scratch_of(workspace));
  });
}

deepnlp_status deepnlp_senses_similarity(const deepnlp_model* model, deepnlp_word_use first,
                                         deepnlp_word_use second, deepnlp_workspace* workspace,
                                         float* similarity) {
  return guarded([&] {
    *required(similarity, "the result") = as<SenseEmbedding>(model).similarity(
        use_from_c(first), use_from_c(second), scratch_of(workspace));
  });
}
