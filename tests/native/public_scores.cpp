// `score` and the option "kind", through the public C++ and C headers alone. Each model is scored
// on data that partly contradicts what it learned, so that the score tells the metrics apart.
#include "deepnlp/deepnlp.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

deepnlp_text c_text(std::string_view text) {
  return {text.data(), text.size()};
}

void require_ok(deepnlp_status status) {
  CHECK(status == DEEPNLP_OK, deepnlp_last_error());
}

using CModel = std::unique_ptr<deepnlp_model, decltype(&deepnlp_model_free)>;

CModel in_c(const Model& model) {
  const std::string bytes = model.to_bytes();
  deepnlp_model* handle = nullptr;
  require_ok(deepnlp_load_bytes(bytes.data(), bytes.size(), &handle));
  return {handle, deepnlp_model_free};
}

Options briefly() {
  return Options().set("epochs", 8);
}

/// The score must be that of the best epoch, whose weights training keeps, and the same in C.
template <class Class, class Data, class CScore, class CData>
void check_score(const Class& model, const Data& held_out, CScore c_score, CData c_data) {
  double best = -INFINITY, from_c = NAN;
  for (const EpochRecord& epoch : model.history()) {
    best = std::max(best, epoch.score.value());
  }
  CHECK_NEAR(model.score(held_out), best, 1e-6);
  require_ok(c_score(in_c(model).get(), c_data, 2, &from_c));
  CHECK(from_c == model.score(held_out), model.kind());
}

const float numbers[] = {1, 1, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0};
const Rows three_rows = {numbers, 3, 4};
const deepnlp_rows c_rows = {numbers, 3, 4, nullptr, nullptr};
const deepnlp_text c_words[] = {c_text("Fly"), c_text("to"), c_text("York")};
const deepnlp_text c_labels[] = {c_text("a"), c_text("b"), c_text("b")};

TEST(models_of_numbers_score_as_they_validate) {
  const MLPClassifier::Data rows = {three_rows, {"a", "b", "b"}};
  const deepnlp_mlp_data labeled = {c_rows, c_labels};
  const auto mlp = MLPClassifier::fit({three_rows, {"a", "b", "a"}}, {}, &rows);
  check_score(mlp, rows, deepnlp_mlp_score, &labeled);
  CHECK_NEAR(mlp.score(rows), 2 / 3.0, 1e-9);
  check_rejects("another kind of data", [&] { Encoder(mlp).score(three_rows); });
  check_rejects("threads", [&] { mlp.score(rows, 0); });

  for (const char* kind : {"rbm", "autoencoder", "sparse-coder"}) {
    const Encoder model =
        Encoder::fit(kind, three_rows, briefly().set("n_components", 4), &three_rows);
    check_score(model, three_rows, deepnlp_encoder_score, c_rows);
  }

  const std::vector<int32_t> edges = {0, 1, 1, 2};
  const SceneParser::Data scenes = {{{three_rows, edges}, {"a", "b", "b"}}};
  const deepnlp_scene scene = {c_rows, edges.data(), 2, c_labels};
  const deepnlp_scenes c_scenes = {&scene, 1};
  check_score(SceneParser::fit(scenes, briefly(), &scenes), scenes, deepnlp_scenes_score,
              &c_scenes);

  const AcousticModel::Data speech = {{three_rows, {"a", "b"}}};
  const deepnlp_utterance utterance = {c_rows, c_labels, 2};
  const deepnlp_speech c_speech = {&utterance, 1};
  const Options small = briefly().set("hidden", 4).set("window", 1).set("states", 1);
  check_score(AcousticModel::fit(speech, small, &speech), speech, deepnlp_acoustic_score,
              &c_speech);
}

TEST(models_of_sentences_score_as_they_validate) {
  const deepnlp_tokens sentence = {c_words, 3, 0};
  Tagger::Data tags, other_tags;
  tags.add({"Fly", "to", "York"}, {"a", "b", "a"});
  other_tags.add({"Fly", "to", "York"}, {"a", "b", "b"});
  deepnlp_tagger_data* c_tags = nullptr;
  require_ok(deepnlp_tagger_data_new(&c_tags));
  require_ok(deepnlp_tagger_data_add(c_tags, sentence, c_labels));
  check_score(Tagger::fit(tags, briefly(), &other_tags), other_tags, deepnlp_tagger_score, c_tags);
  deepnlp_tagger_data_free(c_tags);

  MultiTaskTagger::Data tasks;
  tasks.add("letters", {"Fly", "to", "York"}, {"a", "b", "b"});
  deepnlp_multitask_data* c_tasks = nullptr;
  require_ok(deepnlp_multitask_data_new(&c_tasks));
  require_ok(deepnlp_multitask_data_add(c_tasks, "letters", sentence, c_labels));
  check_score(MultiTaskTagger::fit(tasks, briefly(), &tasks), tasks, deepnlp_multitask_score,
              c_tasks);
  deepnlp_multitask_data_free(c_tasks);

  const RoleLabeler::Data frames = {{{"Fly", "to", "York"}, {{0, {{1, 3, "GOAL"}}}}}};
  const deepnlp_argument goal = {1, 3, c_text("GOAL"), 1};
  const deepnlp_frame frame = {0, &goal, 1, 1};
  const deepnlp_framed_sentence framed = {c_words, 3, &frame, 1};
  const deepnlp_framed_sentences c_frames = {&framed, 1};
  check_score(RoleLabeler::fit(frames, briefly(), &frames), frames, deepnlp_roles_score, &c_frames);

  constexpr std::string_view brackets = "(S (VP (V Fly) (PP (P to) (N York))))";
  const Parser::Data trees = Tree::parse_all(brackets);
  check_score(Parser::fit(trees, briefly().set("dim", 8).set("hidden", 4), &trees), trees,
              deepnlp_parser_score, c_text(brackets));
}

TEST(a_relation_classifier_takes_taggers_and_scores_as_it_validates) {
  Tagger::Data tags;
  tags.add({"rain", "floods"}, {"N", "V"});
  const Tagger tagger = Tagger::fit(tags, briefly());
  const Options with_tagger = briefly().set("dim", 8).add_tagger(tagger);
  const Mentions causes = {"rain causes floods", {0, 4}, {12, 18}},
                 holds = {"tea in pots", {0, 3}, {7, 11}};
  const RelationClassifier::Data data = {{causes, "a"}, {holds, "b"}};
  const deepnlp_mentions mentions[] = {{c_text(causes.text), 0, 4, 12, 18},
                                       {c_text(holds.text), 0, 3, 7, 11}};
  const deepnlp_relations c_data = {mentions, c_labels, 2};
  const auto model = RelationClassifier::fit(data, with_tagger, &data);
  check_score(model, data, deepnlp_relations_score, &c_data);
  CHECK(model.to_bytes().find("tagger.0/") != std::string::npos, "");

  check_rejects("built without",
                [&] { (void)model.partial_fit(data, Options(with_tagger).add_tagger(tagger)); });
  check_rejects("taggers do not apply", [&] { Tagger::fit(tags, with_tagger); });

  deepnlp_options* options = nullptr;
  deepnlp_model* trained = nullptr;
  require_ok(deepnlp_options_new(&options));
  require_ok(deepnlp_options_add_tagger(options, in_c(tagger).get()));  // The options outlive it.
  require_ok(deepnlp_options_set(options, "epochs", "1"));
  require_ok(deepnlp_relations_fit(&c_data, options, nullptr, nullptr, &trained));
  deepnlp_options_free(options);
  deepnlp_model_free(trained);
}

TEST(classifiers_of_texts_score_as_they_validate) {
  TextClassifier::Data texts;
  RecursiveModel::Data phrases;
  deepnlp_text_data* c_texts = nullptr;
  deepnlp_phrase_data* c_phrases = nullptr;
  require_ok(deepnlp_text_data_new(&c_texts));
  require_ok(deepnlp_phrase_data_new(&c_phrases));
  for (const auto& [text, label] : {std::pair("so good", "a"), {"so bad", "b"}, {"so good", "b"}}) {
    const deepnlp_weighted_label target = {c_text(label), 1};
    const std::string tree = std::string("(_ ") + text + ")";
    texts.add_text(text, label);
    phrases.add_tree(Tree::parse(tree), label);
    require_ok(deepnlp_text_data_add_text(c_texts, c_text(text), &target, 1, 1));
    require_ok(deepnlp_phrase_data_add_tree(c_phrases, c_text(tree), &target, 1));
  }
  check_score(TextClassifier::fit(texts, briefly(), &texts), texts, deepnlp_classifier_score,
              c_texts);
  check_score(TreeClassifier::fit(phrases, briefly(), &phrases), phrases, deepnlp_trees_score,
              c_phrases);
  check_score(RecursiveAutoencoder::fit(phrases, briefly(), &phrases), phrases, deepnlp_trees_score,
              c_phrases);
  deepnlp_text_data_free(c_texts);
  deepnlp_phrase_data_free(c_phrases);

  const ParaphraseDetector::Data pairs = {{"Fly", "Fly", "a"}, {"Fly", "York", "b"}};
  const deepnlp_sentence_pair both[] = {{c_words[0], c_words[0], c_labels[0]},
                                        {c_words[0], c_words[2], c_labels[1]}};
  const deepnlp_sentence_pairs c_pairs = {both, 2};
  check_score(ParaphraseDetector::fit(pairs, briefly(), &pairs), pairs, deepnlp_paraphrase_score,
              &c_pairs);
}

TEST(models_of_words_and_names_score_as_they_validate) {
  Corpus corpus;
  deepnlp_corpus* c_corpus = nullptr;
  require_ok(deepnlp_corpus_new(nullptr, &c_corpus));
  for (const char* text : {"the cat purrs", "the dog barks"}) {
    corpus.add_text(text);
    require_ok(deepnlp_corpus_add_text(c_corpus, c_text(text)));
  }
  const Options small = briefly().set("dim", 4);
  check_score(LanguageModel::fit(corpus, small, &corpus), corpus, deepnlp_lm_score, c_corpus);
  check_score(WordEmbedding::fit(corpus, small, &corpus), corpus, deepnlp_vectors_score, c_corpus);
  deepnlp_corpus_free(c_corpus);

  const KnowledgeEmbedding::Data triples = {{"Fly", "to", "York"}};
  const deepnlp_triple triple = {c_words[0], c_words[1], c_words[2]};
  const deepnlp_triples c_triples = {&triple, 1};
  check_score(KnowledgeEmbedding::fit(triples, small, &triples), triples, deepnlp_kb_score,
              &c_triples);
}

TEST(a_semantic_parser_scores_the_tokens_that_have_keys) {
  const auto parser = load<SemanticParser>(SAVED_MODELS "/format-1/semantics.safetensors");
  const std::vector<std::string> words = {"the", "fox", "will", "chase", "the", "bat"};
  const std::vector<std::string_view> keys = {"",     parser.predict(words)[1].key, "", "", "",
                                              "wrong"};
  CHECK_NEAR(parser.score({words}, {keys}), 0.5, 1e-9);

  std::vector<deepnlp_text> tokens, senses;
  for (size_t t = 0; t < words.size(); ++t) {
    tokens.push_back(c_text(words[t]));
    senses.push_back(c_text(keys[t]));
  }
  const deepnlp_tokens sentence = {tokens.data(), tokens.size(), 0};
  const deepnlp_text* lists[] = {senses.data()};
  double score = NAN;
  require_ok(deepnlp_semantics_score(in_c(parser).get(), &sentence, lists, 1, 1, &score));
  CHECK_NEAR(score, 0.5, 1e-9);
}

TEST(the_option_kind_chooses_within_a_family) {
  const MLPClassifier::Data rows = {three_rows, {"a", "b", "a"}};
  const auto dbn = MLPClassifier::fit(rows, briefly().set("kind", "dbn").set("hidden", 4));
  CHECK(dbn.kind() == "dbn" && dbn.partial_fit(rows, briefly()).kind() == "dbn", dbn.kind());
  check_rejects("cannot go on as 'mlp'",
                [&] { (void)dbn.partial_fit(rows, Options().set("kind", "mlp")); });
  for (const char* other : {"rbm", "acoustic", "unheard of"}) {
    check_rejects(other, [&] { MLPClassifier::fit(rows, Options().set("kind", other)); });
  }

  Corpus corpus;
  corpus.add_text("the cat purrs");
  const auto counted = LanguageModel::fit(corpus, Options().set("kind", "ngram"));
  CHECK(counted.to_bytes() == NgramModel::fit(corpus).to_bytes(), counted.kind());
}

TEST(c_samples_as_cpp_does) {
  Corpus corpus;
  corpus.add_text("the cat purrs and the dog barks");
  const NgramModel model = NgramModel::fit(corpus);
  Workspace workspace;
  const View<const WordId> expected = model.sample("the", 7, workspace, 0.5, 9);

  const CModel handle = in_c(model);
  deepnlp_workspace* scratch = nullptr;
  const int32_t* words = nullptr;
  size_t count = 0;
  require_ok(deepnlp_workspace_new(&scratch));
  require_ok(deepnlp_lm_sample(handle.get(), c_text("the"), 7, 0.5, 9, scratch, &words, &count));
  CHECK(count > 0 && std::equal(words, words + count, expected.begin(), expected.end()), count);
  deepnlp_workspace_free(scratch);
}

}  // namespace
}  // namespace deepnlp::testing
