#include "deepnlp/semantics.h"

#include "api/tagged_data.h"
#include "api/training.h"
#include "models/semantics/semantic_parser.h"

namespace deepnlp {
namespace {

class SenseAnalysis {
 public:
  SenseAnalysis(const core::SemanticParser& model, const core::Sentences& sentences)
      : inventory_(model.inventory()),
        analysis_(sentences, *model.annotator(), inventory_, 1, monitor_),
        choices_(model.choose_senses(analysis_, 1, monitor_)) {}

  const std::vector<core::Clause>& clauses() const { return analysis_.clauses; }

  Meaning meaning(size_t token, std::string_view word) const {
    const auto [sense, probability] = choices_[token];
    if (sense == core::SenseInventory::absent) return {word, token, {}, {}, probability};
    const std::string_view synset = inventory_.synsets()[inventory_.synset_of(sense)];
    return {word, token, inventory_.keys()[sense], synset, probability};
  }

 private:
  const core::SenseInventory& inventory_;
  core::Monitor monitor_;
  core::ClauseAnalysis analysis_;
  std::vector<core::SemanticParser::Choice> choices_;
};

}  // namespace

SemanticParser::SemanticParser(const Model& model)
    : Model(api::require_family(model, core::semantics_kind)) {}

double SemanticParser::score(List<Tokens> sentences, List<Strings> keys, int threads) const {
  if (sentences.size() != keys.size()) {
    core::reject("there are ", sentences.size(), " sentences but ", keys.size(), " lists of keys");
  }
  core::TaggedSentences tagged;
  for (size_t index = 0; index < sentences.size(); ++index) {
    api::add_tagged(sentences[index], keys[index], tagged);
  }
  const core::SenseData data = {std::move(tagged.tokens), tagged.tags.tokens()};
  return api::Access::engine(*this).score(api::scoring_session(threads), &data);
}

std::vector<Meaning> SemanticParser::predict(Tokens sentence) const {
  core::Sentences sentences;
  api::read_sentence(sentence, sentences);
  const SenseAnalysis analysis(api::unwrap<core::SemanticParser>(*this), sentences);
  std::vector<Meaning> meanings;
  for (size_t token = 0; token < sentence.size(); ++token) {
    meanings.push_back(analysis.meaning(token, sentence[token][0]));
  }
  return meanings;
}

std::vector<Clause> SemanticParser::parse(std::string_view text) const {
  const auto& model = api::unwrap<core::SemanticParser>(*this);
  core::Documents documents;
  model.annotator()->splitter().add(api::checked_text(text, "the text"), documents);
  const SenseAnalysis analysis(model, documents.sentences());
  const auto meaning = [&](int32_t token) -> std::optional<Meaning> {
    if (token == core::ClauseAnalysis::absent) return std::nullopt;
    const core::TokenSpan& span = documents.position(token);
    return analysis.meaning(token, text.substr(span.begin, span.end - span.begin));
  };
  std::vector<Clause> clauses;
  for (const auto& [subject, verb, object] : analysis.clauses()) {
    clauses.push_back({meaning(subject), *meaning(verb), meaning(object)});
  }
  return clauses;
}

std::vector<Completion> SemanticParser::answer(std::string_view subject, std::string_view verb,
                                               std::string_view object, size_t count) const {
  const std::array question = {subject, verb, object};
  for (const std::string_view name : question) {
    api::checked_text(name, "a word");
  }
  return api::unwrap<core::SemanticParser>(*this).answer(question, count);
}

}  // namespace deepnlp
