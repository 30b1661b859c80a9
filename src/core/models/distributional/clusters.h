// Classes of words from plain text. Every list here has an item for each of `WordCounts`'s numbers.
#pragma once

#include "text/word_counts.h"
#include "train/monitor.h"

namespace deepnlp::core {

struct ClusterTask {
  const Corpus& corpus;
  const WordCounts& words;
  int32_t count;  ///< Of classes. For hard ones, no more than the words.
  Backend& backend;
  Monitor& monitor;
};

/// Moves each word to its best class until none moves, or for `epochs` (Martin, Liermann and Ney
/// 1998). What is no word has the class -1.
std::vector<int32_t> exchange_clusters(const ClusterTask& task, int64_t epochs);

/// Each word's class as its path in a binary tree, such as "0110" (Brown et al. 1992).
std::vector<std::string> brown_clusters(const ClusterTask& task);

/// A row of P(class | word) for each word.
struct SoftClusters {
  std::vector<float> shares;
  std::vector<double> log_likelihoods = {};  ///< For a token, before each epoch of EM.
};

/// Topics by collapsed Gibbs sampling (Griffiths and Steyvers 2004). A segment is a document.
SoftClusters lda_clusters(const ClusterTask& task, int64_t epochs, double alpha, double beta,
                          RandomKey key);

/// The states of a hidden Markov model by Baum-Welch, starting near the exchange clusters.
SoftClusters hmm_clusters(const ClusterTask& task, int64_t epochs);

/// Each row divided by its sum, or left as zeros.
template <class Count>
std::vector<float> row_shares(const std::vector<Count>& counts, size_t width) {
  std::vector<float> shares(counts.size());
  for (size_t first = 0; first < counts.size(); first += width) {
    double total = 0;
    for (size_t i = first; i < first + width; ++i) {
      total += counts[i];
    }
    for (size_t i = first; i < first + width && total > 0; ++i) {
      shares[i] = static_cast<float>(counts[i] / total);
    }
  }
  return shares;
}

}  // namespace deepnlp::core
