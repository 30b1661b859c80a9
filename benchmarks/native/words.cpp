// words MODEL TEXT: scores a text's words one at a time by their ids, as KenLM's benchmark does,
// and prints the words a second and the sum of their log-probabilities.
#include <chrono>
#include <deepnlp/deepnlp.hpp>
#include <fstream>
#include <iostream>
#include <sstream>

int main(int, char** arguments) {
  deepnlp::WordScorer scorer(deepnlp::load<deepnlp::LanguageModel>(arguments[1]));
  std::vector<char> state(scorer.state_size());
  scorer.begin(state.data());

  std::ifstream text(arguments[2]);
  std::vector<deepnlp::WordId> ids;
  std::chrono::duration<double> taken = {};
  double sum = 0, count = 0;
  for (std::string line; text;) {
    ids.clear();
    while (ids.size() < 100'000 && std::getline(text, line)) {
      std::istringstream words(line + " </s>");
      for (std::string word; words >> word;) {
        ids.push_back(scorer.find(word));
      }
    }
    const auto started = std::chrono::steady_clock::now();
    for (const deepnlp::WordId id : ids) {
      sum += scorer.advance(state.data(), id, state.data());
    }
    taken += std::chrono::steady_clock::now() - started;
    count += static_cast<double>(ids.size());
  }
  std::cout << count / taken.count() << ' ' << sum << '\n';
}
