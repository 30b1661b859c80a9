#include "api/c/handles.h"

struct deepnlp_multitask_data {
  deepnlp::MultiTaskTagger::Data data;
};

using namespace deepnlp::api;
using deepnlp::MultiTaskTagger;

deepnlp_status deepnlp_multitask_data_new(deepnlp_multitask_data** data) {
  return new_handle(data);
}

deepnlp_status deepnlp_multitask_data_add(deepnlp_multitask_data* data, const char* task,
                                          deepnlp_tokens tokens, const deepnlp_text* tags) {
  return guarded([&] {
    required(data, "the data")
        ->data.add(required(task, "the task"), TokenArray(tokens),
                   TextArray(tags, tokens.count, "the list of tags"));
  });
}

deepnlp_status deepnlp_multitask_data_add_unlabeled(deepnlp_multitask_data* data,
                                                    deepnlp_tokens tokens) {
  return guarded([&] { required(data, "the data")->data.add_unlabeled(TokenArray(tokens)); });
}

void deepnlp_multitask_data_free(deepnlp_multitask_data* data) {
  delete data;
}

deepnlp_status deepnlp_multitask_fit(const deepnlp_multitask_data* data,
                                     const deepnlp_options* options,
                                     const deepnlp_multitask_data* validation,
                                     const deepnlp_model* earlier, deepnlp_model** model) {
  return fit_converted<MultiTaskTagger>(&deepnlp_multitask_data::data, data, options, validation,
                                        earlier, model);
}

deepnlp_status deepnlp_multitask_score(const deepnlp_model* model,
                                       const deepnlp_multitask_data* data, int threads,
                                       double* score) {
  return score_converted<MultiTaskTagger>(&deepnlp_multitask_data::data, model, data, threads,
                                          score);
}

deepnlp_status deepnlp_multitask_predict(const deepnlp_model* model, deepnlp_tokens tokens,
                                         deepnlp_workspace* workspace, deepnlp_text* tags) {
  return guarded([&] {
    for (const auto own :
         as<MultiTaskTagger>(model).predict(TokenArray(tokens), scratch_of(workspace))) {
      copy_texts(own, tags);
      tags += own.size();
    }
  });
}
