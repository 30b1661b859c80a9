#pragma once

#include "base/options.h"
#include "models/rows/columns.h"

namespace deepnlp::core {

struct DecoderShape {
  /// Reads `tied` and `loss`. Without the data's statistics, an earlier model's are being read.
  explicit DecoderShape(Options& options, const ColumnStatistics* columns = nullptr);

  bool tied;
  bool cross_entropy;
};

/// Reconstructs a layer's input from its code: z = h W'^T + c, where W' is the layer's own W if
/// tied.
///
///   Cross-entropy:  r = logistic(z)    loss = -sum_k x_k log r_k + (1 - x_k) log(1 - r_k)
///   Squared:        r = z              loss = |x - r|^2
class Decoder {
 public:
  /// Has the parameter `name`.bias, and `name`.weights if it is untied.
  Decoder(Parameters& parameters, const std::string& name, const Layer& encoder,
          const DecoderShape& shape);

  /// Before training starts, so that the biases alone explain the columns' means.
  void start_from(const ColumnStatistics& columns);

  std::vector<const Parameter*> own_parameters() const;

  bool uses_cross_entropy() const { return shape_.cross_entropy; }
  Tensor reconstruct(Tensor h) const;

  /// Each element's loss.
  Tensor losses(Tensor h, Tensor x) const;

  /// The weighted sum of the losses at only these columns, which hold these values.
  Tensor loss_at(Tensor h, const HostBags& columns, View<const float> values) const;

 private:
  /// z
  Tensor logits(Tensor h) const;

  DecoderShape shape_;
  const Parameter& weights_;
  Parameter& bias_;  ///< A column, so that a few can be looked up.
};

}  // namespace deepnlp::core
