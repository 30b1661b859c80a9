// The parts of an annotator that need no weights.
#include "base/random.h"
#include "harness.h"
#include "models/dependencies/spanning_tree.h"
#include "models/rewriting/sealed_dictionary.h"
#include "text/edit_script.h"
#include "text/letters.h"

namespace deepnlp::testing {
namespace {

using namespace core;

/// Minus infinity unless the heads form a tree with one root.
double score_of_tree(const std::vector<float>& scores, const std::vector<int32_t>& heads) {
  const size_t n = heads.size();
  double sum = 0;
  size_t roots = 0;
  for (size_t word = 0; word < n; ++word) {
    size_t top = word;
    for (size_t step = 0; step < n; ++step) {
      top = heads[top];
    }
    if (static_cast<size_t>(heads[top]) != top) return -INFINITY;
    roots += top == word;
    sum += scores[word * n + heads[word]];
  }
  return roots == 1 ? sum : -INFINITY;
}

double best_by_enumeration(const std::vector<float>& scores, int32_t n) {
  double best = -INFINITY;
  for (std::vector<int32_t> heads(n); heads.back() < n;) {
    best = std::max(best, score_of_tree(scores, heads));
    int32_t place = 0;
    while (++heads[place] == n && place + 1 < n) {
      heads[place++] = 0;
    }
  }
  return best;
}

TEST(the_spanning_tree_is_the_best_with_one_root) {
  SpanningTree search;
  for (uint32_t trial = 0; trial < 120; ++trial) {
    const int32_t n = 1 + trial % 5;
    std::vector<float> scores(n * n);
    for (uint32_t at = 0; at < scores.size(); ++at) {
      // Some trials have ties, and in some every word would like to be the root.
      const float draw = RandomKey{trial}.uniform(at);
      scores[at] = trial % 3 == 0 ? std::floor(3 * draw) : draw + (trial % 2 && at % (n + 1) == 0);
    }
    std::vector<int32_t> heads(n);
    search.decode(scores.data(), heads);
    CHECK_NEAR(score_of_tree(scores, heads), best_by_enumeration(scores, n), 1e-9);
  }
}

TEST(scores_that_are_not_numbers_still_give_a_tree) {
  std::vector<int32_t> heads(40);
  SpanningTree().decode(std::vector<float>(1600, NAN).data(), heads);
  CHECK(score_of_tree(std::vector<float>(1600), heads) == 0, "not a tree");
}

Spelling spelled(std::string_view word) {
  Spelling spelling;
  spelling.assign(word);
  return spelling;
}

/// What the script from `from` to `to` makes of a word, after a round trip through its key.
std::string by_analogy(const char* from, const char* to, const char* word, bool mirrors = false) {
  const auto script =
      EditScript::from_key(EditScript::between(spelled(from), spelled(to), mirrors).key());
  if (!script->fits(spelled(word))) return "-";
  std::u32string letters;
  script->apply(spelled(word), letters);
  std::string result;
  append_utf8(letters, result);
  return result;
}

TEST(edit_scripts_carry_over_to_like_words) {
  constexpr const char* cases[][4] = {
      {"gemacht", "machen", "Gesagt", "sagen"},   {"gemacht", "machen", "sagte", "-"},
      {"Книги", "книга", "РУКИ", "рука"},         {"Lisboa", "Lisboa", "McKay", "McKay"},
      {"BRASÍLIA", "Brasília", "ÉVORA", "Évora"}, {"iphones", "iPhone", "IPHONES", "iPhone"},
      {"ações", "ação", "naço\u0303es", "nação"}, {"갔다", "가다", "\u1100\u1161\u11bb다", "가다"},
      {"cats", "cat", "do\u00adgs", "dog"},       {"cats", "cat", "s", "-"}};
  for (const auto& [from, to, word, expected] : cases) {
    CHECK(by_analogy(from, to, word) == expected, word, " gave ", by_analogy(from, to, word));
    CHECK(by_analogy(from, to, from) == to, from, " gave ", by_analogy(from, to, from));
  }
  CHECK(by_analogy("no", "em\to", "No", true) == "Em\to", "a capital in front");
  CHECK(by_analogy("no", "em\to", "NO", true) == "EM\tO", "capitals throughout");
  CHECK(!EditScript::from_key("") && !EditScript::from_key("\x09\x01\xff\xff\xff\xff"), "noise");
}

TEST(a_sealed_dictionary_adds_replaces_and_removes) {
  SealedDictionary dictionary;
  dictionary.update({{"went", "go"}, {"mice", "mouse"}, {"was", "is"}});
  dictionary.update({{"was", "be"}, {"mice", ""}});
  std::string value;
  CHECK(dictionary.find("went", value) && value == "go", value);
  CHECK(dictionary.find("was", value) && value == "be", value);
  CHECK(!dictionary.find("mice", value) && !dictionary.find("other", value), value);
}

}  // namespace
}  // namespace deepnlp::testing
