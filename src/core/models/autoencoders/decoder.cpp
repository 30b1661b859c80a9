#include "models/autoencoders/decoder.h"

#include "base/error.h"

namespace deepnlp::core {

DecoderShape::DecoderShape(Options& options, const ColumnStatistics* columns)
    : tied(options.flag("tied")) {
  const bool fits = !columns || columns->is_within_unit_range();
  const char* usual = fits ? "cross-entropy" : "squared";
  cross_entropy = options.choice("loss", usual) == "cross-entropy";
  if (cross_entropy && !fits) {
    reject("cross-entropy needs values from 0 to 1, but X runs from ", columns->lowest, " to ",
           columns->highest, "; scale X, or fit a model whose loss is \"squared\"");
  }
}

Decoder::Decoder(Parameters& parameters, const std::string& name, const Layer& encoder,
                 const DecoderShape& shape)
    : shape_(shape),
      weights_(shape.tied
                   ? encoder.weights
                   : parameters.add_table(name + ".weights", encoder.weights.rows,
                                          encoder.weights.cols, encoder.weights.initial_radius)),
      bias_(parameters.add_bias(name + ".bias", encoder.weights.rows, 1)) {}

void Decoder::start_from(const ColumnStatistics& columns) {
  bias_.initial_values = shape_.cross_entropy ? columns.log_odds() : columns.means;
}

std::vector<const Parameter*> Decoder::own_parameters() const {
  if (shape_.tied) return {&bias_};
  return {&weights_, &bias_};
}

Tensor Decoder::logits(Tensor h) const {
  Tape& tape = h.tape();
  const Tensor c = reshape(tape.parameter(bias_), 1, bias_.rows), W = tape.parameter(weights_);
  return transposed_affine(h, W, c);
}

Tensor Decoder::reconstruct(Tensor h) const {
  const Tensor z = logits(h);
  return shape_.cross_entropy ? sigmoid(z) : z;
}

Tensor Decoder::losses(Tensor h, Tensor x) const {
  const Tensor z = logits(h);
  if (shape_.cross_entropy) return logistic_loss(z, x);
  const Tensor error = z - x;
  return error * error;
}

Tensor Decoder::loss_at(Tensor h, const HostBags& columns, View<const float> values) const {
  Tape& tape = h.tape();
  const LossKind kind = shape_.cross_entropy ? LossKind::cross_entropy : LossKind::squared;
  return sampled_loss(kind, h, tape.parameter(weights_), tape.parameter(bias_), columns, values);
}

}  // namespace deepnlp::core
