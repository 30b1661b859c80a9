// Knowledge bases, through the public C++ and C headers alone.
#include <cmath>
#include <cstring>

#include "deepnlp/deepnlp.h"
#include "deepnlp/deepnlp.hpp"
#include "errors.h"

namespace deepnlp::testing {
namespace {

constexpr const char* kinds_of_things[][3] = {
    {"oak", "is", "tree"}, {"elm", "is", "tree"}, {"cod", "is", "fish"}, {"eel", "is", "fish"}};

KnowledgeEmbedding::Data facts_about_things() {
  KnowledgeEmbedding::Data data;
  for (const auto& [head, relation, tail] : kinds_of_things) {
    data.emplace_back(head, relation, tail);
  }
  return data;
}

TEST(a_knowledge_base_completes_ranks_and_grows) {
  KnowledgeEmbedding::Data data = facts_about_things();
  const auto model = KnowledgeEmbedding::fit(data);
  CHECK(model.entities().size() == 6 && model.relations()[0] == "is", "names");
  const Completion best = model.complete({"cod", "is", ""}, 1).at(0);
  CHECK(best.name == "fish" && best.energy == model.energy({"cod", "is", "fish"}), best.name);
  CHECK(model.complete({"cod", "is", ""}, 1, true).at(0).name != "fish", "new only");
  CHECK(model.nearest("oak", 1).at(0).name == "elm", "nearest");
  check_rejects("one empty slot", [&] { model.complete(data[0], 1); });

  data.emplace_back("ash", "is", "tree");
  const LinkReport report = model.rank(data);
  CHECK(report.unseen == 1 && report.filtered.mrr == 1 && report.raw.mrr < 1, report.raw.mrr);
  CHECK(std::isnan(model.energy(data.back())), "unknown");
  CHECK(model.partial_fit(data).rank(data).unseen == 0, "a new name");
  check_rejects("semantics", [&] { SemanticParser{model}; });
}

TEST(a_knowledge_base_in_c_equals_that_in_cpp) {
  const auto text = [](const char* chars) { return deepnlp_text{chars, std::strlen(chars)}; };
  std::vector<deepnlp_triple> triples;
  for (const auto& [head, relation, tail] : kinds_of_things) {
    triples.push_back({text(head), text(relation), text(tail)});
  }
  const deepnlp_triples data = {triples.data(), triples.size()};
  deepnlp_model* model = nullptr;
  deepnlp_scored_name answers[9], neighbor;
  size_t count = 9, one = 1;
  float energy = 0;
  const bool failed =
      deepnlp_kb_fit(&data, nullptr, nullptr, nullptr, &model) ||
      deepnlp_kb_energy(model, triples[0], &energy) ||
      deepnlp_kb_complete(model, {text("oak"), text("is"), {}}, 0, answers, &count) ||
      deepnlp_kb_nearest(model, text("oak"), &neighbor, &one);
  CHECK(!failed, deepnlp_last_error());
  const auto expected = KnowledgeEmbedding::fit(facts_about_things());
  CHECK(energy == expected.energy({"oak", "is", "tree"}) && answers[0].score == energy, energy);
  CHECK(count == 6 && neighbor.score == expected.nearest("oak", 1)[0].cosine, count);
  deepnlp_model_free(model);
}

}  // namespace
}  // namespace deepnlp::testing
