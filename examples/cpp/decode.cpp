// decode MODEL: a beam search with a language model. Each word of a line may be alternatives, such
// as "a|an", and it prints the likeliest choice of them.
#include <algorithm>
#include <deepnlp/deepnlp.hpp>
#include <iostream>
#include <map>
#include <sstream>

namespace {

struct Path {
  std::string text;
  double score;
};

/// By the model's state: of paths with the same future, only the best need be kept.
using Beam = std::map<std::string, Path>;

Beam extend(deepnlp::WordScorer& scorer, const Beam& beam, const std::string& alternatives) {
  Beam extended;
  std::string next(scorer.state_size(), '\0');
  for (const auto& [state, path] : beam) {
    std::istringstream words(alternatives);
    for (std::string word; std::getline(words, word, '|');) {
      const deepnlp::WordId id = scorer.find(word);
      const Path longer = {id == deepnlp::sentence_end ? path.text : path.text + " " + word,
                           path.score + scorer.advance(state.data(), id, next.data())};
      Path& kept = extended.try_emplace(next, longer).first->second;
      if (longer.score > kept.score) kept = longer;
    }
  }
  return extended;
}

void prune(Beam& beam) {
  constexpr size_t width = 16;
  const auto is_worse = [](const auto& a, const auto& b) {
    return a.second.score < b.second.score;
  };
  while (beam.size() > width) {
    beam.erase(std::min_element(beam.begin(), beam.end(), is_worse));
  }
}

std::string decode(deepnlp::WordScorer& scorer, const std::string& line) {
  std::string start(scorer.state_size(), '\0');
  scorer.begin(start.data());
  Beam beam = {{start, {"", 0}}};
  std::istringstream positions(line + " </s>");
  for (std::string alternatives; positions >> alternatives;) {
    beam = extend(scorer, beam, alternatives);
    prune(beam);
  }
  const std::string& best = beam.begin()->second.text;  // All paths end in the same state.
  return best.empty() ? best : best.substr(1);
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) {
    std::cerr << "usage: decode MODEL < lines\n";
    return 2;
  }
  deepnlp::WordScorer scorer(deepnlp::load<deepnlp::LanguageModel>(arguments[1]));
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << decode(scorer, line) << '\n';
  }
} catch (const deepnlp::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
