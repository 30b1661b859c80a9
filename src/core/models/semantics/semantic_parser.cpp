#include "models/semantics/semantic_parser.h"

#include <cmath>

#include "models/semantics/sense_scorer.h"
#include "models/submodel.h"
#include "models/tape_workspace.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

Candidates read_answers(const Archive& file) {
  const auto read = [&](const char* name) {
    const View<const int32_t> terms = file.array<int32_t>(name);
    return std::vector<Term>(terms.begin(), terms.end());
  };
  return {read("answers.nouns"), read("answers.verbs")};
}

}  // namespace

SemanticParser::Shape::Shape(Options& options, int64_t usual_dim)
    : triples(options, options.choice<EnergyKind>("energy"), usual_dim),
      prior(options.number("prior")) {
  triples.shares_table = true;
}

SemanticParser::SemanticParser(const Shape& shape, std::shared_ptr<const Annotator> annotator,
                               SenseTerms terms, Candidates answers)
    : annotator_(std::move(annotator)),
      terms_(std::move(terms)),
      answers_(std::move(answers)),
      network_(parameters_, shape.triples, terms_.rows(), 0),
      prior_(shape.prior) {}

SemanticParser::SemanticParser(const Archive& file)
    : SemanticParser(from_settings<Shape>(file),
                     read_submodel<Annotator>(file, "annotator", annotator_kind),
                     {SenseInventory(file), {file, "words"}}, read_answers(file)) {
  if (!annotator_) file.damaged("its annotator is missing");
  const Term least = terms_.of_lemma(inventory().lemma_count() - 1), most = terms_.of_lemma(0);
  for (const Slot slot : {Slot::head, Slot::relation}) {
    const View<const Term> terms = answers_.of(slot);
    if (terms.empty()) continue;
    if (!std::is_sorted(terms.begin(), terms.end()) || terms[0] < least || terms.end()[-1] > most) {
      file.damaged("its answers are inconsistent");
    }
  }
  read(file);
}

void SemanticParser::write_extras(ArchiveWriter& file) const {
  inventory().write(file);
  terms_.words().write(file, "words");
  file.add<int32_t>("answers.nouns", answers_.entities);
  file.add<int32_t>("answers.verbs", answers_.relations);
  write_submodel(file, "annotator", annotator_.get());
}

void SemanticParser::start_from(const FixedVectors& vectors) {
  const int64_t dim = network_.shape().dim;
  if (vectors.dim() != dim) reject("dim is ", dim, ", but the vectors have ", vectors.dim());
  std::vector<float> values(terms_.rows() * dim), vector(dim);
  std::vector<int32_t> terms_in_row(terms_.rows());
  const auto add = [&](int32_t row, std::string_view word) {
    vectors.look_up_folded(word, vector.data());
    const float length =
        std::sqrt(std::inner_product(&vector[0], &vector[0] + dim, &vector[0], 0.f));
    if (length == 0) return;
    const auto count = static_cast<float>(++terms_in_row[row]);
    for (int64_t j = 0; j < dim; ++j) {
      float& mean = values[row * dim + j];
      mean += (vector[j] / length - mean) / count;
    }
  };
  for (int32_t word = 0; word < terms_.words().size(); ++word) {
    add(terms_.word_row(word), terms_.words()[word]);
  }
  for (int32_t sense = 0; sense < inventory().keys().size(); ++sense) {
    const std::string_view base_form = inventory().base_form(inventory().lemma_of(sense));
    add(terms_.synset_row(inventory().synset_of(sense)), base_form);
  }
  // Equal relations would stay equal under a product of three.
  for (uint32_t at = 0; at < SenseTerms::fixed_count * dim; ++at) {
    values[at] = (RandomKey{}.below(2, at) ? 1.f : -1.f) / std::sqrt(static_cast<float>(dim));
  }
  parameters_.begin()->initial_values = std::move(values);
}

std::vector<SemanticParser::Choice> SemanticParser::choose_senses(const ClauseAnalysis& analysis,
                                                                  int threads,
                                                                  Monitor& monitor) const {
  std::vector<Choice> found(analysis.lemmas.size());
  std::vector<int32_t> ambiguous;
  for (size_t token = 0; token < found.size(); ++token) {
    if (analysis.lemmas[token] == ClauseAnalysis::absent) continue;
    const auto [first, end] = inventory().senses_of(analysis.lemmas[token]);
    found[token].sense = static_cast<int32_t>(first);
    if (end - first > 1) ambiguous.push_back(static_cast<int32_t>(token));
  }
  const auto choose = [&](Tape& tape, View<const int32_t> tokens) {
    const Tensor scores = SenseScorer(terms_, network_, analysis).scores(tape, tokens, prior_);
    const View<float> shares = tape.host_array<float>(scores.value().size());
    tape.backend().download(softmax(scores).value(), shares.data());
    for (size_t i = 0; i < tokens.size(); ++i) {
      const float* row = &shares[i * scores.cols()];
      const auto [first, end] = inventory().senses_of(analysis.lemmas[tokens[i]]);
      const float* best = std::max_element(row, row + (end - first));
      found[tokens[i]] = {static_cast<int32_t>(first + (best - row)), *best};
    }
  };
  constexpr size_t round = 1 << 15;
  for (size_t first = 0; first < ambiguous.size(); first += round) {
    const auto count = static_cast<int64_t>(std::min(round, ambiguous.size() - first));
    predict_in_blocks(*this, threads, count, 128, [&](Tape& tape, View<const int32_t> block) {
      choose(tape, {&ambiguous[first + block[0]], block.size()});
    });
    monitor.poll();
  }
  return found;
}

Term SemanticParser::term_for(std::string_view name, Slot slot) const {
  const int32_t synset = inventory().synsets().find(name);
  if (synset != SenseInventory::absent) return terms_.of_synset(synset);
  std::string folded;
  fold(name, folded);
  const WordKind kind = slot == Slot::relation ? WordKind::verb : WordKind::noun;
  const int32_t lemma = inventory().lemmatize(name, kind);
  const Term word = terms_.of_word(folded);
  if (lemma == SenseInventory::absent) {
    if (word == SenseTerms::nothing) reject("the model knows no word or synset named ", name);
    return word;
  }
  // "He" is a noun to WordNet, but no clause has had helium in it.
  const View<const Term> seen = answers_.of(slot);
  const bool was_seen = std::binary_search(seen.begin(), seen.end(), terms_.of_lemma(lemma));
  const bool is_short = folded.size() <= 2 && word != SenseTerms::nothing;
  return is_short && !was_seen ? word : terms_.of_lemma(lemma);
}

std::vector<Completion> SemanticParser::answer(const std::array<std::string_view, 3>& question,
                                               size_t count) const {
  TermTriple query;
  Slot empty = Slot::head;
  for (const Slot slot : all_slots) {
    const std::string_view name = question[static_cast<size_t>(slot)];
    query[slot] = name.empty() ? no_term : term_for(name, slot);
    if (name.empty()) empty = slot;
  }
  if (query.missing() != 1) reject("a question needs one empty slot, not ", query.missing());
  const LinkPredictor predictor = {*this, network_, terms_.phrases(), answers_};
  const auto best = predictor.complete({&query, 1}, empty, count, {});
  std::vector<Completion> found;
  for (const auto& [term, energy] : best[0]) {
    found.push_back({inventory().base_form(terms_.lemma_in(term)), energy});
  }
  return found;
}

double sense_f1(const SenseInventory& inventory, View<const SemanticParser::Choice> found,
                const StringList& keys) {
  double asked = 0, answered = 0, right = 0;
  for (int32_t token = 0; token < keys.size(); ++token) {
    if (keys[token].empty()) continue;
    asked += 1;
    if (found[token].sense == SenseInventory::absent) continue;
    answered += 1;
    right += lists_word(keys[token], inventory.keys()[found[token].sense]);
  }
  if (asked == 0) reject("there are no examples to score: no token has a sense key");
  return 2 * right / (asked + answered);
}

double SemanticParser::score(const Session& session, AnyData data) const {
  const auto& [sentences, keys] = data.as<SenseData>();
  Monitor monitor(session.on_progress);
  const ClauseAnalysis analysis(sentences, *annotator_, inventory(), session.threads, monitor);
  return sense_f1(inventory(), choose_senses(analysis, session.threads, monitor), keys);
}

}  // namespace deepnlp::core
