#include "harness.h"

#include <cstdlib>
#include <iostream>
#include <map>

namespace deepnlp::testing {
namespace {

std::map<std::string, void (*)()>& tests() {
  static std::map<std::string, void (*)()> registered;
  return registered;
}

}  // namespace

bool register_test(const char* name, void (*body)()) {
  return tests().emplace(name, body).second;
}

}  // namespace deepnlp::testing

/// Runs the tests whose files or names contain the argument, or all of them. The device "cuda" is
/// the stand-in, unless DEEPNLP_CUDA_LIBRARY names the real library.
int main(int argc, char** argv) {
#ifdef STAND_IN
  setenv("DEEPNLP_CUDA_LIBRARY", STAND_IN, /*overwrite=*/0);
#endif
  int passed = 0, failed = 0;
  for (const auto& [name, body] : deepnlp::testing::tests()) {
    if (argc > 1 && name.find(argv[1]) == std::string::npos) continue;
    try {
      body();
      ++passed;
    } catch (const std::exception& error) {
      std::cout << "FAILED " << name << "\n  " << error.what() << "\n";
      ++failed;
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed > 0 || passed == 0;
}
