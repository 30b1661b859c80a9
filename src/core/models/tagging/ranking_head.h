#pragma once

#include "models/encoder/encoding.h"
#include "models/encoder/windows.h"
#include "models/network.h"

namespace deepnlp::core {

/// Learns from text without labels, by telling real windows from corrupt ones, as in Collobert and
/// Weston (2008). It predicts nothing, and so has no decoder.
class RankingHead {
 public:
  RankingHead(Parameters& parameters, const SequenceEncoder& encoder, Floor window, Function f)
      : window_(window),
        size_(encoder.window().size),
        network_(parameters, {{hidden}, f}, encoder.width(window), 1, "ranking.") {}

  /// max(0, 1 - s(window) + s(the window with another token of the batch in its middle))
  Tensor loss(Encoding& encoding) const {
    const Tensor real = network_.forward(encoding[window_], /*dropout=*/0);
    Tape& tape = encoding.tape();
    const View<int32_t> rows = window_rows(tape, encoding.offsets(), size_);
    const RandomKey key = tape.next_key();
    const auto count = static_cast<uint32_t>(real.rows());
    for (uint32_t t = 0; t < count; ++t) {
      rows[t * size_ + size_ / 2] = static_cast<int32_t>(key.below(count, t));
    }
    const Tensor corrupt = network_.forward(encoding.windows(rows), /*dropout=*/0);
    return relu(corrupt - real + 1);
  }

 private:
  static constexpr int64_t hidden = 100;

  Floor window_;
  int64_t size_;
  Network network_;
};

}  // namespace deepnlp::core
