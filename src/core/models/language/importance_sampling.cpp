#include "models/language/importance_sampling.h"

#include <cmath>

namespace deepnlp::core {
namespace {

/// The batch brings the common words anyway, so the samples lean to the rare ones.
constexpr double proposal_power = 0.4;

std::vector<AliasTable::Choice> shares_of(View<const double> counts, double power) {
  std::vector<AliasTable::Choice> shares;
  double total = 0;
  for (const double count : counts) {
    shares.push_back({static_cast<int32_t>(shares.size()), std::pow(count, power)});
    total += shares.back().weight;
  }
  for (AliasTable::Choice& share : shares) {
    share.weight /= total;
  }
  return shares;
}

std::vector<float> log_complements(const std::vector<AliasTable::Choice>& shares) {
  std::vector<float> found;
  for (const AliasTable::Choice& share : shares) {
    found.push_back(static_cast<float>(std::log1p(-share.weight)));
  }
  return found;
}

}  // namespace

ImportanceSampler::ImportanceSampler(const OutputVectors& words, View<const double> counts,
                                     int64_t samples)
    : words_(words),
      samples_(samples),
      proposal_(shares_of(counts, proposal_power)),
      missed_by_word_(log_complements(shares_of(counts, 1))),
      missed_by_sample_(log_complements(shares_of(counts, proposal_power))) {}

Tensor ImportanceSampler::loss(Tensor h, View<const int32_t> words) const {
  Tape& tape = h.tape();
  View<int32_t> candidates = tape.host_array<int32_t>(samples_ + words.size());
  const RandomKey key = tape.next_key();
  for (uint32_t sample = 0; sample < samples_; ++sample) {
    candidates[sample] = proposal_.draw(key, 2 * sample);
  }
  std::copy(words.begin(), words.end(), &candidates[samples_]);
  std::sort(candidates.begin(), candidates.end());
  candidates =
      candidates.slice(0, std::unique(candidates.begin(), candidates.end()) - candidates.begin());

  const View<int32_t> labels = tape.host_array<int32_t>(words.size());
  std::transform(words.begin(), words.end(), labels.begin(), [&](int32_t word) {
    return std::lower_bound(candidates.begin(), candidates.end(), word) - candidates.begin();
  });
  const View<float> log_chances = tape.host_array<float>(candidates.size());
  std::transform(candidates.begin(), candidates.end(), log_chances.begin(), [&](int32_t word) {
    const float missed = static_cast<float>(words.size()) * missed_by_word_[word] +
                         static_cast<float>(samples_) * missed_by_sample_[word];
    return std::log(-std::expm1(missed));
  });

  const Tensor b = gather(tape.parameter(words_.bias), candidates);
  const Tensor W = gather(tape.parameter(words_.vectors), candidates);
  const Tensor log_pi = tape.input(log_chances.data(), b.rows(), 1);
  return softmax_layer_loss(h, W, b - log_pi, labels);
}

}  // namespace deepnlp::core
