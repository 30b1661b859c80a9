#pragma once

#include "base/alias_table.h"
#include "models/language/outputs.h"

namespace deepnlp::core {

/// A softmax's loss with its normaliser estimated from some candidates: the batch's own words, and
/// samples from Q, which goes as count^0.4. With pi(v) the chance that v is among them,
///   Z = sum_v exp(s_v) ~ the sum over the candidates of exp(s_v) / pi(v),
/// which is exact once every pi is 1.
class ImportanceSampler {
 public:
  ImportanceSampler(const OutputVectors& words, View<const double> counts, int64_t samples);

  Tensor loss(Tensor h, View<const int32_t> words) const;

 private:
  OutputVectors words_;
  int64_t samples_;
  AliasTable proposal_;

  /// The logarithm of the chance that one word of the batch, or one sample, is not v.
  std::vector<float> missed_by_word_, missed_by_sample_;
};

}  // namespace deepnlp::core
