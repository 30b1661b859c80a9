#include <filesystem>
#include <future>

#include "any_model.h"
#include "harness.h"

namespace deepnlp::testing {
namespace {

/// The threads start on a model that has just been loaded, and so race for whatever it makes
/// lazily.
TEST(threads_share_a_saved_model_of_each_kind) {
  int models = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(SAVED_MODELS)) {
    if (file.path().extension() != ".safetensors") continue;
    const Model model = load(file.path().string());
    const auto predict_twice = [&] {
      Workspace workspace;
      predict_with_any(model, workspace);
      return predict_with_any(model, workspace);
    };
    std::future<std::string> results[3];
    for (auto& result : results) {
      result = std::async(std::launch::async, predict_twice);
    }
    const std::string expected = predict_twice();
    for (auto& result : results) {
      CHECK(!expected.empty() && result.get() == expected, file.path().string());
    }
    ++models;
  }
  CHECK(models > 25, models);
}

}  // namespace
}  // namespace deepnlp::testing
