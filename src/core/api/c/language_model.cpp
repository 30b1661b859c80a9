#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::LanguageModel;
using deepnlp::NgramModel;

struct deepnlp_scorer {
  deepnlp::WordScorer scorer;
};

deepnlp_status deepnlp_lm_fit(const deepnlp_corpus* corpus, const deepnlp_options* options,
                              const deepnlp_corpus* validation, const deepnlp_model* earlier,
                              deepnlp_model** model) {
  return fit_converted<LanguageModel>(&deepnlp_corpus::corpus, corpus, options, validation, earlier,
                                      model);
}

deepnlp_status deepnlp_lm_score(const deepnlp_model* model, const deepnlp_corpus* corpus,
                                int threads, double* score) {
  return score_converted<LanguageModel>(&deepnlp_corpus::corpus, model, corpus, threads, score);
}

deepnlp_status deepnlp_ngram_fit(const deepnlp_corpus* corpus, const deepnlp_options* options,
                                 deepnlp_model** model) {
  return new_model(model, [&] {
    return NgramModel::fit(required(corpus, "the corpus")->corpus, options_from_c(options));
  });
}

deepnlp_status deepnlp_ngram_read_arpa(const char* path, deepnlp_model** model) {
  return new_model(model, [&] { return NgramModel::read_arpa(required(path, "the path")); });
}

deepnlp_status deepnlp_ngram_write_arpa(const deepnlp_model* model, const char* path) {
  return guarded([&] { as<NgramModel>(model).write_arpa(required(path, "the path")); });
}

deepnlp_status deepnlp_interpolated_fit(const deepnlp_model* const* parts, size_t count,
                                        const deepnlp_corpus* held_out, deepnlp_model** model) {
  return new_model(model, [&] {
    required(parts, "the list of models", count);
    std::vector<LanguageModel> models;
    for (size_t part = 0; part < count; ++part) {
      models.push_back(as<LanguageModel>(parts[part]));
    }
    return deepnlp::InterpolatedModel::fit(models, required(held_out, "the corpus")->corpus);
  });
}

deepnlp_status deepnlp_lm_log_probabilities(const deepnlp_model* model, deepnlp_text text,
                                            deepnlp_workspace* workspace, const float** scores,
                                            size_t* count) {
  return report_list(scores, count, [&] {
    return as<LanguageModel>(model).log_probabilities(from_c(text), scratch_of(workspace));
  });
}

deepnlp_status deepnlp_lm_sample(const deepnlp_model* model, deepnlp_text start, uint64_t seed,
                                 double temperature, int32_t most_words,
                                 deepnlp_workspace* workspace, const int32_t** words,
                                 size_t* count) {
  return report_list(words, count, [&] {
    return as<LanguageModel>(model).sample(from_c(start), seed, scratch_of(workspace), temperature,
                                           most_words);
  });
}

deepnlp_status deepnlp_scorer_new(const deepnlp_model* model, deepnlp_scorer** scorer,
                                  size_t* state_size) {
  return guarded([&] {
    required(scorer, "the result");
    required(state_size, "the state's size");
    *scorer = new deepnlp_scorer{deepnlp::WordScorer(as<LanguageModel>(model))};
    *state_size = (*scorer)->scorer.state_size();
  });
}

void deepnlp_scorer_free(deepnlp_scorer* scorer) {
  delete scorer;
}

deepnlp_status deepnlp_scorer_word(const deepnlp_scorer* scorer, deepnlp_text word, int32_t* id) {
  return guarded([&] {
    *required(id, "the result") = required(scorer, "the scorer")->scorer.find(from_c(word));
  });
}

deepnlp_status deepnlp_scorer_begin(deepnlp_scorer* scorer, void* state) {
  return guarded(
      [&] { required(scorer, "the scorer")->scorer.begin(required(state, "the state")); });
}

deepnlp_status deepnlp_scorer_advance(deepnlp_scorer* scorer, const void* state, int32_t word,
                                      void* next, float* log_probability) {
  return guarded([&] {
    required(log_probability, "the result");
    *log_probability =
        required(scorer, "the scorer")
            ->scorer.advance(required(state, "the state"), word, required(next, "the next state"));
  });
}

deepnlp_status deepnlp_scorer_probabilities(deepnlp_scorer* scorer, const void* state,
                                            const float** probabilities) {
  return guarded([&] {
    *required(probabilities, "the result") =
        required(scorer, "the scorer")->scorer.probabilities(required(state, "the state")).data();
  });
}
