#include <cstring>
#include <thread>
#include <vector>

#include "deepnlp/deepnlp.h"
#include "harness.h"

#define CHECK_OK(call) CHECK((call) == DEEPNLP_OK, deepnlp_last_error())
#define CHECK_STATUS(call, status, message) \
  CHECK((call) == (status) && std::strstr(deepnlp_last_error(), (message)), deepnlp_last_error())

namespace deepnlp::testing {
namespace {

deepnlp_text text(const char* string) {
  return {string, std::strlen(string)};
}

std::string_view view(deepnlp_text text) {
  return {text.data, text.size};
}

const deepnlp_text words[] = {text("Fly"), text("to"), text("York")};
const deepnlp_text tags[] = {text("O"), text("O"), text("B-TO")};
const deepnlp_tokens sentence = {words, 3, 0};

struct Handles {
  Handles() {
    CHECK_OK(deepnlp_tagger_data_new(&data));
    CHECK_OK(deepnlp_options_new(&options));
    CHECK_OK(deepnlp_workspace_new(&workspace));
  }

  ~Handles() {
    deepnlp_tagger_data_free(data);
    deepnlp_phrase_data_free(phrases);
    deepnlp_options_free(options);
    deepnlp_workspace_free(workspace);
    deepnlp_model_free(model);
    deepnlp_model_free(second);
  }

  deepnlp_tagger_data* data = nullptr;
  deepnlp_phrase_data* phrases = nullptr;
  deepnlp_options* options = nullptr;
  deepnlp_workspace* workspace = nullptr;
  deepnlp_model* model = nullptr;
  deepnlp_model* second = nullptr;
};

TEST(c_trains_copies_and_tags) {
  Handles c;
  CHECK_OK(deepnlp_tagger_data_add(c.data, sentence, tags));
  CHECK_OK(deepnlp_options_set(c.options, "hidden", "[16, 8]"));
  CHECK_OK(deepnlp_tagger_fit(c.data, c.options, nullptr, nullptr, &c.model));
  void* bytes = nullptr;
  size_t size = 0;
  CHECK_OK(deepnlp_to_bytes(c.model, &bytes, &size));
  CHECK_OK(deepnlp_load_bytes(bytes, size, &c.second));
  deepnlp_bytes_free(bytes);

  const char *kind = nullptr, *settings = nullptr;
  CHECK_OK(deepnlp_model_kind(c.second, &kind));
  CHECK_OK(deepnlp_model_settings(c.second, &settings));
  CHECK(std::strcmp(kind, "tagger") == 0 && std::strstr(settings, "[16,8]"), settings);

  deepnlp_text found[3];
  CHECK_OK(deepnlp_tagger_predict(c.second, sentence, c.workspace, found));
  CHECK(view(found[2]) == "B-TO", view(found[2]));
  const deepnlp_document* document = nullptr;
  CHECK_OK(deepnlp_tagger_annotate(c.second, text("Fly to York\n\nFly to York"), c.workspace,
                                   &document));
  CHECK(document->sentence_count == 2 && document->span_count == 2, document->span_count);
  CHECK(document->sentences[1].spans[0].start == 20, document->sentences[1].spans[0].start);
  CHECK_OK(deepnlp_tagger_annotate_tokens(c.second, sentence, c.workspace, &document));
  CHECK(view(document->text) == "Fly to York", view(document->text));
}

TEST(c_feature_columns_and_continuing) {
  Handles c;
  const deepnlp_text fields[] = {text("bank"), text("NN"), text("bank"), text("VB")};
  const deepnlp_text senses[] = {text("thing"), text("act")};
  CHECK_OK(deepnlp_tagger_data_add(c.data, {fields, 2, 1}, senses));
  CHECK_OK(deepnlp_tagger_fit(c.data, nullptr, c.data, nullptr, &c.model));
  CHECK_OK(deepnlp_tagger_fit(c.data, nullptr, nullptr, c.model, &c.second));
  deepnlp_text found[2];
  CHECK_OK(deepnlp_tagger_predict(c.second, {fields, 2, 1}, c.workspace, found));
  CHECK(view(found[0]) == "thing" && view(found[1]) == "act", view(found[0]));
}

TEST(c_callbacks_warn_and_cancel) {
  Handles c;
  const deepnlp_labeled_span span = {7, 10, text("TO")};
  CHECK_OK(deepnlp_tagger_data_add_text(c.data, text("Fly to York"), &span, 1));
  CHECK_OK(deepnlp_options_set(c.options, "bad_spans", "expand"));
  std::string warning;
  const auto keep = [](const char* message, void* out) {
    *static_cast<std::string*>(out) = message;
  };
  const auto until_a_loss = [](const deepnlp_progress* progress, void*) -> int {
    return std::isnan(progress->loss);
  };
  CHECK_OK(deepnlp_options_on_warning(c.options, keep, &warning));
  CHECK_OK(deepnlp_options_on_progress(c.options, until_a_loss, nullptr));
  CHECK_STATUS(deepnlp_tagger_fit(c.data, c.options, nullptr, nullptr, &c.model), DEEPNLP_CANCELED,
               "canceled");
  CHECK(c.model == nullptr && warning.find("\"Yor\"") != warning.npos, warning);

  const auto throwing = [](const deepnlp_progress*, void*) -> int { throw 7; };
  CHECK_OK(deepnlp_options_on_progress(c.options, throwing, nullptr));
  CHECK_STATUS(deepnlp_tagger_fit(c.data, c.options, nullptr, nullptr, &c.model), DEEPNLP_INTERNAL,
               "callback");
}

TEST(c_failures_are_statuses_with_a_message_for_each_thread) {
  Handles c;
  CHECK_STATUS(deepnlp_load_bytes("junk", 4, &c.model), DEEPNLP_MODEL_FILE, "the data");
  CHECK_STATUS(deepnlp_load(nullptr, &c.model), DEEPNLP_INVALID_INPUT, "the path is null");
  CHECK_STATUS(deepnlp_save(nullptr, "x"), DEEPNLP_INVALID_INPUT, "the model is null");
  CHECK_STATUS(deepnlp_tagger_data_add(c.data, sentence, nullptr), DEEPNLP_INVALID_INPUT, "tags");
  CHECK_STATUS(deepnlp_load("absent", &c.model), DEEPNLP_FILE_NOT_FOUND, "absent");
  std::thread([] { deepnlp_options_new(nullptr); }).join();
  CHECK(std::strstr(deepnlp_last_error(), "absent"), deepnlp_last_error());
}

TEST(c_classifies_rows) {
  Handles c;
  const float values[] = {-1, 1};
  const deepnlp_text labels[] = {text("low"), text("high")};
  const deepnlp_mlp_data data = {{values, 2, 1, nullptr, nullptr}, labels};
  CHECK_OK(deepnlp_mlp_fit(&data, nullptr, &data, nullptr, &c.model));

  deepnlp_text found[3];
  float probabilities[4];
  const deepnlp_text* names = nullptr;
  size_t count = 0;
  CHECK_OK(deepnlp_mlp_predict(c.model, data.rows, c.workspace, found));
  CHECK_OK(deepnlp_mlp_predict_proba(c.model, data.rows, c.workspace, probabilities));
  CHECK_OK(deepnlp_model_labels(c.model, &names, &count));
  CHECK(view(found[0]) == "low" && count == 2 && view(names[1]) == "low", view(found[0]));
  CHECK(probabilities[1] > 0.5 && probabilities[2] > 0.5, probabilities[1]);
  CHECK_STATUS(deepnlp_tagger_predict(c.model, sentence, c.workspace, found), DEEPNLP_INVALID_INPUT,
               "kind 'mlp'");
}

TEST(c_learns_and_labels_trees) {
  Handles c;
  CHECK_OK(deepnlp_phrase_data_new(&c.phrases));
  CHECK_OK(deepnlp_phrase_data_add_labeled_tree(c.phrases, text("(bad not (good fine))")));
  const deepnlp_weighted_label good = {text("good"), 1};
  CHECK_OK(deepnlp_phrase_data_add_tree(c.phrases, text("(S so fine)"), &good, 1));
  CHECK_STATUS(deepnlp_phrase_data_add_labeled_tree(c.phrases, text("(bad")), DEEPNLP_INVALID_INPUT,
               "never closed");
  CHECK_OK(deepnlp_trees_fit(c.phrases, nullptr, nullptr, nullptr, &c.model));

  const deepnlp_phrase_tree* found = nullptr;
  CHECK_OK(deepnlp_annotate_tree(c.model, text("(_ not fine)"), c.workspace, &found));
  CHECK(found->word_count == 2 && found->phrase_count == 3, found->phrase_count);
  CHECK(view(found->label) == "bad" && view(found->phrases[1].label) == "good", "the labels");
  CHECK_STATUS(deepnlp_annotate_tree_of_text(c.model, text("fine"), c.workspace, &found),
               DEEPNLP_INVALID_INPUT, "is not a tree");
}

TEST(c_trains_a_parser) {
  Handles c;
  const deepnlp_text treebank = text("(S (V Fly) (PP (P to) (N York)))\n(S (V Fly))");
  CHECK_OK(deepnlp_parser_fit(treebank, nullptr, nullptr, nullptr, &c.model));
  CHECK_OK(deepnlp_parser_fit(treebank, nullptr, &treebank, c.model, &c.second));
  const deepnlp_parse* found = nullptr;
  CHECK_OK(deepnlp_parser_parse(c.second, text("Fly"), c.workspace, &found));
  CHECK(view(found->brackets) == "(S (V Fly))" && !found->fell_back, view(found->brackets));
  CHECK_OK(deepnlp_parser_parse_tokens(c.second, words, 3, c.workspace, &found));
  CHECK(found->word_count == 3 && found->constituent_count == 5, view(found->brackets));
  CHECK(view(found->constituents[2].label) == "PP" && found->constituents[2].start == 1, "PP");
}

TEST(c_gives_a_tree_classifier_a_parser) {
  Handles c;
  CHECK_OK(deepnlp_parser_fit(text("(S (A so) (B fine))"), nullptr, nullptr, nullptr, &c.model));
  CHECK_OK(deepnlp_options_set_parser(c.options, c.model));
  CHECK_OK(deepnlp_phrase_data_new(&c.phrases));
  const deepnlp_weighted_label good = {text("good"), 1};
  const deepnlp_weighted_label bad = {text("bad"), 1};
  CHECK_OK(deepnlp_phrase_data_add_text(c.phrases, text("so fine"), &good, 1));
  CHECK_OK(deepnlp_phrase_data_add_text(c.phrases, text("so dull"), &bad, 1));
  CHECK_STATUS(deepnlp_rae_fit(c.phrases, c.options, nullptr, nullptr, &c.second),
               DEEPNLP_INVALID_INPUT, "a parser does not apply");
  CHECK_OK(deepnlp_trees_fit(c.phrases, c.options, nullptr, nullptr, &c.second));
  const deepnlp_phrase_tree* found = nullptr;
  CHECK_OK(deepnlp_annotate_tree_of_text(c.second, text("so fine"), c.workspace, &found));
  CHECK(view(found->label) == "good" && found->phrase_count == 3, view(found->label));
}

TEST(c_trains_an_autoencoder_on_text) {
  Handles c;
  CHECK_OK(deepnlp_phrase_data_new(&c.phrases));
  const deepnlp_weighted_label trip = {text("trip"), 1};
  const deepnlp_weighted_label votes[] = {{text("trip"), 1}, {text("meal"), 9}};
  CHECK_OK(deepnlp_phrase_data_add_tokens(c.phrases, words, 3, &trip, 1));
  CHECK_OK(deepnlp_phrase_data_add_text(c.phrases, text("Warm soup, please"), votes, 2));
  CHECK_OK(deepnlp_phrase_data_add_text(c.phrases, text("Hello"), nullptr, 0));
  CHECK_OK(deepnlp_rae_fit(c.phrases, nullptr, nullptr, nullptr, &c.model));
  CHECK_OK(deepnlp_rae_fit(c.phrases, nullptr, c.phrases, c.model, &c.second));

  const deepnlp_phrase_tree* found = nullptr;
  CHECK_OK(deepnlp_annotate_tree_of_text(c.second, text("Warm soup"), c.workspace, &found));
  CHECK(view(found->label) == "meal" && view(found->words[1]) == "soup", view(found->label));
  CHECK_OK(deepnlp_annotate_tree_of_tokens(c.second, words, 3, c.workspace, &found));
  CHECK(view(found->label) == "trip" && found->phrases[4].end == 3, view(found->label));
}

TEST(c_detects_paraphrases) {
  Handles own;
  const deepnlp_sentence_pair pairs[] = {{text("it rains"), text("it rains hard"), text("same")},
                                         {text("it rains"), text("dogs bark"), text("other")},
                                         {text("no label here"), {}, {}}};
  const deepnlp_sentence_pairs data = {pairs, 3};
  CHECK_OK(deepnlp_paraphrase_fit(&data, nullptr, &data, nullptr, &own.model));
  deepnlp_prediction found;
  CHECK_OK(deepnlp_paraphrase_predict(own.model, text("we sing"), text("we sing well"),
                                      own.workspace, &found));
  CHECK(view(found.label) == "same" && found.probabilities[0] > 0.5, view(found.label));
  CHECK_STATUS(deepnlp_paraphrase_fit(nullptr, nullptr, nullptr, nullptr, &own.second),
               DEEPNLP_INVALID_INPUT, "null");
}

TEST(c_classifies_relations) {
  Handles own;
  const deepnlp_mentions mentions[] = {{text("fog causes rain"), 0, 3, 11, 15},
                                       {text("tea in pots"), 0, 3, 7, 11}};
  const deepnlp_text labels[] = {text("cause"), text("content")};
  const deepnlp_relations data = {mentions, labels, 2};
  CHECK_OK(deepnlp_relations_fit(&data, nullptr, nullptr, nullptr, &own.model));
  deepnlp_prediction found;
  CHECK_OK(deepnlp_relations_predict(own.model, mentions[1], own.workspace, &found));
  CHECK(view(found.label) == "content", view(found.label));
  CHECK_STATUS(
      deepnlp_relations_predict(own.model, {text("é b"), 0, 1, 3, 4}, own.workspace, &found),
      DEEPNLP_INVALID_INPUT, "cuts a character");
}

TEST(c_parses_scenes) {
  Handles own;
  const float features[] = {0, 1, 1, 0, 1, 0};
  const int32_t edges[] = {0, 1, 2, 1};
  const deepnlp_text labels[] = {text("sky"), text("sea"), text("sea")};
  const deepnlp_scene scene = {{features, 3, 2, nullptr, nullptr}, edges, 2, labels};
  const deepnlp_scenes data = {&scene, 1};
  CHECK_OK(deepnlp_scenes_fit(&data, nullptr, nullptr, nullptr, &own.model));
  deepnlp_scene_parse found;
  CHECK_OK(deepnlp_scenes_parse(own.model, scene, own.workspace, &found));
  CHECK(view(found.labels[0]) == "sky" && view(found.labels[2]) == "sea", view(found.labels[0]));
  CHECK(std::vector(found.merges, found.merges + 4) == std::vector({1, 2, 0, 3}), found.merges[0]);
}

}  // namespace
}  // namespace deepnlp::testing
