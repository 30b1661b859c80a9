// Language models, through the public C++ and C headers alone.
#include <cstring>
#include <filesystem>
#include <numeric>
#include <random>

#include "allocations.h"
#include "deepnlp/deepnlp.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

constexpr const char* pet_sentences[] = {"the cat purrs", "the dog barks loudly", "a dog barks"};

std::vector<LanguageModel> every_language_model() {
  Corpus corpus("whitespace");
  for (int i = 0; i < 90; ++i) {
    corpus.add_text(pet_sentences[i % 3]);
  }
  std::vector<LanguageModel> models = {NgramModel::fit(corpus, Options().set("order", 3))};
  const std::pair<const char*, const char*> shapes[] = {{"feedforward", "classes"},
                                                        {"log-bilinear", "shortlist"},
                                                        {"recurrent", "tree"},
                                                        {"lstm", "sampled"}};
  for (const auto& [architecture, output] : shapes) {
    models.push_back(LanguageModel::fit(
        corpus, Options().set("architecture", architecture).set("output", output).set("dim", 16)));
  }
  models.push_back(InterpolatedModel(models, {1, 1, 1, 1, 1}));
  return models;
}

TEST(hypotheses_that_take_turns_score_as_whole_sentences_do) {
  const std::vector<std::string> sentences[] = {{"the", "dog", "barks", "loudly", "</s>"},
                                                {"the", "unheard", "cat", "purrs", "</s>"}};
  for (const LanguageModel& model : every_language_model()) {
    WordScorer scorer(model);
    Workspace workspace;
    std::string start(scorer.state_size() + 1, '\0');  // The states are not aligned.
    scorer.begin(&start[1]);
    std::string states[] = {start, start};
    for (size_t step = 0; step < 10; ++step) {
      const std::vector<std::string>& words = sentences[step % 2];
      char* state = &states[step % 2][1];
      const WordId word = scorer.find(words[step / 2]);
      const float expected = model.log_probabilities(words, workspace)[step / 2];
      CHECK_NEAR(std::log(scorer.probabilities(state)[word]), expected, 1e-4);
      CHECK_NEAR(scorer.advance(state, word, state), expected, 1e-4);
    }
    CHECK(states[0] == start && states[1] == start, model.settings());
    check_rejects("no word of id", [&] { scorer.advance(&start[1], 99, &start[1]); });
  }
}

TEST(a_scorer_in_steady_use_allocates_nothing_and_survives_any_state) {
  std::mt19937 random;
  for (const LanguageModel& model : every_language_model()) {
    WordScorer scorer(model);
    std::string state(scorer.state_size(), '\0');
    const auto walk = [&] {
      scorer.begin(state.data());
      for (WordId word = 8; word >= 0; --word) {
        scorer.advance(state.data(), word, state.data());
      }
    };
    walk();
    walk();
    const int64_t before = allocation_count();
    walk();
    CHECK(allocation_count() == before, model.settings());

    for (int trial = 0; trial < 20; ++trial) {
      std::generate(state.begin() + 4 * (trial % 2), state.end(), std::ref(random));
      try {
        scorer.advance(state.data(), 2, state.data());
      } catch (const Error& error) {
        CHECK(error.code() == ErrorCode::invalid_input, error.what());
      }
    }
  }
}

TEST(an_ngram_state_forgets_what_cannot_matter) {
  WordScorer scorer(every_language_model()[0]);
  const auto state_after = [&](std::initializer_list<const char*> words) {
    std::string state(scorer.state_size(), '\0');
    scorer.begin(state.data());
    for (const char* word : words) {
      scorer.advance(state.data(), scorer.find(word), state.data());
    }
    return state;
  };
  CHECK(scorer.state_size() == 16, scorer.state_size());
  CHECK(state_after({"the", "dog", "barks"}) == state_after({"a", "dog", "barks"}), "too old");
  CHECK(state_after({"cat", "dog"}) == state_after({"purrs", "dog"}), "never seen");
  CHECK(state_after({"the", "dog"}) != state_after({"a", "dog"}), "both seen");
}

TEST(a_language_model_samples_and_continues) {
  const std::vector<LanguageModel> models = every_language_model();
  Workspace workspace;
  const View<const WordId> drawn = models[0].sample("the cat", 7, workspace, 0.1);
  CHECK(drawn.size() == 1 && models[0].words()[drawn[0]] == "purrs", drawn.size());
  Corpus more("whitespace");
  more.add_text("a cow moos");
  CHECK(models[1].partial_fit(more).words().back() == "moos", "a new word");
  check_rejects("not 'ngram'", [&] { (void)models[0].partial_fit(more); });
  const InterpolatedModel mixed = InterpolatedModel::fit({models[0], NgramModel::fit(more)}, more);
  CHECK(mixed.weights()[1] > 0.9, mixed.weights()[1]);
}

TEST(language_models_in_c) {
  const auto text = [](const char* chars) { return deepnlp_text{chars, std::strlen(chars)}; };
  const auto ok = [](deepnlp_status status) { CHECK(status == DEEPNLP_OK, deepnlp_last_error()); };
  const std::string path = std::filesystem::temp_directory_path() /
                           core::join("deepnlp-", std::random_device()(), ".arpa");
  deepnlp_corpus* corpus = nullptr;
  deepnlp_model *counted = nullptr, *parts[2] = {}, *mixed = nullptr;
  ok(deepnlp_corpus_new("whitespace", &corpus));
  ok(deepnlp_corpus_add_text(corpus, text("the cat purrs")));
  ok(deepnlp_ngram_fit(corpus, nullptr, &counted));
  ok(deepnlp_ngram_write_arpa(counted, path.c_str()));
  ok(deepnlp_ngram_read_arpa(path.c_str(), &parts[0]));
  std::filesystem::remove(path);
  ok(deepnlp_lm_fit(corpus, nullptr, nullptr, nullptr, &parts[1]));
  ok(deepnlp_interpolated_fit(parts, 2, corpus, &mixed));

  deepnlp_workspace* workspace = nullptr;
  deepnlp_scorer* scorer = nullptr;
  const float *scores = nullptr, *probabilities = nullptr;
  size_t count = 0, state_size = 0;
  int32_t word = 0;
  float score = 0;
  ok(deepnlp_workspace_new(&workspace));
  ok(deepnlp_lm_log_probabilities(mixed, text("the cat"), workspace, &scores, &count));
  ok(deepnlp_scorer_new(mixed, &scorer, &state_size));
  std::string state(state_size, '\0');
  ok(deepnlp_scorer_begin(scorer, state.data()));
  ok(deepnlp_scorer_word(scorer, text("the"), &word));
  ok(deepnlp_scorer_advance(scorer, state.data(), word, state.data(), &score));
  ok(deepnlp_scorer_probabilities(scorer, state.data(), &probabilities));
  CHECK(count == 3 && word == 2, count);
  CHECK_NEAR(score, scores[0], 1e-5);
  CHECK_NEAR(std::log(probabilities[3]), scores[1], 1e-5);
  CHECK(deepnlp_scorer_begin(scorer, nullptr) == DEEPNLP_INVALID_INPUT, "a null state");
  CHECK(deepnlp_ngram_write_arpa(mixed, path.c_str()) == DEEPNLP_INVALID_INPUT, "not n-grams");

  deepnlp_scorer_free(scorer);
  deepnlp_workspace_free(workspace);
  deepnlp_corpus_free(corpus);
  for (deepnlp_model* model : {counted, parts[0], parts[1], mixed}) {
    deepnlp_model_free(model);
  }
}

}  // namespace
}  // namespace deepnlp::testing
