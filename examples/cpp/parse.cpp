// parse MODEL [TREEBANK]: prints the lemma, tag, head and relation of each word on standard input.
// Given a TREEBANK in CoNLL-U, it first trains the MODEL on that.
#include <deepnlp/deepnlp.hpp>
#include <fstream>
#include <iostream>
#include <sstream>

namespace {

void train(const char* treebank, const char* model) {
  std::ostringstream text;
  text << std::ifstream(treebank).rdbuf();
  deepnlp::Annotator::Data data;
  data.add_conllu(text.str(), treebank);
  deepnlp::Annotator::fit(data).save(model);
}

void print(const deepnlp::AnnotatedSentence& sentence) {
  for (const deepnlp::Word& word : sentence.tokens) {
    const size_t head = word.head;
    std::cout << word.text << '\t' << word.lemma << '\t' << word.upos << '\t' << word.deprel << '\t'
              << (head == 0 ? "-" : sentence.tokens[head - 1].text) << '\n';
  }
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    std::cerr << "usage: parse MODEL [TREEBANK] < TEXT\n";
    return 2;
  }
  try {
    if (argc == 3) train(argv[2], argv[1]);
    const auto annotator = deepnlp::load<deepnlp::Annotator>(argv[1]);
    deepnlp::Workspace workspace;
    for (std::string line; std::getline(std::cin, line);) {
      for (const deepnlp::AnnotatedSentence& sentence : annotator.annotate(line, workspace)) {
        print(sentence);
      }
    }
  } catch (const deepnlp::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
