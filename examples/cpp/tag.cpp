// tag MODEL: tags each line of standard input, with several threads sharing one model.
#include <deepnlp/deepnlp.hpp>
#include <future>
#include <iostream>

namespace {

std::string tag_lines(const deepnlp::Tagger& tagger, deepnlp::View<const std::string> lines) {
  deepnlp::Workspace workspace;  // One for each thread.
  std::string out;
  for (const std::string& line : lines) {
    const char* space = "";
    for (const deepnlp::Token& token : tagger.annotate(line, workspace).tokens) {
      out.append(space).append(token.text).append("/").append(token.tag);
      space = " ";
    }
    out += '\n';
  }
  return out;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: tag MODEL < TEXT\n";
    return 2;
  }
  try {
    const auto tagger = deepnlp::load<deepnlp::Tagger>(argv[1]);
    std::vector<std::string> lines;
    for (std::string line; std::getline(std::cin, line);) {
      lines.push_back(line);
    }

    constexpr size_t threads = 4;
    std::vector<std::future<std::string>> shares;
    for (size_t thread = 0; thread < threads; ++thread) {
      const size_t begin = lines.size() * thread / threads;
      const size_t end = lines.size() * (thread + 1) / threads;
      const deepnlp::View<const std::string> share(lines.data() + begin, end - begin);
      shares.push_back(std::async(std::launch::async, tag_lines, tagger, share));
    }
    for (auto& share : shares) {
      std::cout << share.get();
    }
  } catch (const deepnlp::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
