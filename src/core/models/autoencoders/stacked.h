#pragma once

#include "models/autoencoders/decoder.h"
#include "models/classification/mlp_training.h"

namespace deepnlp::core {

struct StackShape {
  explicit StackShape(Options& options, const ColumnStatistics* columns = nullptr);

  NetworkShape network;
  DecoderShape decoder;  ///< Of the first layer. The loss of the others suits the activation.
};

extern const Kind stacked_autoencoder_kind;

/// A perceptron whose layers first learn, one by one, to reconstruct the codes of the one below
/// (Bengio, Lamblin, Popovici and Larochelle 2006).
class StackedAutoencoder final : public Mlp {
 public:
  StackedAutoencoder(const StackShape& shape, int64_t inputs, Vocabulary labels);
  explicit StackedAutoencoder(const Archive& file);

  const Kind& kind() const override { return stacked_autoencoder_kind; }

  std::vector<Decoder> decoders;  ///< Kept so that pre-training can go on.
};

}  // namespace deepnlp::core
