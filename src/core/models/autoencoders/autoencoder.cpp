#include "models/autoencoders/autoencoder.h"

#include "models/autoencoders/reconstruction.h"

namespace deepnlp::core {
namespace {

class AutoencoderTraining final : public FeatureTraining {
 public:
  AutoencoderTraining(Session session, std::string_view options, const FeatureTask& task)
      : FeatureTraining(std::move(session), options, task) {
    const ColumnStatistics columns(task.data);
    const AutoencoderShape shape(options_, &columns);
    fix_settings();
    // Each of Adam's steps moves an output in proportion to the width of the code.
    const double rate = std::min(1e-2, 1 / static_cast<double>(shape.components));
    const TrainingOptions& training =
        read_training_options(defaults_for_features(task.data.count, rate));
    const ReconstructionOptions how(options_, training, shape.activation, columns);

    const auto model = std::make_shared<Autoencoder>(shape, task.data.cols);
    model->decoder.start_from(columns);
    start(model,
          std::make_unique<Reconstruction>(task.data, nullptr, model->encoder, model->decoder, how),
          Output::reconstruction_error);
  }
};

}  // namespace

AutoencoderShape::AutoencoderShape(Options& options, const ColumnStatistics* columns)
    : components(read_components(options)),
      activation(options.choice<Function>("activation", "rectifier",
                                          {{"rectifier", Function::rectifier},
                                           {"logistic", Function::logistic},
                                           {"tanh", Function::tanh},
                                           {"linear", Function::identity}})),
      decoder(options, columns) {}

Autoencoder::Autoencoder(const AutoencoderShape& shape, int64_t inputs)
    : RowModel(inputs),
      encoder(parameters_, "encoder", inputs, shape.components, shape.activation),
      decoder(parameters_, "decoder", encoder, shape.decoder) {}

Autoencoder::Autoencoder(const Archive& file)
    : Autoencoder(from_settings<AutoencoderShape>(file), saved_inputs(file)) {
  read(file);
}

int64_t Autoencoder::width(Output output) const {
  if (output == Output::codes) return encoder.weights.cols;
  if (output == Output::reconstruction) return inputs();
  if (output != Output::reconstruction_error) refuse(output);
  return 1;
}

Tensor Autoencoder::compute(Tape& tape, Output output, const Batch& x) const {
  const Tensor h = x.through(tape, encoder);
  if (output == Output::codes) return h;
  if (output == Output::reconstruction) return decoder.reconstruct(tape, h);
  return sum_of_cols(tape, decoder.losses(tape, h, x.as_dense(tape)));
}

std::unique_ptr<Training> train_autoencoder(Session session, std::string_view options,
                                            const FeatureTask& task) {
  return std::make_unique<AutoencoderTraining>(std::move(session), options, task);
}

}  // namespace deepnlp::core
