// annotate MODEL: gives the tags, chunks, names, roles and tree of each sentence on standard input.
// `deepnlp --english-model` prints the path of the English MODEL.
#include <deepnlp/deepnlp.hpp>
#include <iostream>

namespace {

void print_spans(const char* title, const std::vector<deepnlp::Span>& spans) {
  if (spans.empty()) return;
  std::cout << title;
  for (const deepnlp::Span& span : spans) {
    std::cout << " [" << span.label << ' ' << span.text << ']';
  }
  std::cout << '\n';
}

void print(const deepnlp::AnnotatedSentence& sentence) {
  std::cout << "tags  ";
  for (const deepnlp::Word& word : sentence.tokens) {
    std::cout << ' ' << word.text << '/' << word.upos;
  }
  std::cout << '\n';
  print_spans("chunks", sentence.chunks);
  print_spans("names ", sentence.names);
  for (const auto& [predicate, arguments] : sentence.roles) {
    std::vector<deepnlp::Span> spans = {predicate};
    spans.insert(spans.end(), arguments.begin(), arguments.end());
    print_spans("roles ", spans);
  }
  std::cout << "tree   " << sentence.tree->to_string() << "\n\n";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: annotate MODEL < TEXT\n";
    return 2;
  }
  try {
    const auto english = deepnlp::load<deepnlp::Annotator>(argv[1]);
    deepnlp::Workspace workspace;
    for (std::string line; std::getline(std::cin, line);) {
      for (const deepnlp::AnnotatedSentence& sentence : english.annotate(line, workspace)) {
        print(sentence);
      }
    }
  } catch (const deepnlp::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
