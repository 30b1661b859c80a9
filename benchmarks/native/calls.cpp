// calls MODEL SENTENCES OTHER_SENTENCES: times one sentence a call through the public interface,
// and prints JSON. The files have a sentence on each line, with tabs between the tokens.
#include <algorithm>
#include <chrono>
#include <deepnlp/deepnlp.hpp>
#include <fstream>
#include <iostream>
#include <numeric>
#include <sstream>
#include <thread>

#include "../../tests/native/allocations.h"

namespace {

using Clock = std::chrono::steady_clock;
using Sentences = std::vector<std::vector<std::string>>;

constexpr int trials = 15;

Sentences read_sentences(const char* path) {
  Sentences sentences;
  std::ifstream file(path);
  for (std::string line, word; std::getline(file, line);) {
    std::istringstream words(line);
    sentences.emplace_back();
    while (std::getline(words, word, '\t')) {
      sentences.back().push_back(word);
    }
  }
  return sentences;
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Pass {
  double seconds = 1e9;
  double percentile_99 = 0;
  int64_t allocations = 0;
};

Pass tag_all(const deepnlp::Tagger& tagger, const Sentences& sentences,
             deepnlp::Workspace& workspace) {
  std::vector<double> times(sentences.size());
  const int64_t allocations_before = deepnlp::testing::allocation_count();
  for (size_t i = 0; i < sentences.size(); ++i) {
    const auto start = Clock::now();
    tagger.predict(sentences[i], workspace);
    times[i] = seconds_since(start);
  }
  const int64_t allocations = deepnlp::testing::allocation_count() - allocations_before;
  std::sort(times.begin(), times.end());
  return {std::accumulate(times.begin(), times.end(), 0.0), times[times.size() * 99 / 100],
          allocations};
}

/// The fastest of several passes, each with a new workspace that has first tagged `before`.
Pass best_pass(const deepnlp::Tagger& tagger, const Sentences& sentences, const Sentences& before) {
  Pass best;
  for (int trial = 0; trial < trials; ++trial) {
    deepnlp::Workspace workspace;
    if (!before.empty()) tag_all(tagger, before, workspace);
    const Pass pass = tag_all(tagger, sentences, workspace);
    if (pass.seconds < best.seconds) best = pass;
  }
  return best;
}

/// The time for each of the threads to tag both sets of sentences.
double time_threads(const deepnlp::Tagger& tagger, const Sentences& sentences,
                    const Sentences& others, int count) {
  const auto start = Clock::now();
  std::vector<std::thread> threads;
  for (int thread = 0; thread < count; ++thread) {
    threads.emplace_back([&] {
      deepnlp::Workspace workspace;
      tag_all(tagger, others, workspace);
      tag_all(tagger, sentences, workspace);
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  return seconds_since(start);
}

void print(const char* name, const Pass& pass) {
  std::cout << '"' << name << "\": [" << pass.seconds << ", " << pass.percentile_99 << ", "
            << pass.allocations << "], ";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const auto tagger = deepnlp::load<deepnlp::Tagger>(argv[1]);
  const Sentences sentences = read_sentences(argv[2]), others = read_sentences(argv[3]);

  std::cout << '{';
  print("new", best_pass(tagger, sentences, {}));
  print("running", best_pass(tagger, sentences, others));
  print("repeated", best_pass(tagger, sentences, sentences));

  double one = 1e9, two = 1e9;
  for (int trial = 0; trial < trials; ++trial) {
    one = std::min(one, time_threads(tagger, sentences, others, 1));
    two = std::min(two, time_threads(tagger, sentences, others, 2));
  }
  std::cout << "\"two_threads\": " << 2 * one / two << "}\n";
}
