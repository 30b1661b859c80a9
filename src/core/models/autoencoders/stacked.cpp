#include "models/autoencoders/stacked.h"

#include "models/autoencoders/reconstruction.h"

namespace deepnlp::core {
namespace {

class StackTraining final : public MlpTraining {
 public:
  StackTraining(Session session, std::string_view options, const RowTask& task)
      : MlpTraining(std::move(session), options, task.earlier) {
    Vocabulary labels = prepare(task);
    const ColumnStatistics columns(x_);
    const bool wanted = pretrains(task);
    const StackShape shape(options_, wanted ? &columns : nullptr);
    fix_settings();
    const auto stack = std::make_shared<StackedAutoencoder>(shape, x_.cols, std::move(labels));
    stack->decoders[0].start_from(columns);

    const auto greedy =
        read_stage_options(options_, "pretrain", defaults_for_features(x_.count, 1e-3));
    if (greedy) {
      const ReconstructionOptions how(options_, *greedy, shape.network.activation, columns);
      for (size_t index = 0; wanted && index < stack->hidden_layers(); ++index) {
        add_layer(*stack, index, *greedy, index == 0 ? how : how.for_upper_layer());
      }
    }
    read_supervised_options(1e-3, 0.2);
    start(stack);
  }

 private:
  void add_layer(const StackedAutoencoder& stack, size_t index, const TrainingOptions& training,
                 const ReconstructionOptions& how) {
    const Layer& encoder = stack.layer(index);
    const Decoder& decoder = stack.decoders[index];
    std::vector<const Parameter*> learners = decoder.own_parameters();
    learners.insert(learners.end(), {&encoder.weights, &encoder.bias});
    const auto below = [&stack, index](const Batch& x) { return stack.inputs_of(index, x); };
    add_stage(std::make_unique<Reconstruction>(x_, below, encoder, decoder, how), training,
              learners);
  }
};

}  // namespace

StackShape::StackShape(Options& options, const ColumnStatistics* columns)
    : network(options, {256, 256}), decoder(options, columns) {
  if (network.hidden.empty()) reject("hidden must have at least one layer");
}

StackedAutoencoder::StackedAutoencoder(const StackShape& shape, int64_t inputs, Vocabulary labels)
    : Mlp(shape.network, inputs, std::move(labels)) {
  DecoderShape own = shape.decoder;
  for (size_t index = 0; index < hidden_layers(); ++index) {
    decoders.emplace_back(parameters_, join("decoder.", index), layer(index), own);
    freeze(decoders.back().own_parameters());
    own.cross_entropy = shape.network.activation == Function::logistic;
  }
}

StackedAutoencoder::StackedAutoencoder(const Archive& file)
    : StackedAutoencoder(from_settings<StackShape>(file), saved_inputs(file), {file, "labels"}) {
  read(file);
}

std::unique_ptr<Training> train_stacked_autoencoder(Session session, std::string_view options,
                                                    const RowTask& task) {
  return std::make_unique<StackTraining>(std::move(session), options, task);
}

}  // namespace deepnlp::core
