// The text classifier, through the public C++ and C headers alone.
#include <cstring>

#include "allocations.h"
#include "deepnlp/deepnlp.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

TextClassifier film_classifier(const Options& options = {}) {
  TextClassifier::Data data;
  data.add_text("A fine film.", "good");
  check_rejects("weight", [&] { data.add_text("so so", {{"odd", 1}, {"good", -1}}); });
  check_rejects("weight", [&] { data.add_text("so so", "odd", -1); });
  check_rejects("UTF-8", [&] { data.add_text("\xffso", "odd"); });
  data.add_tokens({"A", "dull", "film", "."}, {{"bad", 1}, {"good", 0}}, 2);
  return TextClassifier::fit(data, options);
}

TEST(a_text_classifier_ranks_and_explains_also_after_loading) {
  const std::string bytes = film_classifier().quantize().to_bytes();
  const auto model = load_bytes<TextClassifier>(bytes.data(), bytes.size());
  Workspace workspace;
  CHECK(model.labels().size() == 2 && !model.is_multilabel(), "refused examples left labels");
  CHECK(model.predict("How DULL!", workspace) == "bad", "from text");
  const float of_tokens = model.predict_proba_tokens({"How", "dull", "!"}, workspace)[1];
  const View<const ScoredLabel> top = model.predict_top("How dull!", 5, workspace);
  CHECK(top.size() == 2 && top[0].label == "bad" && top[0].probability == of_tokens, of_tokens);

  const std::vector<Evidence> words = model.explain("Déjà dull, not fine", workspace, "good");
  CHECK(words.front().word == "fine" && words.back().start == 7, words.back().start);
  check_rejects("no label odd", [&] { model.explain("so", workspace, "odd"); });

  TextClassifier::Data more;
  more.add_text("How weird", "odd");
  CHECK(model.partial_fit(more).predict("weird", workspace) == "odd", "a new label");
}

TEST(a_text_classifier_allocates_nothing_once_warm) {
  for (const char* encoder : {"bag", "convolution"}) {
    const auto model = film_classifier(Options().set("encoder", encoder).set("multilabel", true));
    Workspace workspace;
    int64_t before = 0;
    for (int i = 0; i < 100; ++i) {
      if (i == 5) before = allocation_count();
      CHECK(model.predict(i % 2 ? "What a fine, naïve film" : "fine", workspace) == "good", i);
    }
    CHECK(allocation_count() == before && model.is_multilabel(), allocation_count() - before);
  }
}

TEST(c_trains_and_uses_a_text_classifier) {
  const auto text = [](const char* string) { return deepnlp_text{string, std::strlen(string)}; };
  const auto check_ok = [](deepnlp_status status) {
    CHECK(status == DEEPNLP_OK, deepnlp_last_error());
  };
  const deepnlp_weighted_label good = {text("good"), 1}, bad = {text("bad"), 1};
  const deepnlp_text tokens[] = {text("dull"), text("film")};
  deepnlp_text_data* data = nullptr;
  deepnlp_model *trained = nullptr, *model = nullptr;
  deepnlp_workspace* workspace = nullptr;
  check_ok(deepnlp_text_data_new(&data));
  check_ok(deepnlp_text_data_add_text(data, text("fine film"), &good, 1, 1));
  check_ok(deepnlp_text_data_add_tokens(data, tokens, 2, &bad, 1, 1));
  check_ok(deepnlp_classifier_fit(data, nullptr, nullptr, nullptr, &trained));
  check_ok(deepnlp_quantize(trained, &model));
  check_ok(deepnlp_workspace_new(&workspace));

  const float* shares = nullptr;
  check_ok(deepnlp_classifier_predict_proba_tokens(model, tokens, 2, workspace, &shares));
  const float of_tokens = shares[1];
  check_ok(deepnlp_classifier_predict_proba(model, text("dull film"), workspace, &shares));
  CHECK(shares[1] == of_tokens && of_tokens > 0.5, of_tokens);

  const deepnlp_scored_label* top = nullptr;
  const deepnlp_evidence* words = nullptr;
  size_t count = 0;
  check_ok(deepnlp_classifier_predict_top(model, text("dull film"), 1, workspace, &top, &count));
  CHECK(count == 1 && top->label.data[0] == 'b' && top->probability == of_tokens, count);
  check_ok(deepnlp_classifier_explain(model, text("so dull"), nullptr, workspace, &words, &count));
  CHECK(count == 2 && words->start == 3 && words->weight > 0, count);

  deepnlp_text_data_free(data);
  deepnlp_model_free(trained);
  deepnlp_model_free(model);
  deepnlp_workspace_free(workspace);
}

}  // namespace
}  // namespace deepnlp::testing
