#pragma once

#include "models/layer.h"
#include "models/partial_labels.h"
#include "models/rewriting/rewrites.h"

namespace deepnlp::core {

/// Scores each of the edit scripts of `Rewrites` for a word: s = x W + b.
class RewriteHead {
 public:
  RewriteHead(Parameters& parameters, const std::string& name, int64_t inputs, int64_t scripts)
      : output_(parameters, name, inputs, scripts) {}

  Tensor scores(Tensor x) const { return output_(x); }

  /// A softmax over only the scripts that fit each word. `types` has each row's among the
  /// examples, or `no_label`. The result is absent if no row has a label.
  Tensor loss(Tensor x, View<const int32_t> types, const RewriteExamples& examples) const {
    Tape& tape = x.tape();
    const View<int32_t> scripts = tape.host_array<int32_t>(types.size());
    std::transform(types.begin(), types.end(), scripts.begin(), [&](int32_t type) {
      return type == no_label ? no_label : examples.scripts[type];
    });
    const RowsWithLabels labeled(tape, scripts);
    if (labeled.rows.empty()) return {};

    constexpr float ruled_out = -1e4f;
    const int64_t count = output_.bias.cols, rows = labeled.size();
    const View<float> mask = tape.host_array<float>(rows * count, ruled_out);
    const BagLists& fitting = examples.candidates;
    for (int64_t row = 0; row < rows; ++row) {
      const int32_t type = types[labeled.rows[row]];
      for (int32_t at = fitting.offsets[type]; at < fitting.offsets[type + 1]; ++at) {
        mask[row * count + fitting.rows[at]] = 0;
      }
    }
    const Tensor masked = scores(labeled.of(x)) + tape.input(mask.data(), rows, count);
    return softmax_loss(masked, labeled.labels);
  }

 private:
  Layer output_;
};

}  // namespace deepnlp::core
