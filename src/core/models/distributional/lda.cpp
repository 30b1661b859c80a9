#include "models/distributional/clusters.h"

namespace deepnlp::core {
namespace {

/// The index at which the running sum of the weights passes a share of their total.
int32_t pick(View<const float> weights, float share) {
  // Eight sums, so that they do not wait for each other.
  float sums[8] = {}, total = 0;
  for (size_t k = 0; k < weights.size(); k += 8) {
    for (size_t lane = 0; lane < 8; ++lane) {
      sums[lane] += weights[k + lane];
    }
  }
  for (const float sum : sums) {
    total += sum;
  }
  float left = share * total;
  size_t lane = 0;
  for (; lane < 7 && left >= sums[lane]; ++lane) {
    left -= sums[lane];
  }
  size_t k = lane;
  for (; k + 8 < weights.size() && left >= weights[k]; k += 8) {
    left -= weights[k];
  }
  return static_cast<int32_t>(k);
}

}  // namespace

SoftClusters lda_clusters(const ClusterTask& task, int64_t epochs, double alpha, double beta,
                          RandomKey key) {
  const size_t topics = task.count;
  const auto all_beta = beta * (task.words.size() - WordCounts::first_word);
  const auto of_topic = static_cast<float>(alpha), of_word = static_cast<float>(beta);
  std::vector<int32_t> by_word(task.words.size() * topics), in_document(topics);
  std::vector<int64_t> totals(topics);
  std::vector<float> inverses(topics), weights(round_up(topics, 8));
  std::vector<uint16_t> assigned(task.corpus.token_count());
  const auto count = [&](int32_t word, size_t topic, int32_t change) {
    by_word[word * topics + topic] += change;
    in_document[topic] += change;
    inverses[topic] =
        static_cast<float>(1 / (static_cast<double>(totals[topic] += change) + all_beta));
  };
  inverses.assign(topics, static_cast<float>(1 / all_beta));

  // Epoch 0 deals the topics at random.
  for (int64_t epoch = 0; epoch <= epochs; ++epoch) {
    size_t done = 0;
    const auto poll = [&] {
      task.monitor.advance(epoch + static_cast<double>(done) / assigned.size(), epochs + 1);
    };
    task.words.scan(task.corpus, poll, [&](const Segment& segment) {
      const View<const int32_t> words = segment.words.slice(segment.begin, segment.size());
      const RandomKey draws = key.split(epoch).split(done);
      uint16_t* const own = &assigned[done];
      done += words.size();
      std::fill(in_document.begin(), in_document.end(), 0);
      for (size_t i = 0; i < words.size() && epoch > 0; ++i) {
        in_document[own[i]] += words[i] != WordCounts::rare;
      }
      for (uint32_t i = 0; i < words.size(); ++i) {
        if (words[i] == WordCounts::rare) continue;
        if (epoch == 0) {
          own[i] = static_cast<uint16_t>(draws.below(task.count, i));
          count(words[i], own[i], 1);
          continue;
        }
        count(words[i], own[i], -1);
        // P(z = k) is proportional to (n_dk + alpha) (n_kw + beta) / (n_k + |V| beta).
        const int32_t* row = &by_word[words[i] * topics];
        for (size_t k = 0; k < topics; ++k) {
          weights[k] = (static_cast<float>(in_document[k]) + of_topic) *
                       (static_cast<float>(row[k]) + of_word) * inverses[k];
        }
        own[i] = static_cast<uint16_t>(std::min(pick(weights, draws.uniform(i)), task.count - 1));
        count(words[i], own[i], 1);
      }
    });
  }
  return {row_shares(by_word, topics)};
}

}  // namespace deepnlp::core
