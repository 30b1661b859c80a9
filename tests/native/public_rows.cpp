// The feature learners and the acoustic model, through the public C++ and C headers alone.
#include "deepnlp/deepnlp.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

const float bits[] = {1, 1, 0, 0, 0, 0, 1, 1};
const Rows two_rows = {bits, 2, 4};
const float rise[] = {1, 2, 3, 4, 5, 6}, fall[] = {-1, -2, -3, -4, -5, -6};
const float both[] = {1, 2, 3, 4, 5, 6, -1, -2, -3, -4, -5, -6};

TEST(single_layers_reconstruct_their_data_also_after_loading) {
  for (const std::string_view kind : {"rbm", "autoencoder", "sparse-coder"}) {
    Options options;
    options.set("n_components", 8).set("epochs", 1000).set("learning_rate", 0.05);
    if (kind == "sparse-coder") options.set("sparsity", 0.2);
    const std::string bytes = Encoder::fit(kind, two_rows, options).to_bytes();
    const auto model = load_bytes<Encoder>(bytes.data(), bytes.size());
    Workspace workspace;
    CHECK(model.components() == 8 && model.transform(two_rows, workspace).size() == 16, kind);
    const View<const float> rebuilt = model.reconstruct(two_rows, workspace);
    for (size_t i = 0; i < 8; ++i) {
      CHECK_NEAR(rebuilt[i], bits[i], 0.4);
    }
    CHECK(model.partial_fit(two_rows, Options().set("epochs", 1)).history().size() == 1001, kind);
    check_rejects("mlp", [&] { MLPClassifier{model}; });
  }
  check_rejects("no model of rows", [] { Encoder::fit("tagger", two_rows); });
  check_rejects("only from labels", [] { Encoder::fit("mlp", two_rows); });
}

TEST(a_model_moves_between_devices) {
  if (!has_cuda) return;
  const Encoder on_gpu =
      Encoder::fit("rbm", two_rows, Options().set("device", "cuda").set("epochs", 2));
  Workspace first, second;
  const Encoder on_cpu(on_gpu.to_device("cpu"));
  CHECK_NEAR(on_cpu.transform(two_rows, first)[5], on_gpu.transform(two_rows, second)[5], 1e-5);
  check_rejects("CUDA_VISIBLE_DEVICES", [&] { on_cpu.to_device("cuda:1"); });

  const std::string bytes = on_gpu.to_bytes();
  deepnlp_model *loaded = nullptr, *moved = nullptr;
  CHECK(deepnlp_load_bytes(bytes.data(), bytes.size(), &loaded) == DEEPNLP_OK, "");
  CHECK(deepnlp_to_device(loaded, "cuda", &moved) == DEEPNLP_OK, deepnlp_last_error());
  CHECK(deepnlp_to_device(loaded, "tpu", &moved) == DEEPNLP_INVALID_INPUT, "");
  deepnlp_model_free(loaded);
  deepnlp_model_free(moved);
}

TEST(stacks_are_pretrained_and_then_given_labels) {
  for (const char* kind : {"dbn", "stacked-autoencoder"}) {
    const Encoder stack = Encoder::fit(kind, two_rows, Options().set("hidden", {32, 16}));
    Workspace workspace;
    check_rejects("no labels", [&] { MLPClassifier(stack).predict(two_rows, workspace); });
    const MLPClassifier model = MLPClassifier(stack).partial_fit({two_rows, {"left", "right"}});
    CHECK(model.kind() == kind && model.predict(two_rows, workspace)[1] == "right", kind);
    CHECK(Encoder(model).transform(two_rows, workspace).size() == 32, kind);
    check_rejects("no reconstruction", [&] { stack.reconstruct(two_rows, workspace); });
  }
}

TEST(an_acoustic_model_hears_joined_words_and_keeps_its_penalty) {
  const AcousticModel::Data data = {{{rise, 6, 1}, {"rise"}}, {{fall, 6, 1}, {"fall"}}};
  Options options;
  options.set("hidden", 32).set("window", 1).set("states", 2).set("learning_rate", 0.05);
  Workspace workspace;
  for (const int penalty : {3, 1000}) {
    const std::string bytes =
        AcousticModel::fit(data, options.set("insertion_penalty", penalty)).to_bytes();
    const auto model = load_bytes<AcousticModel>(bytes.data(), bytes.size());
    const View<const std::string_view> heard = model.predict({both, 12, 1}, workspace);
    CHECK(heard.size() == (penalty == 3 ? 2 : 1), heard.size());
    CHECK(penalty > 3 || (heard[0] == "rise" && heard[1] == "fall"), heard[0]);
    check_rejects("does not encode", [&] { Encoder{model}; });
  }
}

TEST(c_encodes_rows_and_recognizes_speech) {
  const auto succeeds = [](deepnlp_status status) {
    CHECK(status == DEEPNLP_OK, deepnlp_last_error());
  };
  deepnlp_model *encoder = nullptr, *recognizer = nullptr, *none = nullptr;
  deepnlp_workspace* workspace = nullptr;
  succeeds(deepnlp_workspace_new(&workspace));

  const deepnlp_rows rows = {bits, 2, 4, nullptr, nullptr};
  const float* values = nullptr;
  size_t size = 0;
  succeeds(deepnlp_encoder_fit("autoencoder", rows, nullptr, &rows, nullptr, &encoder));
  succeeds(deepnlp_encoder_transform(encoder, rows, workspace, &values, &size));
  CHECK(size == 256, size);
  succeeds(deepnlp_encoder_reconstruct(encoder, rows, workspace, &values));
  CHECK(values[0] > 0.5 && values[2] < 0.5, values[0]);
  CHECK(deepnlp_encoder_fit("rbm", rows, nullptr, nullptr, encoder, &none) == DEEPNLP_INVALID_INPUT,
        "another kind");

  const deepnlp_text words[] = {{"rise", 4}, {"fall", 4}};
  const deepnlp_utterance said[] = {{{rise, 6, 1, nullptr, nullptr}, &words[0], 1},
                                    {{fall, 6, 1, nullptr, nullptr}, &words[1], 1}};
  const deepnlp_speech speech = {said, 2};
  const deepnlp_text* heard = nullptr;
  succeeds(deepnlp_acoustic_fit(&speech, nullptr, nullptr, nullptr, &recognizer));
  succeeds(deepnlp_acoustic_predict(recognizer, said[1].frames, workspace, &heard, &size));
  CHECK(size == 1 && std::string_view(heard->data, heard->size) == "fall", size);
  CHECK(deepnlp_encoder_transform(recognizer, rows, workspace, &values, &size) ==
            DEEPNLP_INVALID_INPUT,
        "not an encoder");
  const deepnlp_rows too_narrow = {bits, 2, 3, nullptr, nullptr};
  const deepnlp_status status =
      deepnlp_encoder_transform(encoder, too_narrow, workspace, &values, &size);
  CHECK(status == DEEPNLP_INVALID_INPUT && size == 1, "a failed call wrote the size ", size);

  deepnlp_model_free(encoder);
  deepnlp_model_free(recognizer);
  deepnlp_workspace_free(workspace);
}

}  // namespace
}  // namespace deepnlp::testing
