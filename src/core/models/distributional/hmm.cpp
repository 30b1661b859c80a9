// An HMM is a chain CRF whose scores are log-probabilities, so the tagger's forward-backward serves
// as the E-step: its gradients are the expected counts, less those of the path that it is given.
#include <cmath>

#include "graph/operations.h"
#include "models/distributional/clusters.h"

namespace deepnlp::core {
namespace {

/// Added to every count, so that no probability is 0.
constexpr double least_count = 1e-4;

class BaumWelch {
 public:
  BaumWelch(Backend& backend, const WordCounts& words, View<const int32_t> classes, int32_t states)
      : backend_(backend),
        tape_(backend),
        states_(states),
        emissions_(backend.matrix(words.size(), states)),
        emitted_(emissions_.matrix.size()),
        passed_((states + 1) * (states + 1), 1) {
    // Each word starts with half its count in its class. The rare words count as one.
    for (int32_t word = 0; word < words.size(); ++word) {
      const double count = word == WordCounts::rare ? 0.02 * words.total() : words.count(word);
      std::fill_n(&emitted_[word * states_], states_, count / 2 / states);
      if (classes[word] >= 0) emitted_[word * states_ + classes[word]] += count / 2;
    }
  }

  const std::vector<double>& emitted() const { return emitted_; }

  /// Turns the counts into probabilities, and clears them.
  void maximize() {
    std::vector<double> totals(states_);
    for (size_t i = 0; i < emitted_.size(); ++i) {
      totals[i % states_] += emitted_[i] += least_count;
    }
    log_emissions_.resize(emitted_.size());
    for (size_t i = 0; i < emitted_.size(); ++i) {
      log_emissions_[i] = static_cast<float>(std::log(emitted_[i] / totals[i % states_]));
    }
    backend_.upload(log_emissions_.data(), emissions_.matrix);
    for (double& count : passed_) {
      count += least_count;
    }
    log_transitions_ = row_shares(passed_, states_ + 1);
    for (float& share : log_transitions_) {
      share = std::log(share);
    }
    std::fill(emitted_.begin(), emitted_.end(), 0);
    std::fill(passed_.begin(), passed_.end(), 0);
  }

  /// Adds some sequences' expected counts, and returns their log-likelihood.
  double expect(View<const int32_t> words, View<const int32_t> offsets) {
    const auto sequences = static_cast<int64_t>(offsets.size() - 1);
    const auto tokens = static_cast<int64_t>(words.size()),
               side = static_cast<int64_t>(states_ + 1);
    tape_.reset();
    const std::vector<int32_t> first_state(tokens);
    const CrfLoss op = {{gather(tape_.constant(emissions_.matrix), words).value(),
                         tape_.input(log_transitions_.data(), side, side).value(), sequences,
                         tape_.to_device(offsets)},
                        tape_.to_device(View<const int32_t>(first_state)),
                        tape_.matrix(sequences, 1),
                        tape_.matrix(tokens, states_),
                        tape_.matrix(side, side)};
    backend_.run(op);
    double log_likelihood = backend_.dot(op.losses);

    std::vector<float> found(std::max(tokens * side, side * side));
    backend_.download(op.score_gradient, found.data());
    for (int64_t t = 0; t < tokens; ++t) {
      found[t * states_] += 1;
      log_likelihood += log_emissions_[words[t] * states_];
      for (size_t k = 0; k < states_; ++k) {
        emitted_[words[t] * states_ + k] += std::max(0.0f, found[t * states_ + k]);
      }
    }
    backend_.download(op.transition_gradient, found.data());
    const std::pair<int64_t, int64_t> path[] = {
        {1, sequences}, {side, sequences}, {side + 1, tokens - sequences}};
    for (const auto& [cell, count] : path) {
      found[cell] += static_cast<float>(count);
      log_likelihood += static_cast<double>(count) * log_transitions_[cell];
    }
    for (size_t cell = 0; cell < passed_.size(); ++cell) {
      passed_[cell] += std::max(0.0f, found[cell]);
    }
    return log_likelihood;
  }

 private:
  Backend& backend_;
  Tape tape_;
  size_t states_;
  Storage emissions_;
  std::vector<double> emitted_, passed_;
  std::vector<float> log_emissions_, log_transitions_;
};

}  // namespace

SoftClusters hmm_clusters(const ClusterTask& task, int64_t epochs) {
  Monitor polling([&](const Progress&) { task.monitor.poll(); });
  const auto classes =
      exchange_clusters({task.corpus, task.words, task.count, task.backend, polling}, 5);
  BaumWelch hmm(task.backend, task.words, classes, task.count);
  std::vector<double> history;
  std::vector<int32_t> words, offsets = {0};
  const auto tokens = static_cast<double>(task.corpus.token_count());
  for (int64_t epoch = 0; epoch < epochs; ++epoch) {
    hmm.maximize();
    double total = 0, done = 0;
    const auto flush = [&] {
      if (!words.empty()) total += hmm.expect(words, offsets);
      done += static_cast<double>(words.size());
      words.clear();
      offsets.resize(1);
    };
    task.words.scan(
        task.corpus, [&] { task.monitor.advance(epoch + done / tokens, epochs); },
        [&](const Segment& segment) {
          words.insert(words.end(), &segment.words[segment.begin],
                       segment.words.begin() + segment.end);
          offsets.push_back(static_cast<int32_t>(words.size()));
          if (words.size() >= 2048) flush();
        });
    flush();
    history.push_back(total / tokens);
  }
  return {row_shares(hmm.emitted(), task.count), history};
}

}  // namespace deepnlp::core
