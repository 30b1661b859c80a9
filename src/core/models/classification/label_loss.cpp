#include "models/classification/label_loss.h"

namespace deepnlp::core {
namespace {

/// A matrix that is filled in on the host.
class HostMatrix {
 public:
  HostMatrix(Tape& tape, int64_t rows, int64_t cols)
      : tape_(tape), rows_(rows), cols_(cols), values_(tape.host_array<float>(rows * cols)) {
    std::fill(values_.begin(), values_.end(), 0.0f);
  }

  float* operator[](int64_t row) const { return &values_[row * cols_]; }
  Tensor tensor() const { return tape_.input(values_.data(), rows_, cols_); }

 private:
  Tape& tape_;
  int64_t rows_, cols_;
  View<float> values_;
};

/// With targets t that add up to w, and any one label y,
///   -sum_k t_k log softmax(z)_k = -w log softmax(z)_y + w z_y - t . z
Tensor softmax_losses(Tensor z, View<const LabeledText> examples, View<const float> class_weights,
                      double margin) {
  Tape& tape = z.tape();
  const HostMatrix weights(tape, z.rows(), 1), margins(tape, z.rows(), z.cols());
  std::optional<HostMatrix> corrections;
  const View<int32_t> firsts = tape.host_array<int32_t>(z.rows());
  for (int64_t i = 0; i < z.rows(); ++i) {
    const View<const LabelShare> labels = examples[i].labels;
    float total = 0;
    firsts[i] = 0;
    for (const auto [label, share] : labels) {
      total += share;
      if (label != Vocabulary::absent) firsts[i] = label;
    }
    if (labels.size() == 1) margins[i][firsts[i]] = static_cast<float>(margin);
    for (const auto [label, share] : labels) {
      if (label == Vocabulary::absent) continue;
      const float target = examples[i].weight * class_weights[label] * share / total;
      weights[i][0] += target;
      if (label == firsts[i]) continue;
      if (!corrections) corrections.emplace(tape, z.rows(), z.cols());
      (*corrections)[i][firsts[i]] += target;
      (*corrections)[i][label] -= target;
    }
  }
  if (margin > 0) z = z - margins.tensor();
  const Tensor losses = softmax_loss(z, firsts) * weights.tensor();
  if (!corrections) return losses;
  return losses + sum_of_cols(z * corrections->tensor());
}

/// With a label's target t and weight c,
///   -c t log logistic(z) - (1 - t) log logistic(-z) = (1 - t + c t) softplus(z) - c t z
Tensor logistic_losses(Tensor z, View<const LabeledText> examples, View<const float> class_weights,
                       double margin) {
  Tape& tape = z.tape();
  const HostMatrix totals(tape, z.rows(), z.cols()), positives(tape, z.rows(), z.cols());
  const HostMatrix margins(tape, z.rows(), z.cols());
  for (int64_t i = 0; i < z.rows(); ++i) {
    const float weight = examples[i].weight;
    std::fill_n(totals[i], z.cols(), weight);
    for (const auto [label, share] : examples[i].labels) {
      if (label == Vocabulary::absent) continue;
      positives[i][label] = weight * class_weights[label] * share;
      totals[i][label] = weight * (1 - share) + positives[i][label];
      if (share == 1) margins[i][label] = static_cast<float>(margin);
    }
  }
  if (margin > 0) z = z - margins.tensor();
  return sum_of_cols(totals.tensor() * softplus(z) - positives.tensor() * z);
}

/// Each label then weighs as much as any other, or as much as its own absence.
std::vector<float> balanced_weights(const LabeledTexts& data, const Vocabulary& labels,
                                    bool is_multilabel) {
  std::vector<float> weights(labels.size(), 1);
  const auto labeled = static_cast<double>(data.size() - data.unlabeled());
  for (int32_t label = 0; label < data.labels().size(); ++label) {
    const auto [shares, examples] = data.tallies()[label];
    if (examples == 0) continue;
    const auto without =
        static_cast<double>(std::max<int64_t>(data.size() - data.missing() - examples, 1));
    weights[labels.find(data.labels()[label])] =
        static_cast<float>(is_multilabel ? without / static_cast<double>(examples)
                                         : labeled / (data.labels().size() * shares));
  }
  return weights;
}

}  // namespace

Tensor LabelLoss::operator()(Tensor scores, View<const LabeledText> examples, double margin) const {
  const auto losses = is_multilabel ? logistic_losses : softmax_losses;
  return losses(scores, examples, class_weights, margin);
}

std::vector<float> read_class_weights(Options& options, const LabeledTexts& data,
                                      const Vocabulary& labels, bool is_multilabel) {
  std::vector<float> weights(labels.size(), 1);
  if (!options.given("class_weight")) return weights;
  if (options.object("class_weight").empty()) {
    options.choice("class_weight");
    return balanced_weights(data, labels, is_multilabel);
  }
  for (const auto& [name, weight] : options.weights("class_weight")) {
    const int32_t label = labels.find(name);
    if (label == Vocabulary::absent) reject("class_weight names ", name, ", which is no label");
    if (weight > 1e15) reject("class_weight gives ", name, " the weight ", weight);
    weights[label] = static_cast<float>(weight);
  }
  return weights;
}

}  // namespace deepnlp::core
