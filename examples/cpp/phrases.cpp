// phrases MODEL: labels every phrase of the bracketed trees on standard input.
#include <deepnlp/deepnlp.hpp>
#include <iostream>
#include <iterator>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: phrases MODEL < TREES\n";
    return 2;
  }
  try {
    const auto model = deepnlp::load<deepnlp::RecursiveModel>(argv[1]);
    const std::string brackets(std::istreambuf_iterator<char>(std::cin), {});
    deepnlp::Workspace workspace;
    for (const deepnlp::Tree& tree : deepnlp::Tree::parse_all(brackets)) {
      const deepnlp::PhraseTree found = model.annotate(tree, workspace);
      for (const deepnlp::Phrase& phrase : found.phrases) {
        std::cout << phrase.label;
        for (size_t word = phrase.start; word < phrase.end; ++word) {
          std::cout << ' ' << found.words[word];
        }
        std::cout << '\n';
      }
    }
  } catch (const deepnlp::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
