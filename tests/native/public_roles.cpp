// The multi-task tagger, the role labeller and the annotator, through the public C++ and C headers.
#include "deepnlp/deepnlp.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

deepnlp_text c_text(std::string_view text) {
  return {text.data(), text.size()};
}

std::string_view view_of(deepnlp_text text) {
  return {text.data, text.size};
}

const deepnlp_text c_words[] = {c_text("Dogs"), c_text("chase"), c_text("cats")};

TEST(a_multitask_tagger_gives_every_task_and_uses_word_lists) {
  MultiTaskTagger::Data data;
  data.add("tags", {"Ada", "sings"}, {"NOUN", "VERB"});
  check_rejects("2 tokens but 1 tags", [&] { data.add("refused", {"a", "b"}, {"X"}); });
  data.add("names", {"to", "York"}, {"O", "B-LOC"});
  data.add_unlabeled({"Ada", "sings", "to", "York"});
  Options options;
  options.set("hidden", 16).add_gazetteer({"York", "Hull"}).set_clusters({"Ada"}, {"01"});
  const std::string bytes = MultiTaskTagger::fit(data, options).to_bytes();
  const auto model = load_bytes<MultiTaskTagger>(bytes.data(), bytes.size());
  CHECK(model.tasks() == (std::vector<std::string_view>{"tags", "names"}), model.tasks().size());

  Workspace workspace;
  CHECK(model.predict({"Ada", "sings"}, workspace)[0][1] == "VERB", "the first task");
  CHECK(model.predict({"to", "York"}, workspace)[1][1] == "B-LOC", "the second");
  CHECK(model.predict({}, workspace)[1].empty(), "an empty sentence");
  check_rejects("gazetteers and clusters do not apply",
                [&] { RoleLabeler::fit({{{"go"}, {{0}}}}, options); });
}

TEST(a_role_labeler_detects_predicates_or_is_given_them) {
  const RoleLabeler::Data data = {{{"Dogs", "chase", "cats"}, {{1, {{0, 1, "A0"}, {2, 3, "A1"}}}}}};
  const RoleLabeler model = RoleLabeler::fit(data, {}, &data).partial_fit(data);
  CHECK(model.labels() == (std::vector<std::string_view>{"A0", "A1"}), model.labels().size());

  Workspace workspace;
  const View<const Frame> found = model.predict(data[0].words, workspace);
  CHECK(found.size() == 1 && found[0].predicate == 1 && found[0].arguments.size() == 2,
        found.size());
  const Argument& last = found[0].arguments[1];
  CHECK(last.label == "A1" && last.confidence > 0.9 && last.confidence <= 1, last.confidence);
  CHECK(model.predict(data[0].words, {2, 0}, workspace)[1].predicate == 0, "in the given order");
  check_rejects("only 3 tokens", [&] { model.predict(data[0].words, {3}, workspace); });
}

TEST(the_english_annotator_gives_offsets_in_bytes) {
  const auto english = load<Annotator>(ENGLISH_MODEL);
  Workspace workspace;
  const auto found = english.annotate("Café? Maria flew to Lisbon.", workspace);
  CHECK(found.size() == 2 && found[1].tokens[1].upos == "VERB", found.size());
  CHECK(found[1].names[1].text == "Lisbon" && found[1].names[1].start == 21, found[1].names.size());
  CHECK(found[1].roles[0].arguments[0].text == "Maria", found[1].roles.size());
  CHECK(found[1].tree->to_string() ==
            english.parser().parse("Maria flew to Lisbon.", workspace).tree.to_string(),
        "the tree");

  Layers layers;
  layers.tags = layers.trees = false;
  const AnnotatedSentence& again = english.annotate(found[1].text, workspace, layers)[0];
  CHECK(!again.tokens[1].upos && !again.tree && again.names.size() == 2, again.text);
  CHECK(english.tagger().tasks().size() == 4 && !english.roles().labels().empty(), "its parts");
}

struct CHandles {
  CHandles() { deepnlp_workspace_new(&workspace); }
  ~CHandles() {
    deepnlp_model_free(model);
    deepnlp_workspace_free(workspace);
  }

  deepnlp_model* model = nullptr;
  deepnlp_workspace* workspace = nullptr;
};

void require_ok(deepnlp_status status) {
  CHECK(status == DEEPNLP_OK, deepnlp_last_error());
}

TEST(c_trains_and_uses_a_multitask_tagger) {
  const deepnlp_text tags[] = {c_text("N"), c_text("V"), c_text("N")};
  const deepnlp_tokens sentence = {c_words, 3, 0};
  CHandles own;
  deepnlp_multitask_data* data = nullptr;
  deepnlp_options* options = nullptr;
  require_ok(deepnlp_multitask_data_new(&data));
  require_ok(deepnlp_multitask_data_add(data, "tags", sentence, tags));
  require_ok(deepnlp_multitask_data_add(data, "words", sentence, c_words));
  require_ok(deepnlp_multitask_data_add_unlabeled(data, sentence));
  require_ok(deepnlp_options_new(&options));
  require_ok(deepnlp_options_add_gazetteer(options, c_words, 1));
  require_ok(deepnlp_options_set_clusters(options, c_words, tags, 3));
  require_ok(deepnlp_multitask_fit(data, options, nullptr, nullptr, &own.model));
  deepnlp_options_free(options);
  deepnlp_multitask_data_free(data);

  deepnlp_text found[6];
  require_ok(deepnlp_multitask_predict(own.model, sentence, own.workspace, found));
  CHECK(view_of(found[1]) == "V" && view_of(found[5]) == "cats", view_of(found[5]));
}

TEST(c_trains_and_uses_a_role_labeler) {
  const deepnlp_argument arguments[] = {{0, 1, c_text("A0"), 0}, {2, 3, c_text("A1"), 0}};
  const deepnlp_frame frame = {1, arguments, 2, 0};
  const deepnlp_framed_sentence sentence = {c_words, 3, &frame, 1};
  const deepnlp_framed_sentences data = {&sentence, 1};
  CHandles own;
  require_ok(deepnlp_roles_fit(&data, nullptr, nullptr, nullptr, &own.model));

  const deepnlp_frame* found = nullptr;
  size_t count = 0;
  require_ok(
      deepnlp_roles_predict(own.model, c_words, 3, nullptr, 0, own.workspace, &found, &count));
  CHECK(count == 1 && view_of(found[0].arguments[1].label) == "A1", count);
  const size_t given[] = {0, 1};
  require_ok(deepnlp_roles_predict(own.model, c_words, 3, given, 2, own.workspace, &found, &count));
  CHECK(count == 2 && found[1].argument_count == 2 && found[1].arguments[0].end == 1, count);
}

TEST(c_annotates_english) {
  CHandles own;
  require_ok(deepnlp_load(ENGLISH_MODEL, &own.model));
  const deepnlp_annotated_sentence* found = nullptr;
  size_t count = 0;
  const deepnlp_text text = c_text("Maria flew to Lisbon. She slept.");
  require_ok(deepnlp_annotate(own.model, text, DEEPNLP_ALL_LAYERS, own.workspace, &found, &count));
  CHECK(count == 2 && view_of(found[0].tokens[1].xpos) == "VBD", count);
  CHECK(view_of(found[0].roles[0].arguments[0].text) == "Maria", found[0].role_count);
  CHECK(view_of(found[1].tree).find("(VBD slept)") != std::string::npos, view_of(found[1].tree));
  require_ok(deepnlp_annotate(own.model, text, DEEPNLP_NAMES, own.workspace, &found, &count));
  CHECK(found[0].name_count == 2 && found[0].chunk_count + found[0].tree.size == 0, count);
  CHECK(found[1].names && found[1].name_count == 0 && !found[1].chunks, "none, and left out");
  require_ok(deepnlp_sentence_require(&found[1], DEEPNLP_NAMES));
  for (const unsigned layer : {DEEPNLP_TAGS, DEEPNLP_CHUNKS, DEEPNLP_ROLES, DEEPNLP_TREES}) {
    CHECK(deepnlp_sentence_require(found, layer | DEEPNLP_NAMES) == DEEPNLP_INVALID_INPUT, layer);
  }
}

TEST(a_layer_that_was_left_out_cannot_be_read) {
  const auto english = load<Annotator>(ENGLISH_MODEL);
  Workspace workspace;
  const Layers only_names = {false, false, true, false, false};
  const AnnotatedSentence& found = english.annotate("She slept.", workspace, only_names)[0];
  CHECK(found.names && found.names.empty() && !found.chunks, "none, and left out");
  check_rejects("layer tags was not", [&] { return found.tokens[0].upos == "PRON"; });
  check_rejects("layer chunks was not", [&] { return found.chunks.begin(); });
  check_rejects("layer roles was not", [&] { return found.roles.size(); });
  check_rejects("layer trees was not", [&] { return found.tree->to_string(); });
}

}  // namespace
}  // namespace deepnlp::testing
