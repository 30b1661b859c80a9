// The public C++ interface, through its own headers alone.
#include <array>
#include <cstdio>
#include <thread>

#include "allocations.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

using Words = std::vector<std::string>;

Words copied(View<const std::string_view> tags) {
  return {tags.begin(), tags.end()};
}

Tagger::Data trips() {
  Tagger::Data data;
  for (const char* city : {"York", "Łódź", "Turin", "Leeds"}) {
    data.add({"Fly", "to", city, "."}, {"O", "O", "B-TO", "O"});
    data.add({"to", city}, {"O", "B-TO"});
    data.add({"Leave", "from", "New", city, "."}, {"O", "O", "B-FROM", "I-FROM", "O"});
  }
  return data;
}

const Tagger& trip_tagger() {
  static const Tagger tagger = Tagger::fit(trips());
  return tagger;
}

TEST(any_container_of_strings_is_a_sentence) {
  Workspace workspace;
  const Words expected = {"O", "O", "B-TO"};
  const char* pointers[] = {"Fly", "to", "York"};
  const std::array<std::string_view, 3> views = {"Fly", "to", "York"};
  CHECK(copied(trip_tagger().predict(pointers, workspace)) == expected, "pointers");
  CHECK(copied(trip_tagger().predict(views, workspace)) == expected, "views");
  CHECK(copied(trip_tagger().predict(Words{"Fly", "to", "York"}, workspace)) == expected,
        "strings");
  CHECK(trip_tagger().predict({"to", "York"}, workspace).size() == 2, "a braced pair");
  CHECK(trip_tagger().predict({}, workspace).empty(), "no tokens");
}

TEST(annotations_have_byte_offsets_and_belong_to_their_sentences) {
  Workspace workspace;
  const Document document = trip_tagger().annotate("Fly to Łódź.  Leave from New York.", workspace);
  CHECK(document.sentences.size() == 2 && document.tokens.size() == 9, document.tokens.size());
  const Span& to = document.sentences[0].spans[0];
  const Span& from = document.sentences[1].spans[0];
  CHECK(to.text == "Łódź" && to.start == 7 && to.end == 14 && to.label == "TO", to.text);
  CHECK(from.text == "New York" && &from == &document.spans[1], from.text);
  CHECK(from.confidence > 0.5 && from.confidence <= 1, from.confidence);
  CHECK(document.sentences[1].tokens[3].tag == "I-FROM", document.sentences[1].text);

  const Document again = trip_tagger().annotate(document.sentences[1].text, workspace);
  CHECK(again.text == "Leave from New York.", "a result can be the next input: ", again.text);
  CHECK(trip_tagger().annotate_tokens({"to", "York"}, workspace).spans[0].start == 3, "tokens");
  CHECK(trip_tagger().annotate(" ", workspace).sentences.empty(), "blank text");
}

TEST(steady_prediction_allocates_nothing_even_for_new_words) {
  std::vector<std::string> texts;
  std::vector<Words> sentences;
  for (int i = 100'000; i < 130'000; ++i) {  // Enough to refill the cache several times.
    sentences.push_back({"Fly", "to", "W" + std::to_string(i)});
    texts.push_back("Fly to X" + std::to_string(i) + ". Leave from New York.");
  }
  Workspace workspace;
  int64_t before = 0;
  for (size_t i = 0; i < texts.size(); ++i) {
    if (i == 10) before = allocation_count();
    trip_tagger().predict(sentences[i], workspace);
    trip_tagger().annotate(texts[i], workspace);
    trip_tagger().annotate_tokens(sentences[i], workspace);
  }
  CHECK(allocation_count() == before, allocation_count() - before, " allocations");
}

TEST(threads_share_a_model) {
  const Tagger& tagger = trip_tagger();
  std::array<int, 4> right = {};
  std::vector<std::thread> threads;
  for (int& count : right) {
    threads.emplace_back([&] {
      Workspace workspace;
      for (int i = 0; i < 2000; ++i) {
        count += tagger.predict({"Fly", "to", "York", std::to_string(i)}, workspace)[2] == "B-TO";
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  CHECK((right == std::array{2000, 2000, 2000, 2000}), right[0]);
}

TEST(one_workspace_serves_models_that_come_and_go) {
  Workspace workspace;
  const auto kept = trip_tagger().predict({"to", "York"}, workspace);
  for (const char* tag : {"first", "second", "third"}) {
    Tagger::Data data;
    data.add({"York"}, {tag});
    const Tagger tagger = Tagger::fit(data, Options().set("epochs", 1));
    CHECK(tagger.predict({"York"}, workspace)[0] == tag, tag);
  }
  CHECK(kept[1] == "B-TO", "another model's calls changed a result");
  Workspace moved = std::move(workspace);
  CHECK(trip_tagger().predict({"to", "York"}, workspace)[1] == "B-TO", "after a move");
}

TEST(models_round_trip_through_bytes_and_know_their_kind) {
  std::string bytes = trip_tagger().to_bytes();
  const auto loaded = load_bytes<Tagger>(bytes.data(), bytes.size());
  CHECK(loaded.to_bytes() == bytes && loaded.kind() == "tagger", loaded.kind());
  check_rejects("kind 'mlp', not 'tagger'", [&] { (void)MLPClassifier(loaded); });
  bytes.back() ^= 1;
  check_fails(ErrorCode::model_file, "damaged", [&] { load_bytes(bytes.data(), bytes.size()); });
  check_fails(ErrorCode::file_not_found, "no-such-model", [] { load("no-such-model"); });
}

TEST(options_of_every_type_reach_the_model) {
  Options options;
  options.set("hidden", {8, 6}).set("epochs", 3).set("dropout", 0.25).set("activation", "tanh");
  options.set("optimizer.momentum", 0.5).set("optimizer", std::string("sgd"));
  const Tagger::Data data = trips();
  const Tagger tagger = Tagger::fit(data, options, &data);
  CHECK(tagger.settings().find("\"hidden\":[8,6]") != std::string::npos, tagger.settings());
  CHECK(tagger.history().size() == 3 && tagger.history()[2].score, tagger.history().size());
  CHECK(Tagger::fit(data, Options(options).set("n_threads", 3), &data).to_bytes() ==
            tagger.to_bytes(),
        "threads changed the model");
  CHECK(Tagger::fit(data, Options(options).set("optimizer.momentum", 0)).history()[2].loss !=
            tagger.history()[2].loss,
        "the momentum had no effect");

  check_rejects("colour does not apply", [&] { Tagger::fit(data, Options().set("colour", 1)); });
  check_rejects("epochs must be",
                [&] { Tagger::fit(data, Options().set("epochs", "1,\"l2\":1")); });
  check_rejects("n_threads must be", [] { Options().set("n_threads", 0); });
  check_rejects("l2 cannot be nan", [] { Options().set("l2", NAN); });
}

TEST(a_canceled_run_resumes_from_its_checkpoint) {
  const std::string path = "canceled-run.checkpoint";
  std::remove(path.c_str());
  Options options;
  options.set("epochs", 6).set_checkpoint(path);
  options.on_progress([](const Progress& progress) { return progress.epochs_done < 3; });
  check_fails(ErrorCode::canceled, "canceled", [&] { Tagger::fit(trips(), options); });

  int epochs_run = 0;
  options.on_progress(
      [&](const Progress& progress) { return epochs_run += !!progress.latest, true; });
  const Tagger resumed = Tagger::fit(trips(), options);
  std::remove(path.c_str());
  CHECK(epochs_run == 3, epochs_run);
  CHECK(resumed.to_bytes() == Tagger::fit(trips(), Options().set("epochs", 6)).to_bytes(), "bytes");
}

TEST(training_continues_in_a_new_model) {
  Tagger::Data data = trips();
  data.add({"Go", "via", "Rome"}, {"O", "O", "B-VIA"});
  const Tagger wider = trip_tagger().partial_fit(data);
  Workspace workspace;
  CHECK(wider.predict({"Go", "via", "Rome"}, workspace)[2] == "B-VIA", "a new tag");
  CHECK(wider.labels().size() == trip_tagger().labels().size() + 1, wider.labels().size());
}

TEST(feature_columns_and_vectors) {
  Tagger::Data data;
  data.add({{"bank", "NN"}, {"bank", "VB"}}, {"thing", "act"});
  data.add(std::vector<Words>{{"bank", "VB"}, {"bank", "NN"}}, {"act", "thing"});
  const float vectors[] = {1, 0, 0, 1};
  const Tagger tagger = Tagger::fit(data, Options().set_vectors({"bank", "shore"}, vectors, 2));
  Workspace workspace;
  CHECK(tagger.predict({{"bank", "VB"}, {"bank", "NN"}}, workspace)[0] == "act", "features");
  CHECK(tagger.to_bytes().find("vectors.codes") != std::string::npos, "vectors");
  check_rejects("1 feature columns", [&] { tagger.annotate("bank", workspace); });
  check_rejects("earlier ones have 1", [&] { data.add({"bank"}, {"thing"}); });
}

TEST(texts_with_spans) {
  Tagger::Data data;
  data.add_text("To Łódź now", {{3, 10, "CITY"}});
  data.add_text("To London now", {{3, 8, "CITY"}}, "notes, line 2");
  check_rejects("line 2: \"Londo\" (CITY) ends inside", [&] { Tagger::fit(data); });
  check_rejects("not whole characters", [&] { data.add_text("Łódź", {{1, 7, "CITY"}}); });
  check_rejects("cannot take sentences", [&] { data.add({"a"}, {"O"}); });

  std::string warning;
  Options options;
  options.set("bad_spans", "expand").on_warning([&](const std::string& text) { warning = text; });
  Workspace workspace;
  const Tagger tagger = Tagger::fit(data, options);
  CHECK(tagger.annotate("To London now", workspace).spans[0].text == "London", "expanded");
  CHECK(warning.find("notes, line 2") != warning.npos, warning);
}

TEST(refused_input_changes_nothing) {
  Tagger::Data data = trips();
  check_rejects("2 tokens but 1 tags", [&] { data.add({"a", "b"}, {"O"}); });
  check_rejects("not valid UTF-8", [&] { data.add({"a", "caf\xe9"}, {"O", "O"}); });
  CHECK(Tagger::fit(data).to_bytes() == trip_tagger().to_bytes(), "the data changed");

  Workspace workspace;
  check_rejects("not valid UTF-8", [&] {
    trip_tagger().predict({"a\xff"
                           "b"},
                          workspace);
  });
  check_rejects("not valid UTF-8", [&] { trip_tagger().annotate("caf\xe9", workspace); });
  CHECK(trip_tagger().predict({"to", "York"}, workspace)[1] == "B-TO", "after an error");
  check_rejects("no examples", [] { Tagger::fit(Tagger::Data()); });
}

TEST(a_classifier_of_dense_and_sparse_rows) {
  const float values[] = {0, 0, 0, 1, 1, 0, 1, 1};
  const Rows dense = {values, 4, 2};
  const Words labels = {"same", "odd", "odd", "same"};
  const MLPClassifier::Data data = {dense, {"same", "odd", "odd", "same"}};
  const MLPClassifier model = MLPClassifier::fit(data);
  Workspace workspace;
  CHECK(copied(model.predict(dense, workspace)) == labels, "dense");

  const float ones[] = {1, 1, 1, 1};
  const int32_t columns[] = {1, 0, 0, 1}, offsets[] = {0, 0, 1, 2, 4};
  const Rows sparse = {ones, 4, 2, columns, offsets};
  CHECK(copied(model.predict(sparse, workspace)) == labels, "sparse");
  const int64_t before = allocation_count();
  const View<const float> probabilities = model.predict_proba(sparse, workspace);
  CHECK(allocation_count() == before, "allocations");
  CHECK(model.labels()[1] == "same" && probabilities[1] > 0.5, probabilities[1]);
  CHECK_NEAR(probabilities[0] + probabilities[1], 1, 1e-6);
  check_rejects("the model takes 2", [&] { model.predict({values, 2, 4}, workspace); });
}

}  // namespace
}  // namespace deepnlp::testing
