// The float64 CRF, which the other back ends are compared with, against enumeration of every path.
#include <map>

#include "bench.h"
#include "graph/operations.h"
#include "harness.h"

namespace deepnlp::testing {
namespace {

constexpr int32_t tags = 3, length = 5;
using Path = std::vector<int32_t>;

std::map<Path, double> enumerate_paths(const std::vector<float>& scores,
                                       const std::vector<float>& transitions) {
  std::map<Path, double> probabilities;
  double z = 0;
  for (int32_t code = 0; code < std::pow(tags, length); ++code) {
    Path path;
    double score = 0;
    int32_t previous = 0;
    for (int32_t t = 0, rest = code; t < length; ++t, rest /= tags) {
      path.push_back(rest % tags);
      score +=
          double{scores[t * tags + path[t]]} + transitions[previous * (tags + 1) + path[t] + 1];
      previous = path[t] + 1;
    }
    z += probabilities[path] = std::exp(score + transitions[previous * (tags + 1)]);
  }
  for (auto& entry : probabilities) {
    entry.second /= z;
  }
  return probabilities;
}

double probability_of_stretch(const std::map<Path, double>& paths, const Path& path, int first,
                              int last) {
  double sum = 0;
  for (const auto& [other, probability] : paths) {
    if (std::equal(&path[first], &path[last] + 1, &other[first])) sum += probability;
  }
  return sum;
}

TEST(loss_marginals_and_viterbi_match_enumeration) {
  for (const Device device : {Device::reference, Device::cpu, Device::cuda}) {
    if (device == Device::cuda && !has_cuda) continue;
    const auto backend = make_backend(device, 1);
    Bench bench(*backend);
    const Crf crf = {bench.dense(length, tags, 2), bench.dense(tags + 1, tags + 1, 2), 1,
                     bench.array(Path{0, length})};
    backend->fill(crf.transitions.slice_rows(2, 1).slice_cols(3, 1), forbidden_transition);
    const auto paths = enumerate_paths(bench.download(crf.scores), bench.download(crf.transitions));

    const Path gold = {2, 0, 0, 1, 0};
    const CrfLoss loss = {crf, bench.array(gold), bench.dense(1, 1), bench.dense(length, tags),
                          bench.dense(tags + 1, tags + 1)};
    backend->run(loss);
    CHECK_NEAR(bench.download(loss.losses)[0], -std::log(paths.at(gold)), 1e-5);
    for (int32_t t = 0; t < length; ++t) {
      for (int32_t tag = 0; tag < tags; ++tag) {
        const double marginal = probability_of_stretch(paths, Path(length, tag), t, t);
        CHECK_NEAR(bench.download(loss.score_gradient)[t * tags + tag], marginal - (tag == gold[t]),
                   1e-5);
      }
    }

    int32_t* found = bench.array(Path(length));
    backend->run(CrfDecode{crf, found});
    const auto less_likely = [](const auto& a, const auto& b) { return a.second < b.second; };
    const Path best = std::max_element(paths.begin(), paths.end(), less_likely)->first;
    CHECK(bench.download(found, length) == best, "Viterbi missed the best path");

    const Matrix confidence = bench.dense(length, 2);
    backend->run(CrfConfidence{crf, found, confidence});
    const std::vector<float> p = bench.download(confidence);
    CHECK_NEAR(p[2 * 1 + 1] * p[2 * 2 + 1] * p[2 * 3], probability_of_stretch(paths, best, 1, 3),
               1e-5);
  }
}

TEST(without_transitions_the_sentence_likelihood_is_the_word_likelihood) {
  const auto backend = make_backend(Device::cpu, 1);
  Bench bench(*backend);
  Tape tape(*backend);
  const Tensor scores = tape.constant(bench.dense(9, tags, 4));
  const Tensor none = tape.constant(bench.dense(tags + 1, tags + 1, 0));
  const Path gold = bench.random_ids(9, tags), offsets = {0, 4, 9};
  CHECK_NEAR(backend->dot(crf_loss(scores, none, offsets, gold).value()),
             backend->dot(softmax_loss(scores, gold).value()), 1e-5);
}

}  // namespace
}  // namespace deepnlp::testing
