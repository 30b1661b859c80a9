#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::TextClassifier;

struct deepnlp_text_data {
  TextClassifier::Data data;
};

deepnlp_status deepnlp_text_data_new(deepnlp_text_data** data) {
  return new_handle(data);
}

deepnlp_status deepnlp_text_data_add_text(deepnlp_text_data* data, deepnlp_text text,
                                          const deepnlp_weighted_label* labels, size_t count,
                                          double weight) {
  return guarded([&] {
    required(data, "the data")->data.add_text(from_c(text), target_from_c(labels, count), weight);
  });
}

deepnlp_status deepnlp_text_data_add_tokens(deepnlp_text_data* data, const deepnlp_text* words,
                                            size_t word_count, const deepnlp_weighted_label* labels,
                                            size_t count, double weight) {
  return guarded([&] {
    const TextArray tokens(words, word_count, "the list of words");
    required(data, "the data")->data.add_tokens(tokens, target_from_c(labels, count), weight);
  });
}

void deepnlp_text_data_free(deepnlp_text_data* data) {
  delete data;
}

deepnlp_status deepnlp_classifier_fit(const deepnlp_text_data* data, const deepnlp_options* options,
                                      const deepnlp_text_data* validation,
                                      const deepnlp_model* earlier, deepnlp_model** model) {
  return fit_converted<TextClassifier>(&deepnlp_text_data::data, data, options, validation, earlier,
                                       model);
}

deepnlp_status deepnlp_classifier_score(const deepnlp_model* model, const deepnlp_text_data* data,
                                        int threads, double* score) {
  return score_converted<TextClassifier>(&deepnlp_text_data::data, model, data, threads, score);
}

deepnlp_status deepnlp_classifier_predict_proba(const deepnlp_model* model, deepnlp_text text,
                                                deepnlp_workspace* workspace,
                                                const float** probabilities) {
  return guarded([&] {
    required(probabilities, "the result");
    *probabilities =
        as<TextClassifier>(model).predict_proba(from_c(text), scratch_of(workspace)).data();
  });
}

deepnlp_status deepnlp_classifier_predict_proba_tokens(const deepnlp_model* model,
                                                       const deepnlp_text* words, size_t count,
                                                       deepnlp_workspace* workspace,
                                                       const float** probabilities) {
  return guarded([&] {
    required(probabilities, "the result");
    const TextArray tokens(words, count, "the list of words");
    *probabilities =
        as<TextClassifier>(model).predict_proba_tokens(tokens, scratch_of(workspace)).data();
  });
}

deepnlp_status deepnlp_classifier_predict_top(const deepnlp_model* model, deepnlp_text text,
                                              size_t k, deepnlp_workspace* workspace,
                                              const deepnlp_scored_label** labels, size_t* count) {
  return report_list(labels, count, [&]() -> const auto& {
    deepnlp_workspace& own = *required(workspace, "the workspace");
    const auto found = as<TextClassifier>(model).predict_top(from_c(text), k, own.workspace);
    own.ranking.clear();
    for (const auto& [label, probability] : found) {
      own.ranking.push_back({to_c(label), probability});
    }
    return own.ranking;
  });
}

deepnlp_status deepnlp_classifier_explain(const deepnlp_model* model, deepnlp_text text,
                                          const deepnlp_text* label, deepnlp_workspace* workspace,
                                          const deepnlp_evidence** words, size_t* count) {
  return report_list(words, count, [&]() -> const auto& {
    deepnlp_workspace& own = *required(workspace, "the workspace");
    const auto wanted = label ? std::optional(from_c(*label)) : std::nullopt;
    const auto found = as<TextClassifier>(model).explain(from_c(text), own.workspace, wanted);
    own.evidence.clear();
    for (const auto& [word, weight, start, end] : found) {
      own.evidence.push_back({to_c(word), weight, start, end});
    }
    return own.evidence;
  });
}
