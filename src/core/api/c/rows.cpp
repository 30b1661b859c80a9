#include <algorithm>

#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::AcousticModel;
using deepnlp::Encoder;
using deepnlp::MLPClassifier;

namespace {

MLPClassifier::Data labeled_rows_from_c(const deepnlp_mlp_data& data) {
  return {rows_from_c(data.rows), TextArray(data.labels, data.rows.count, "the list of labels")};
}

AcousticModel::Data speech_from_c(const deepnlp_speech& speech) {
  AcousticModel::Data data;
  required(speech.utterances, "the list of utterances", speech.count);
  for (size_t i = 0; i < speech.count; ++i) {
    const deepnlp_utterance& utterance = speech.utterances[i];
    const TextArray units(utterance.units, utterance.unit_count, "the list of units");
    data.emplace_back(rows_from_c(utterance.frames), units);
  }
  return data;
}

}  // namespace

deepnlp_status deepnlp_mlp_fit(const deepnlp_mlp_data* data, const deepnlp_options* options,
                               const deepnlp_mlp_data* validation, const deepnlp_model* earlier,
                               deepnlp_model** model) {
  return fit_converted<MLPClassifier>(labeled_rows_from_c, data, options, validation, earlier,
                                      model);
}

deepnlp_status deepnlp_mlp_score(const deepnlp_model* model, const deepnlp_mlp_data* data,
                                 int threads, double* score) {
  return score_converted<MLPClassifier>(labeled_rows_from_c, model, data, threads, score);
}

deepnlp_status deepnlp_mlp_predict(const deepnlp_model* model, deepnlp_rows rows,
                                   deepnlp_workspace* workspace, deepnlp_text* labels) {
  return guarded([&] {
    copy_texts(as<MLPClassifier>(model).predict(rows_from_c(rows), scratch_of(workspace)), labels);
  });
}

deepnlp_status deepnlp_mlp_predict_proba(const deepnlp_model* model, deepnlp_rows rows,
                                         deepnlp_workspace* workspace, float* probabilities) {
  return guarded([&] {
    const auto found =
        as<MLPClassifier>(model).predict_proba(rows_from_c(rows), scratch_of(workspace));
    std::copy(found.begin(), found.end(), required(probabilities, "the result", found.size()));
  });
}

deepnlp_status deepnlp_encoder_fit(const char* kind, deepnlp_rows rows,
                                   const deepnlp_options* options, const deepnlp_rows* validation,
                                   const deepnlp_model* earlier, deepnlp_model** model) {
  return new_model(model, [&] {
    const std::string name = required(kind, "the kind");
    if (earlier && earlier->kind != name) {
      throw deepnlp::Error(deepnlp::ErrorCode::invalid_input,
                           "the earlier model has the kind '" + earlier->kind + "'");
    }
    const deepnlp::Options chosen = options_from_c(options);
    const deepnlp::Rows x = rows_from_c(rows);
    const deepnlp::Rows other = rows_from_c(validation ? *validation : deepnlp_rows{});
    const deepnlp::Rows* held_out = validation ? &other : nullptr;
    return earlier ? as<Encoder>(earlier).partial_fit(x, chosen, held_out)
                   : Encoder::fit(name, x, chosen, held_out);
  });
}

deepnlp_status deepnlp_encoder_score(const deepnlp_model* model, deepnlp_rows rows, int threads,
                                     double* score) {
  return score_converted<Encoder>(rows_from_c, model, &rows, threads, score);
}

deepnlp_status deepnlp_encoder_transform(const deepnlp_model* model, deepnlp_rows rows,
                                         deepnlp_workspace* workspace, const float** codes,
                                         size_t* components) {
  return guarded([&] {
    required(codes, "the result");
    required(components, "the result's size");
    *codes = as<Encoder>(model).transform(rows_from_c(rows), scratch_of(workspace)).data();
    *components = as<Encoder>(model).components();
  });
}

deepnlp_status deepnlp_encoder_reconstruct(const deepnlp_model* model, deepnlp_rows rows,
                                           deepnlp_workspace* workspace, const float** values) {
  return guarded([&] {
    required(values, "the result");
    *values = as<Encoder>(model).reconstruct(rows_from_c(rows), scratch_of(workspace)).data();
  });
}

deepnlp_status deepnlp_acoustic_fit(const deepnlp_speech* data, const deepnlp_options* options,
                                    const deepnlp_speech* validation, const deepnlp_model* earlier,
                                    deepnlp_model** model) {
  return fit_converted<AcousticModel>(speech_from_c, data, options, validation, earlier, model);
}

deepnlp_status deepnlp_acoustic_score(const deepnlp_model* model, const deepnlp_speech* data,
                                      int threads, double* score) {
  return score_converted<AcousticModel>(speech_from_c, model, data, threads, score);
}

deepnlp_status deepnlp_acoustic_predict(const deepnlp_model* model, deepnlp_rows frames,
                                        deepnlp_workspace* workspace, const deepnlp_text** units,
                                        size_t* count) {
  return report_list(units, count, [&] {
    const auto heard = as<AcousticModel>(model).predict(rows_from_c(frames), scratch_of(workspace));
    return deepnlp::View(keep_texts(heard, *workspace), heard.size());
  });
}
