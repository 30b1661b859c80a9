#pragma once

#include "models/autoencoders/decoder.h"
#include "models/classification/mlp_training.h"

namespace deepnlp::core {

struct StackShape {
  explicit StackShape(Options& options, const ColumnStatistics* columns = nullptr);

  NetworkShape network;
  DecoderShape decoder;  ///< Of the first layer. The loss of the others suits the activation.
};

/// A perceptron whose layers first learn, one by one, to reconstruct the codes of the one below
/// (Bengio, Lamblin, Popovici and Larochelle 2006).
class StackedAutoencoder final : public Mlp {
 public:
  static constexpr const char* kind_name = "stacked-autoencoder";

  StackedAutoencoder(const StackShape& shape, int64_t inputs, Vocabulary labels);
  explicit StackedAutoencoder(const Archive& file);

  const char* kind() const override { return kind_name; }

  std::vector<Decoder> decoders;  ///< Kept so that pre-training can go on.
};

std::unique_ptr<Training> train_stacked_autoencoder(Session session, std::string_view options,
                                                    const RowTask& task);

}  // namespace deepnlp::core
