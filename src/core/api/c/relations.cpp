#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::RelationClassifier;

namespace {

deepnlp::Mentions mentions_from_c(const deepnlp_mentions& given) {
  return {std::string(from_c(given.text)),
          {given.first_start, given.first_end},
          {given.second_start, given.second_end}};
}

RelationClassifier::Data relations_from_c(const deepnlp_relations& relations) {
  RelationClassifier::Data data;
  const TextArray labels(relations.labels, relations.count, "the list of labels");
  required(relations.mentions, "the list of mentions", relations.count);
  for (size_t i = 0; i < relations.count; ++i) {
    data.push_back({mentions_from_c(relations.mentions[i]), std::string(labels[i])});
  }
  return data;
}

}  // namespace

deepnlp_status deepnlp_relations_fit(const deepnlp_relations* data, const deepnlp_options* options,
                                     const deepnlp_relations* validation,
                                     const deepnlp_model* earlier, deepnlp_model** model) {
  return fit_converted<RelationClassifier>(relations_from_c, data, options, validation, earlier,
                                           model);
}

deepnlp_status deepnlp_relations_score(const deepnlp_model* model, const deepnlp_relations* data,
                                       int threads, double* score) {
  return score_converted<RelationClassifier>(relations_from_c, model, data, threads, score);
}

deepnlp_status deepnlp_relations_predict(const deepnlp_model* model, deepnlp_mentions mentions,
                                         deepnlp_workspace* workspace, deepnlp_prediction* result) {
  return guarded([&] {
    *required(result, "the result") = to_c(
        as<RelationClassifier>(model).predict(mentions_from_c(mentions), scratch_of(workspace)));
  });
}
