// The recursive models, through the public C++ headers alone.
#include "allocations.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

RecursiveModel::Data treebank() {
  RecursiveModel::Data data;
  for (const Tree& tree : Tree::parse_all("(bad not (good fine))\n(good not (bad dull))\n"
                                          "(good so (good fine)) (bad so (bad dull))")) {
    data.add_labeled_tree(tree);
  }
  return data;
}

RecursiveModel::Data reviews() {
  RecursiveModel::Data data;
  data.add_text("A fine film.", "good");
  data.add_tokens({"A", "dull", "film", "."}, {{"bad", 9}, {"good", 1}});
  data.add_tree(Tree::parse("(S A film)"));
  return data;
}

TEST(trees_are_parsed_and_printed) {
  const Tree tree = Tree::parse("(S (NP Time)\n  flies)");
  CHECK(tree.label() == "S" && tree.to_string() == "(S (NP Time) flies)", tree.to_string());
  CHECK(Tree::parse_all("(A a)(B b)").size() == 2, "without a final newline");
  check_rejects("line 2", [] { Tree::parse_all("(A a)\n(B b"); });
  check_rejects("UTF-8", [] { Tree::parse("(A \xff)"); });
}

TEST(a_tree_classifier_labels_every_phrase_also_after_loading) {
  const std::string bytes = TreeClassifier::fit(treebank()).to_bytes();
  const auto model = load_bytes<TreeClassifier>(bytes.data(), bytes.size());
  Workspace workspace;
  const PhraseTree found = model.annotate(Tree::parse("(_ not fine)"), workspace);
  CHECK(found.words.size() == 2 && found.phrases.size() == 3, found.phrases.size());
  const Phrase &word = found.phrases[1], &root = found.phrases[2];
  CHECK(word.label == "good" && word.start == 1 && word.left == -1, word.label);
  CHECK(root.label == "bad" && root.left == 0 && root.right == 1 && root.end == 2, root.label);
  CHECK(found.label == "bad" && model.labels()[0] == "bad", found.label);
  CHECK_NEAR(found.probabilities[0], root.probabilities[0], 1e-6);

  RecursiveModel::Data more;
  more.add_tree(Tree::parse("(_ so weird)"), "odd");
  CHECK(model.partial_fit(more).labels().size() == 3, "a new label");
  check_rejects("is not a tree", [] { TreeClassifier::fit(reviews()); });
  check_rejects("trees", [&] { RecursiveAutoencoder{model}; });
}

TEST(a_parser_lists_its_constituents_and_flags_a_greedy_search) {
  const Tree gold = Tree::parse("(S (NP (N dogs)) (VP (V see) (NP (N cats))))");
  const Parser::Data treebank(8, gold);
  Options options;
  options.set("hidden", 16).set("dim", 16).set("max_length", 3).set("learning_rate", 0.02);
  const std::string bytes = Parser::fit(treebank, options, &treebank).to_bytes();
  const auto parser = load_bytes<Parser>(bytes.data(), bytes.size());
  Workspace workspace;
  const Parse found = parser.parse("dogs see cats", workspace);
  CHECK(found.tree.to_string() == gold.to_string() && !found.fell_back, found.tree.to_string());
  const Constituent& verb_phrase = found.constituents[3];
  CHECK(verb_phrase.label == "VP" && verb_phrase.start == 1 && verb_phrase.end == 3, "its span");
  CHECK(verb_phrase.parent == 0 && found.constituents[0].parent == -1, "its parent");
  CHECK(parser.parse(found.words[2], workspace).words[0] == "cats", "from the last result");
  CHECK(parser.parse_tokens({"a", "b", "c", "d"}, workspace).fell_back, "four words");
  CHECK(parser.partial_fit({Tree::parse("(X a b)")}).labels().size() == 4, "a new label");
  check_rejects("parser", [&] { TreeClassifier{parser}; });
}

TEST(an_autoencoder_builds_trees_and_then_allocates_nothing) {
  const auto model = RecursiveAutoencoder::fit(reviews());
  Workspace workspace;
  CHECK(model.annotate("A fine film.", workspace).label == "good", "from text");
  CHECK(model.annotate_tokens({"dull", "film"}, workspace).label == "bad", "from tokens");
  CHECK(model.annotate("", workspace).phrases.size() == 1, "an empty text");

  const Tree tree = Tree::parse("(S (NP A new) film)");
  int64_t before = 0;
  for (int i = 0; i < 100; ++i) {
    if (i == 5) before = allocation_count();
    CHECK(model.annotate("What a fine, new film", workspace).phrases.size() == 11, i);
    CHECK(model.annotate(tree, workspace).phrases[3].end == 2, i);
  }
  CHECK(allocation_count() == before, allocation_count() - before, " allocations");
}

TEST(a_refused_example_leaves_the_others) {
  RecursiveModel::Data data = reviews();
  check_rejects("weight", [&] { data.add_text("so so", {{"odd", 1}, {"good", -1}}); });
  check_rejects("UTF-8", [&] { data.add_tokens({"so", "\xff"}, "odd"); });
  check_rejects("distribution", [&] { data.add_labeled_tree(Tree::parse("(odd ({a} so))")); });
  CHECK(
      RecursiveAutoencoder::fit(data).to_bytes() == RecursiveAutoencoder::fit(reviews()).to_bytes(),
      "the models differ");
  check_rejects("whole examples", [] { RecursiveAutoencoder::fit(treebank()); });
}

TEST(models_that_use_a_parser_carry_it) {
  const auto parser = Parser::fit(Tree::parse_all("(S (NP (N fog)) (VP (V causes) (N rain)))"),
                                  Options().set("hidden", 4).set("dim", 4));
  const Options options = Options().set_parser(parser);
  const Mentions cause = Mentions::from_marks("<e2>fog</e2> causes <e1>rain</e1>");
  CHECK(cause.text == "fog causes rain" && cause.first.start == 11 && cause.second.end == 3,
        cause.text);
  const RelationClassifier::Data relations = {{cause, "cause"},
                                              {{"tea in pots", {0, 3}, {7, 11}}, "in"}};
  const std::string saved = RelationClassifier::fit(relations, options).to_bytes();
  Workspace workspace;
  const auto classifier = load_bytes<RelationClassifier>(saved.data(), saved.size());
  CHECK(classifier.predict(cause, workspace).label == "cause", classifier.settings());

  const auto detector =
      ParaphraseDetector::fit({{"a b", "a b", "same"}, {"a b", "c d", "other"}}, options);
  CHECK(detector.predict("e f", "g h", workspace).label == "other", detector.settings());
  check_rejects("no </e2>", [] { Mentions::from_marks("<e1>a</e1> <e2>b"); });
}

}  // namespace
}  // namespace deepnlp::testing
