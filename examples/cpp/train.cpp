// train DATA MODEL: learns from lines of a word and its tag, with a blank line between sentences.
#include <csignal>
#include <deepnlp/deepnlp.hpp>
#include <fstream>
#include <iostream>
#include <sstream>

namespace {

volatile std::sig_atomic_t interrupted = 0;

deepnlp::Tagger::Data read_sentences(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);

  deepnlp::Tagger::Data data;
  std::vector<std::string> words, tags;
  const auto end_sentence = [&] {
    if (!words.empty()) data.add(words, tags);
    words.clear();
    tags.clear();
  };
  for (std::string line, word, tag; std::getline(file, line);) {
    std::istringstream fields(line);
    if (!(fields >> word)) {
      end_sentence();
      continue;
    }
    if (!(fields >> tag)) throw std::runtime_error("this line has no tag: " + line);
    words.push_back(word);
    tags.push_back(tag);
  }
  end_sentence();
  return data;
}

bool report(const deepnlp::Progress& progress) {
  if (progress.latest) {
    std::cerr << "epoch " << progress.epochs_done << ": loss " << progress.latest->loss << '\n';
  }
  return !interrupted;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: train DATA MODEL\n";
    return 2;
  }
  std::signal(SIGINT, [](int) { interrupted = 1; });
  try {
    deepnlp::Options options;
    options.set("n_threads", 2).on_progress(report);
    deepnlp::Tagger::fit(read_sentences(argv[1]), options).save(argv[2]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
