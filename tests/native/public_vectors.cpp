// Word vectors, through the public C++ and C headers alone.
#include <cstring>
#include <numeric>

#include "deepnlp/deepnlp.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

constexpr const char* plain_texts[] = {"muddy river bank floods", "muddy stream bank floods",
                                       "rich savings bank lends", "rich deposits bank lends"};

void fill_corpus(Corpus& corpus) {
  for (int i = 0; i < 400; ++i) {
    corpus.add_text(plain_texts[i % 4]);
  }
}

TEST(word_vectors_reach_a_classifier_with_their_subwords) {
  Corpus corpus;
  fill_corpus(corpus);
  corpus.add_tokens({"Rivers", "streams", "floods"});
  check_rejects("UTF-8", [&] { corpus.add_text("\xff"); });
  const std::string bytes =
      WordEmbedding::fit(corpus, Options().set("dim", 8).set("subwords", true)).to_bytes();
  const auto model = load_bytes<WordEmbedding>(bytes.data(), bytes.size());
  Workspace workspace;
  CHECK(model.dim() == 8 && model.words()[0] == "bank", model.words()[0]);
  CHECK(model.contains("RIVERS") && !model.contains("streaming"), "contains");
  const float first = model.look_up("streaming", workspace)[0];
  CHECK(first != 0 && model.transform("streaming 99", workspace)[0] == first, first);

  TextClassifier::Data data;
  data.add_text("river", "water");
  data.add_text("savings", "money");
  const auto classifier = TextClassifier::fit(data, Options().set_vectors(model));
  CHECK(classifier.predict("streaming", workspace) == "water", "by subwords");
  CHECK(classifier.predict("deposits", workspace) == "money", "by its vector");
  check_rejects("senses", [&] { SenseEmbedding{model}; });

  Corpus more;
  more.add_text("muddy creek floods");
  CHECK(model.partial_fit(more).contains("creek"), "a new word");
}

TEST(senses_in_c_equal_those_in_cpp) {
  const auto text = [](const char* chars) { return deepnlp_text{chars, std::strlen(chars)}; };
  deepnlp_corpus* corpus = nullptr;
  deepnlp_options* options = nullptr;
  deepnlp_model* model = nullptr;
  deepnlp_workspace* scratch = nullptr;
  bool failed = deepnlp_corpus_new(nullptr, &corpus) || deepnlp_options_new(&options) ||
                deepnlp_workspace_new(&scratch);
  for (int i = 0; i < 400; ++i) {
    failed = failed || deepnlp_corpus_add_text(corpus, text(plain_texts[i % 4]));
  }
  const deepnlp_word_use wet = {text("muddy river"), text("bank"), text("")};
  const deepnlp_word_use stream = {text(""), text("stream"), text("")};
  const float *shares = nullptr, *vector = nullptr;
  size_t count = 0, dim = 0;
  float similarity = 0;
  failed = failed || deepnlp_senses_fit(corpus, nullptr, nullptr, nullptr, &model) ||
           deepnlp_options_set_vectors_from(options, model) ||
           deepnlp_senses_similarity(model, wet, stream, scratch, &similarity) ||
           deepnlp_vectors_look_up(model, text("bank"), scratch, &vector, &dim) ||
           deepnlp_senses_probabilities(model, wet, scratch, &shares, &count);
  CHECK(!failed, deepnlp_last_error());
  CHECK(dim == 100 && count == 3, count);
  CHECK(std::abs(std::accumulate(shares, shares + count, -1.0)) < 1e-5, shares[0]);

  Corpus same;
  fill_corpus(same);
  const auto senses = SenseEmbedding::fit(same);
  Workspace workspace;
  const WordUse other = {"", "stream", ""};
  CHECK(senses.similarity({"muddy river", "bank", ""}, other, workspace) == similarity, similarity);
  CHECK(senses.similarity({"rich savings", "bank", ""}, other, workspace) < similarity, similarity);
  CHECK(senses.senses("bank", workspace).size() == 300, "three senses");
  deepnlp_workspace_free(scratch);
  deepnlp_model_free(model);
  deepnlp_options_free(options);
  deepnlp_corpus_free(corpus);
}

}  // namespace
}  // namespace deepnlp::testing
