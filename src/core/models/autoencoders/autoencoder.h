#pragma once

#include "models/autoencoders/decoder.h"
#include "models/rows/feature_training.h"

namespace deepnlp::core {

struct AutoencoderShape {
  explicit AutoencoderShape(Options& options, const ColumnStatistics* columns = nullptr);

  int64_t components;
  Function activation;
  DecoderShape decoder;
};

/// The mean of x under some share of the noise of training: scale x + shift.
struct MeanCorruption {
  float scale = 1, shift = 0;

  bool changes_input() const { return scale != 1 || shift != 0; }
};

extern const Kind autoencoder_kind;

/// h = f(x W + b), and a decoder. A clean row can drive the layer harder than the corrupted ones
/// that the decoder learned from, so it is reconstructed from its `MeanCorruption`.
class Autoencoder final : public RowModel {
 public:
  Autoencoder(const AutoencoderShape& shape, int64_t inputs);
  explicit Autoencoder(const Archive& file);

  const Kind& kind() const override { return autoencoder_kind; }
  int64_t width(Output output) const override;
  Tensor compute(Output output, const Batch& x) const override;

  bool needs_unit_range(Output output) const override {
    return output == Output::reconstruction_error && decoder.uses_cross_entropy();
  }

  Layer encoder;
  Decoder decoder;
  MeanCorruption mean_corruption;

 private:
  void write_extras(ArchiveWriter& file) const override;
  Batch corrupt_on_average(const Batch& x) const;
};

}  // namespace deepnlp::core
