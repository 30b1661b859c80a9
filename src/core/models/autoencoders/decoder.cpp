#include "models/autoencoders/decoder.h"

#include "base/error.h"

namespace deepnlp::core {

DecoderShape::DecoderShape(Options& options, const ColumnStatistics* columns)
    : tied(options.flag("tied", true)) {
  const bool fits = !columns || columns->is_within_unit_range();
  const char* usual = fits ? "cross-entropy" : "squared";
  cross_entropy = options.choice("loss", usual, {"cross-entropy", "squared"}) == "cross-entropy";
  if (cross_entropy && !fits) {
    reject("cross-entropy needs values from 0 to 1, but X runs from ", columns->lowest, " to ",
           columns->highest, "; scale X, or set loss to \"squared\"");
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

Tensor Decoder::inputs(Tape& tape, Tensor h) const {
  const Tensor c = reshape(tape, tape.parameter(bias_), 1, bias_.rows);
  return transposed_affine(tape, h, tape.parameter(weights_), c);
}

Tensor Decoder::compare(Tape& tape, Tensor z, Tensor x) const {
  if (shape_.cross_entropy) return logistic_loss(tape, z, x);
  const Tensor gaps = combine(tape, z, 1, x, -1, 0);
  return multiply(tape, gaps, gaps);
}

Tensor Decoder::reconstruct(Tape& tape, Tensor h) const {
  const Tensor z = inputs(tape, h);
  return shape_.cross_entropy ? map(tape, z, Function::logistic) : z;
}

Tensor Decoder::losses(Tape& tape, Tensor h, Tensor x) const {
  return compare(tape, inputs(tape, h), x);
}

Tensor Decoder::losses_at(Tape& tape, Tensor h, const HostBags& columns, Tensor values) const {
  const Tensor c =
      reshape(tape, gather(tape, tape.parameter(bias_), columns.ids), 1, values.cols());
  return compare(tape, add(tape, dots_with_rows(tape, h, tape.parameter(weights_), columns), c),
                 values);
}

}  // namespace deepnlp::core
