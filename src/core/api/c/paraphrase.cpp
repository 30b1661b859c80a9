#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::ParaphraseDetector;

namespace {

ParaphraseDetector::Data pairs_from_c(const deepnlp_sentence_pairs& pairs) {
  ParaphraseDetector::Data data;
  required(pairs.pairs, "the list of pairs", pairs.count);
  for (const auto& [first, second, label] : deepnlp::View(pairs.pairs, pairs.count)) {
    data.push_back({std::string(from_c(first)), std::string(from_c(second))});
    if (label.data) data.back().label = from_c(label);
  }
  return data;
}

}  // namespace

deepnlp_status deepnlp_paraphrase_fit(const deepnlp_sentence_pairs* data,
                                      const deepnlp_options* options,
                                      const deepnlp_sentence_pairs* validation,
                                      const deepnlp_model* earlier, deepnlp_model** model) {
  return fit_converted<ParaphraseDetector>(pairs_from_c, data, options, validation, earlier, model);
}

deepnlp_status deepnlp_paraphrase_score(const deepnlp_model* model,
                                        const deepnlp_sentence_pairs* data, int threads,
                                        double* score) {
  return score_converted<ParaphraseDetector>(pairs_from_c, model, data, threads, score);
}

deepnlp_status deepnlp_paraphrase_predict(const deepnlp_model* model, deepnlp_text first,
                                          deepnlp_text second, deepnlp_workspace* workspace,
                                          deepnlp_prediction* result) {
  return guarded([&] {
    *required(result, "the result") = to_c(as<ParaphraseDetector>(model).predict(
        from_c(first), from_c(second), scratch_of(workspace)));
  });
}
