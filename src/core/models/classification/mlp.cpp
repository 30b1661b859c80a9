#include "models/classification/mlp.h"

namespace deepnlp::core {

Mlp::Mlp(const NetworkShape& shape, int64_t inputs, Vocabulary names, bool standardizes)
    : RowClassifier(inputs, std::move(names)),
      hidden_layers_(shape.hidden.size()),
      network_(parameters_, shape, inputs, labels().size()) {
  if (hidden_layers_ == 0 && labels().size() == 0) reject("the model would have no layer");
  if (standardizes) standardizer_.emplace(parameters_, inputs);
}

Mlp::Mlp(const Archive& file)
    : Mlp(from_settings<NetworkShape>(file), saved_inputs(file), {file, "labels"}) {
  read(file);
}

int64_t Mlp::width(Output output) const {
  if (output == Output::codes && hidden_layers_ > 0) return layer(hidden_layers_ - 1).weights.cols;
  const bool is_of_labels = output == Output::scores || output == Output::probabilities;
  if (!is_of_labels || labels().size() == 0) refuse(output);
  return labels().size();
}

Tensor Mlp::compute(Output output, const Batch& x) const {
  if (output == Output::codes) return inputs_of(hidden_layers_, x).dense;
  const Tensor z = scores(x);
  return output == Output::scores ? z : softmax(z);
}

Batch Mlp::inputs_of(size_t index, Batch x) const {
  if (standardizer_) x = standardizer_->apply(x);
  for (size_t below = 0; below < index; ++below) {
    x = forward(layer(below), x);
  }
  return x;
}

Tensor Mlp::scores(const Batch& x, double input_dropout, double hidden_dropout) const {
  const Tensor h = forward(layer(0), dropout(inputs_of(0, x), input_dropout));
  return network_.after_first_layer(h, hidden_dropout);
}

}  // namespace deepnlp::core
