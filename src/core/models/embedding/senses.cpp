#include "models/embedding/senses.h"

#include <cmath>
#include <numeric>

namespace deepnlp::core {
namespace {

constexpr int32_t context_reach = 5;
constexpr size_t occurrences_together = 1024;

/// Takes about `quota` of each word's occurrences.
struct OccurrenceSample {
  bool takes(int32_t word) { return key.uniform(draws++) * words.count(word) < quota; }

  const WordCounts& words;
  double quota;
  RandomKey key;
  uint32_t draws = 0;
};

/// Adds row i of x to row rows[i] of `sums`.
void add_by_row(Tensor x, View<const int32_t> rows, const Matrix& sums) {
  Tape& tape = x.tape();
  BagTransposer& transposer = tape.transposer();
  transposer.start(sums.rows);
  transposer.add({rows});
  const int32_t* distinct = tape.to_device(transposer.rows());
  const Tensor totals = bag_sum(x, transposer.transpose({rows}, tape.host_arena()));
  tape.backend().run(ScatterAdd{totals.value(), distinct, sums});
}

}  // namespace

Senses::Senses(Parameters& parameters, const Parameter& embeddings, View<const float> idf,
               int32_t split_words, int64_t per_word)
    : vectors(parameters.add_table("senses", split_words * per_word, embeddings.cols,
                                   embeddings.initial_radius)),
      embeddings_(embeddings),
      centroids_(parameters.add_table("centroids", vectors.rows, vectors.cols, 0)),
      offset_(parameters.add_bias("context_offset", 1, vectors.cols)),
      idf_(idf),
      split_words_(split_words),
      per_word_(static_cast<int32_t>(per_word)) {
  centroids_.frozen = offset_.frozen = true;
}

bool Senses::add(View<const int32_t> text, int32_t at, Occurrences& out) const {
  const int32_t end = std::min(at + context_reach + 1, static_cast<int32_t>(text.size()));
  BagLists& bags = out.contexts;
  const size_t first = bags.rows.size();
  float total = 0;
  for (int32_t i = std::max(0, at - context_reach); i < end; ++i) {
    if (i == at || text[i] == WordCounts::rare) continue;
    bags.rows.push_back(text[i]);
    total += bags.weights.emplace_back(idf_[text[i]]);
  }
  if (bags.rows.size() == first) return false;
  for (size_t i = first; i < bags.rows.size(); ++i) {
    bags.weights[i] /= total;
  }
  bags.end_bag();
  out.words.push_back(text[at]);
  return true;
}

Tensor Senses::describe(Tape& tape, const Occurrences& occurrences) const {
  return normalize_rows(
      bag_sum(tape.parameter(embeddings_), occurrences.contexts.bags(), tape.parameter(offset_)));
}

Tensor Senses::cosines(Tensor contexts, View<const int32_t> words) const {
  Tape& tape = contexts.tape();
  const View<int32_t> rows = tape.host_array<int32_t>(words.size() * per_word_);
  for (size_t i = 0; i < words.size(); ++i) {
    std::iota(&rows[i * per_word_], &rows[i * per_word_] + per_word_, first_row(words[i]));
  }
  return small_products(gather(tape.parameter(centroids_), rows, per_word_), contexts,
                        contexts.cols());
}

Tensor Senses::probabilities(Tape& tape, const Occurrences& occurrences) const {
  constexpr double sharpness = 2;
  return softmax(sharpness * cosines(describe(tape, occurrences), occurrences.words));
}

std::vector<int32_t> Senses::nearest_rows(Tensor contexts, View<const int32_t> words) const {
  Tape& tape = contexts.tape();
  auto* senses = tape.device_array<int32_t>(words.size());
  tape.backend().run(ArgMax{cosines(contexts, words).value(), senses});
  std::vector<int32_t> rows(words.size());
  tape.backend().copy_to_host(senses, rows.data(), words.bytes());
  for (size_t i = 0; i < words.size(); ++i) {
    rows[i] += first_row(words[i]);
  }
  return rows;
}

void Senses::start_from_words(Tape& tape, const WordCounts& words) const {
  std::vector<float> weights(words.size());
  double total = 0;
  for (int32_t word = 0; word < words.size(); ++word) {
    total += weights[word] = static_cast<float>(idf_[word] * words.count(word));
  }
  const Tensor table = tape.parameter(embeddings_);
  const Tensor sum = matmul(tape.input(weights.data(), 1, words.size()), table);
  tape.backend().run(Combine{offset_.value(), sum.value(), -1 / total});

  std::vector<int32_t> owners(vectors.rows);
  for (int32_t row = 0; row < vectors.rows; ++row) {
    owners[row] = WordCounts::first_word + row / per_word_;
  }
  tape.backend().copy(gather(table, owners).value(), vectors.value());
}

void Senses::cluster(Backend& backend, const Corpus& corpus, const WordCounts& words, RandomKey key,
                     Monitor& monitor) const {
  constexpr int passes = 10;
  Tape tape(backend);
  start_from_words(tape, words);
  const Storage sums = backend.matrix(centroids_.rows, centroids_.cols);
  Occurrences batch;
  std::vector<int32_t> seeded(words.size());
  for (int pass = 0; pass < passes; ++pass) {
    const auto absorb = [&] {
      tape.reset();
      const Tensor contexts = describe(tape, batch);
      std::vector<int32_t> rows;
      if (pass > 0) rows = nearest_rows(contexts, batch.words);
      for (size_t i = 0; pass == 0 && i < batch.size(); ++i) {
        rows.push_back(first_row(batch.words[i]) + seeded[batch.words[i]]++ % per_word_);
      }
      add_by_row(contexts, rows, sums.matrix);
      batch.clear();
    };
    // The first pass deals a few contexts to each sense. A sense that later gets none stays put.
    backend.run(Combine{sums.matrix, centroids_.value(), pass == 0 ? 0 : 1e-3});
    OccurrenceSample sample = {words, (pass == 0 ? 4.0 : 60.0) * per_word_, key.split(pass)};
    words.scan(
        corpus, [&] { monitor.poll(); },
        [&](const Segment& segment) {
          for (int32_t at = segment.begin; at < segment.end; ++at) {
            const int32_t word = segment.words[at];
            if (sample.takes(word) && splits(word)) add(segment.words, at, batch);
          }
          if (batch.size() >= occurrences_together) absorb();
        });
    if (batch.size() > 0) absorb();
    tape.reset();
    backend.copy(normalize_rows(tape.constant(sums.matrix)).value(), centroids_.value());
  }
}

void Senses::label(Backend& backend, const WordCounts& words, RandomKey key, View<Segment> segments,
                   std::vector<int32_t>& rows) const {
  size_t size = 0;
  for (const Segment& segment : segments) {
    size += segment.words.size();
  }
  rows.assign(size, -1);
  Tape tape(backend);
  Occurrences batch;
  std::vector<int32_t*> places;
  OccurrenceSample sample = {words, 1000.0 * per_word_, key};
  int32_t* own = rows.data();
  for (Segment& segment : segments) {
    segment.senses = own;
    for (int32_t at = segment.begin; at < segment.end; ++at) {
      const int32_t word = segment.words[at];
      if (sample.takes(word) && splits(word) && add(segment.words, at, batch)) {
        places.push_back(own + at);
      }
    }
    own += segment.words.size();
    const bool is_last = &segment == segments.end() - 1;
    if (batch.size() < (is_last ? 1 : occurrences_together)) continue;
    tape.reset();
    const std::vector<int32_t> found = nearest_rows(describe(tape, batch), batch.words);
    for (size_t i = 0; i < found.size(); ++i) {
      *places[i] = found[i];
    }
    batch.clear();
    places.clear();
  }
}

std::vector<float> inverse_frequencies(const Corpus& corpus, const WordCounts& words,
                                       Monitor& monitor) {
  struct Seen {
    int64_t segments = 0, last = 0;
  };
  std::vector<Seen> seen(words.size());
  int64_t segments = 0;
  words.scan(
      corpus, [&] { monitor.poll(); },
      [&](const Segment& segment) {
        ++segments;
        for (const int32_t word : segment.words) {
          seen[word] = {seen[word].segments + (seen[word].last != segments), segments};
        }
      });
  std::vector<float> idf(words.size());
  for (int32_t word = WordCounts::first_word; word < words.size(); ++word) {
    const double share = static_cast<double>(std::max<int64_t>(seen[word].segments, 1)) / segments;
    idf[word] = static_cast<float>(0.1 - std::log(share));
  }
  return idf;
}

}  // namespace deepnlp::core
