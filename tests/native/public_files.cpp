// A model and its file, and the labels that a classifier refuses, from C++ and C.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "deepnlp/deepnlp.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

TEST(a_model_is_read_from_its_file_unless_it_is_mapped) {
  const std::string path =
      std::filesystem::temp_directory_path() / core::join("deepnlp-model-", getpid());
  std::filesystem::copy_file(SAVED_MODELS "/format-1/tagger.safetensors", path);
  const auto read = load<Tagger>(path);
  const std::string expected = read.to_bytes();
  CHECK(load_mapped<Tagger>(path).to_bytes() == expected, "mapped from C++");

  deepnlp_model *from_c = nullptr, *mapped = nullptr;
  CHECK(deepnlp_load(path.c_str(), &from_c) == DEEPNLP_OK, deepnlp_last_error());
  CHECK(deepnlp_load_mapped(path.c_str(), &mapped) == DEEPNLP_OK, deepnlp_last_error());
  deepnlp_model_free(mapped);

  std::ofstream(path) << "overwritten in place";
  CHECK(read.to_bytes() == expected, "read from C++");
  CHECK(deepnlp_save(from_c, path.c_str()) == DEEPNLP_OK, deepnlp_last_error());
  CHECK(load(path).to_bytes() == expected, "read from C");
  deepnlp_model_free(from_c);
  std::filesystem::remove(path);
}

TEST(a_classifier_refuses_one_class_and_continuous_targets) {
  TextClassifier::Data one, two, measured;
  one.add_text("fine", "good");
  two.add_text("fine", "good");
  two.add_text("dull", "bad");
  for (int number = 0; number < 20; ++number) {
    measured.add_text("fine", core::join(number, ".25"));
  }
  check_rejects("only one class, 'good'", [&] { (void)TextClassifier::fit(one); });
  check_rejects("20 different numbers", [&] { (void)TextClassifier::fit(measured); });
  CHECK(TextClassifier::fit(two).partial_fit(one).labels().size() == 2, "continuing");
}

}  // namespace
}  // namespace deepnlp::testing
