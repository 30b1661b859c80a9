#include "models/knowledge/knowledge_embedding.h"

#include <cmath>

#include "models/tape_workspace.h"

namespace deepnlp::core {
namespace {

/// Some of a list of triples, and where each was.
struct Selection {
  template <class Keep>
  Selection(const std::vector<TermTriple>& all, Keep keep) {
    for (size_t index = 0; index < all.size(); ++index) {
      if (!keep(index)) continue;
      triples.push_back(all[index]);
      origins.push_back(index);
    }
  }

  std::vector<TermTriple> triples;
  std::vector<size_t> origins;
};

Selection known_among(const std::vector<TermTriple>& all) {
  return {all, [&](size_t index) { return all[index].missing() == 0; }};
}

}  // namespace

TripleShape KnowledgeEmbedding::read_shape(Options& options) {
  const auto energy = options.choice<EnergyKind>("energy");
  const bool is_diagonal = energy == EnergyKind::distmult || energy == EnergyKind::complex;
  TripleShape shape(options, energy, is_diagonal ? 200 : 50);
  shape.loss = options.choice<TripleLossKind>("loss", is_distance(energy) ? "margin" : "softmax");
  if (shape.loss == TripleLossKind::softmax && is_distance(energy)) {
    reject("the softmax loss needs an energy that is a product, not a distance; use the margin");
  }
  shape.pooling = options.choice<Pooling>("pooling");
  shape.shares_table = is_matching(energy);
  return shape;
}

KnowledgeEmbedding::KnowledgeEmbedding(const TripleShape& shape, KnowledgeBase base)
    : base_(std::move(base)),
      network_(parameters_, shape, base_.names(Slot::head).size(),
               base_.names(Slot::relation).size()) {}

KnowledgeEmbedding::KnowledgeEmbedding(const Archive& file, const TripleShape& shape)
    : KnowledgeEmbedding(shape, KnowledgeBase(file, shape.shares_table)) {
  read(file);
}

void KnowledgeEmbedding::check(View<const TermTriple> triples) const {
  if (network_.shape().energy != EnergyKind::structured) return;
  for (const TermTriple& triple : triples) {
    if (triple[Slot::relation] >= 0 || triple[Slot::relation] == no_term) continue;
    reject("triple ", &triple - triples.begin(), " has a relation of several names, which the ",
           "structured energy cannot pool; choose another energy");
  }
}

std::vector<TermTriple> KnowledgeEmbedding::encode(const NamedTriples& triples,
                                                   PhraseIndex& index) const {
  std::vector<TermTriple> encoded = base_.encode(triples, index);
  check(encoded);
  return encoded;
}

std::vector<float> KnowledgeEmbedding::energies(const NamedTriples& triples, int threads) const {
  triples.require_complete();
  PhraseIndex index({});
  const Selection known = known_among(encode(triples, index));
  const LinkPredictor predictor = {*this, network_, index.phrases(), base_.candidates(), threads};
  const std::vector<float> found = predictor.energies(known.triples);
  std::vector<float> all(triples.size(), NAN);
  for (size_t i = 0; i < found.size(); ++i) {
    all[known.origins[i]] = found[i];
  }
  return all;
}

std::vector<std::vector<Completion>> KnowledgeEmbedding::complete(const NamedTriples& queries,
                                                                  size_t count, bool new_only,
                                                                  int threads,
                                                                  Monitor* monitor) const {
  PhraseIndex index(new_only ? base_.phrases() : TermPhrases());
  const std::vector<TermTriple> encoded = encode(queries, index);
  const LinkPredictor predictor = {*this,   network_, index.phrases(), base_.candidates(),
                                   threads, monitor};
  std::vector<std::vector<Completion>> all(encoded.size());
  for (const Slot slot : all_slots) {
    const Selection own(encoded, [&](size_t at) {
      return queries.empty_slot(static_cast<int32_t>(at)) == slot && encoded[at].missing() == 1;
    });
    if (own.triples.empty()) continue;
    const auto facts = new_only ? View<const TermTriple>(base_.facts()) : View<const TermTriple>();
    const auto found = predictor.complete(own.triples, slot, count, facts);
    for (size_t i = 0; i < found.size(); ++i) {
      for (const auto& [term, energy] : found[i]) {
        all[own.origins[i]].push_back({base_.names(slot)[term], energy});
      }
    }
  }
  return all;
}

std::vector<Rank> KnowledgeEmbedding::rank(const NamedTriples& triples, View<const Slot> slots,
                                           const NamedTriples& known, int threads,
                                           Monitor* monitor) const {
  if (triples.size() == 0) reject("there are no examples to rank");
  triples.require_complete();
  known.require_complete();
  PhraseIndex index(base_.phrases());
  const Selection ranked = known_among(encode(triples, index));
  if (ranked.triples.empty()) {
    reject("there is nothing to rank: every triple has a name that the model does not know");
  }
  std::vector<TermTriple> facts = base_.encode(known, index);
  facts.insert(facts.end(), base_.facts().begin(), base_.facts().end());
  facts.insert(facts.end(), ranked.triples.begin(), ranked.triples.end());
  Candidates candidates = base_.candidates();
  add_candidates(ranked.triples, candidates);

  const LinkPredictor predictor = {*this, network_, index.phrases(), candidates, threads, monitor};
  std::vector<Rank> all(triples.size() * slots.size(), {NAN, NAN});
  for (size_t column = 0; column < slots.size(); ++column) {
    const std::vector<Rank> found = predictor.ranks(ranked.triples, slots[column], facts);
    for (size_t i = 0; i < found.size(); ++i) {
      all[ranked.origins[i] * slots.size() + column] = found[i];
    }
  }
  return all;
}

std::vector<Neighbor> KnowledgeEmbedding::nearest(std::string_view entity, size_t count) const {
  const Vocabulary& names = base_.names(Slot::head);
  const Term own = names.find(entity);
  if (own == Vocabulary::absent) reject("the model knows no entity named ", entity);
  const View<const Term> terms = base_.candidates().entities;
  std::vector<float> scores(terms.size());
  const auto size = static_cast<int64_t>(terms.size());
  predict_in_blocks(*this, 1, size, 256, [&](Tape& tape, View<const int32_t> chosen) {
    const auto directions = [&](View<const Term> rows) {
      return normalize_rows(gather(tape.parameter(network_.entities()), rows));
    };
    const Tensor others = directions(terms.slice(chosen[0], chosen.size()));
    const Tensor cosines = matmul(directions({&own, 1}), others, Transposed::right);
    tape.backend().download((-cosines).value(), &scores[chosen[0]]);
  });
  const Term* place = std::find(terms.begin(), terms.end(), own);
  if (place != terms.end()) scores[place - terms.begin()] = INFINITY;
  std::vector<Neighbor> found;
  for (const auto& [term, negated] : lowest(terms, scores, count)) {
    found.push_back({names[term], -negated});
  }
  return found;
}

std::vector<float> KnowledgeEmbedding::entity_vectors() const {
  const View<const Term> terms = base_.candidates().entities;
  const Parameter& table = network_.entities();
  std::vector<float> values(terms.size() * table.cols);
  const auto size = static_cast<int64_t>(terms.size());
  predict_in_blocks(*this, 1, size, 256, [&](Tape& tape, View<const int32_t> chosen) {
    const Tensor rows = gather(tape.parameter(table), terms.slice(chosen[0], chosen.size()));
    tape.backend().download(rows.value(), &values[chosen[0] * table.cols]);
  });
  return values;
}

RankScores summarize_ranks(View<const Rank> ranks, double Rank::* which) {
  RankScores sums = {};
  double count = 0;
  for (const Rank& both : ranks) {
    const double rank = both.*which;
    if (std::isnan(rank)) continue;
    count += 1;
    sums.mean_rank += rank;
    sums.mrr += 1 / rank;
    sums.hits_at_1 += rank <= 1;
    sums.hits_at_3 += rank <= 3;
    sums.hits_at_10 += rank <= 10;
  }
  return {sums.mean_rank / count, sums.mrr / count, sums.hits_at_1 / count, sums.hits_at_3 / count,
          sums.hits_at_10 / count};
}

double KnowledgeEmbedding::score(const Session& session, AnyData data) const {
  const Slot ends[] = {Slot::head, Slot::tail};
  Monitor monitor(session.on_progress);
  const auto ranks = rank(data.as<NamedTriples>(), {ends, 2}, {}, session.threads, &monitor);
  const double mrr = summarize_ranks(ranks, &Rank::filtered).mrr;
  if (std::isnan(mrr)) reject("there are no examples to score whose names the model knows");
  return mrr;
}

}  // namespace deepnlp::core
