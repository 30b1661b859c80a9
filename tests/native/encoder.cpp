// The encoder's prediction, which uses the window cache, against the plain computation of training.
#include <map>

#include "harness.h"
#include "models/encoder/training_text.h"
#include "models/encoder/windows.h"

namespace deepnlp::testing {
namespace {

using namespace core;

constexpr int32_t position_rows = 7;

/// Sentences of these lengths, in which half of the tokens are common words and the others are new.
Sentences text_of(const std::vector<int32_t>& lengths) {
  Sentences text;
  for (const int32_t length : lengths) {
    for (int32_t i = 0; i < length; ++i) {
      const uint32_t t = text.token_count();
      text.add_token(t % 2 ? join("Rare", t) : join("word", RandomKey{1}.below(30, t)));
    }
    text.end_sentence();
  }
  return text;
}

/// Two layers over a window, and a BiLSTM over the first.
struct TestEncoder {
  TestEncoder(const Sentences& text, bool learns_padding, bool has_positions, int64_t width)
      : training_text(text, lexicon, {0}, 1, *backend, monitor),
        floors(parameters, lexicon, {8, 0, 1}) {
    if (has_positions) floors.add_positions("positions", position_rows, 2);
    const Floor window = floors.add_window({5, learns_padding});
    layer = floors.add_layer(window, "layer", width, Function::tanh);
    projection = floors.add_projection(window, "projection", 5);
    lstm = floors.add_bilstm(layer, RecurrentShape(options));
    parameters.initialize(*backend, RandomKey{2});
  }

  const SequenceEncoder& encoder() const { return floors; }
  Device device() const { return Device::cpu; }

  std::unique_ptr<Backend> backend = make_backend(Device::cpu, 1);
  Options options{R"({"recurrent": 3})", encoder_options};
  Monitor monitor;
  Parameters parameters;
  Lexicon lexicon{{WordShape::pattern, 2, 0, 0}, false, nullptr};
  TrainingText training_text;
  SequenceEncoder floors;
  Floor layer, projection, lstm;
};

std::vector<float> values_of(Tensor x) {
  std::vector<float> values(x.rows() * x.cols());
  x.tape().backend().download(x.value(), values.data());
  return values;
}

void compare_with_training(const Sentences& text, const TestEncoder& model) {
  std::vector<int32_t> positions(2 * text.token_count());
  for (uint32_t i = 0; i < positions.size(); ++i) {
    positions[i] = static_cast<int32_t>(RandomKey{3}.below(position_rows, i));
  }
  EncoderWorkspace workspace(model, /*block_tokens=*/64);
  Tape tape(*model.backend);
  for (int32_t first = 0; first < text.size(); first += 2) {
    const Range spans[] = {text.tokens_of(first), text.tokens_of(first + 1)};
    tape.reset();
    Encoding plain = model.training_text.encode(tape, model.floors, {spans, 2}, 0);
    Encoding cached = workspace.encode(text, {first, first + 2});
    for (Encoding* encoding : {&plain, &cached}) {
      encoding->set_positions({positions.data(), 2 * size_t(plain.offsets()[2])});
    }
    for (const Floor floor : {model.projection, model.lstm, model.layer, Floor{0}}) {
      check_close("a floor", values_of(cached[floor]), values_of(plain[floor]), 1e-5);
    }
  }
}

TEST(cached_floors_equal_computed_ones) {
  const Sentences text = text_of({1, 2, 3, 61, 64, 1, 200, 130, 5, 4});
  for (const bool learns_padding : {false, true}) {
    for (const bool has_positions : {false, true}) {
      compare_with_training(text, TestEncoder(text, learns_padding, has_positions, 6));
    }
  }
}

TEST(a_full_window_cache_gives_the_same) {
  // An entry of this layer takes 80 KB, so the cache holds about 250 of the text's 530 words.
  const Sentences text = text_of(std::vector<int32_t>(20, 50));
  compare_with_training(text, TestEncoder(text, true, true, 4096));
}

TEST(a_floor_is_computed_once_and_only_if_it_is_read) {
  struct Reads final : ReadObserver {
    void before_reading(const Parameter& parameter) override { ++counts[parameter.name]; }
    void before_reading(const Parameter& parameter, View<const int32_t>) override {
      ++counts[parameter.name];
    }
    std::map<std::string, int> counts;
  } reads;

  const Sentences text = text_of({4});
  const TestEncoder model(text, false, false, 6);
  Tape tape(*model.backend);
  tape.set_observer(&reads);
  const Range sentence = text.tokens_of(0);
  Encoding encoding = model.training_text.encode(tape, model.floors, {&sentence, 1}, 0);
  for (const Floor floor : {model.layer, model.projection, model.layer}) {
    CHECK(encoding[floor].rows() == 4, "floor ", floor);
  }
  const std::map<std::string, int> once = {
      {"embeddings", 1}, {"layer.weights", 1}, {"layer.bias", 1}, {"projection", 1}};
  CHECK(reads.counts == once, reads.counts.size(), " parameters were read");
}

}  // namespace
}  // namespace deepnlp::testing
