// Several prototypes for a word (Huang, Socher, Manning and Ng 2012).
#pragma once

#include "graph/operations.h"
#include "text/word_counts.h"
#include "train/monitor.h"

namespace deepnlp::core {

/// Occurrences of words, each described by the words around it.
struct Occurrences {
  size_t size() const { return words.size(); }

  void clear() {
    words.clear();
    contexts.clear();
  }

  std::vector<int32_t> words;
  BagLists contexts;
};

/// The commonest words each have `per_word` senses, and a sense has a vector and the centroid of
/// its contexts. A context is the idf-weighted mean of five words on each side, less the mean
/// over all contexts.
class Senses {
 public:
  Senses(Parameters& parameters, const Parameter& embeddings, View<const float> idf,
         int32_t split_words, int64_t per_word);

  int32_t per_word() const { return per_word_; }
  int32_t first_row(int32_t word) const { return (word - WordCounts::first_word) * per_word_; }

  bool splits(int32_t word) const {
    return word >= WordCounts::first_word && word - WordCounts::first_word < split_words_;
  }

  /// Of a word that is split. One with no known word around it is not added.
  bool add(View<const int32_t> text, int32_t at, Occurrences& out) const;

  /// For each, a row of P(sense | context), a softmax of its cosines with the centroids.
  Tensor probabilities(Tape& tape, const Occurrences& occurrences) const;

  /// Spherical k-means on a sample of each word's contexts. Each sense's vector starts as its
  /// word's.
  void cluster(Backend& backend, const Corpus& corpus, const WordCounts& words, RandomKey key,
               Monitor& monitor) const;

  /// Gives a sample of the segments' words the row of their nearest sense, and the others -1.
  void label(Backend& backend, const WordCounts& words, RandomKey key, View<Segment> segments,
             std::vector<int32_t>& rows) const;

  Parameter& vectors;

 private:
  Tensor describe(Tape& tape, const Occurrences& occurrences) const;
  Tensor cosines(Tensor contexts, View<const int32_t> words) const;
  std::vector<int32_t> nearest_rows(Tensor contexts, View<const int32_t> words) const;
  void start_from_words(Tape& tape, const WordCounts& words) const;

  const Parameter& embeddings_;
  Parameter &centroids_, &offset_;
  View<const float> idf_;
  int32_t split_words_, per_word_;
};

/// 0.1 + ln(segments / those that hold the word), and 0 for what is no word.
std::vector<float> inverse_frequencies(const Corpus& corpus, const WordCounts& words,
                                       Monitor& monitor);

}  // namespace deepnlp::core
