#include "models/knowledge/triple_network.h"

#include <cmath>

#include "base/error.h"

namespace deepnlp::core {
namespace {

/// For vectors of about this length.
double radius_for(double length, int64_t dim) {
  return length * std::sqrt(3 / static_cast<double>(dim));
}

const Parameter& declare_entities(Parameters& parameters, const TripleShape& shape, int64_t rows) {
  Parameter& table = parameters.add_table("entities", rows, shape.dim, radius_for(0.4, shape.dim));
  table.has_unit_rows = shape.loss == TripleLossKind::margin;
  return table;
}

View<Term> terms_in(Tape& tape, Slot slot, View<const TermTriple> triples) {
  const View<Term> terms = tape.host_array<Term>(triples.size());
  for (size_t i = 0; i < triples.size(); ++i) {
    terms[i] = triples[i][slot];
  }
  return terms;
}

HostBags mean_bags(Tape& tape, const TermPhrases& phrases, View<const Term> terms) {
  const View<int32_t> offsets = tape.host_array<int32_t>(terms.size() + 1);
  offsets[0] = 0;
  for (size_t i = 0; i < terms.size(); ++i) {
    offsets[i + 1] = offsets[i] + static_cast<int32_t>(phrases.rows_of(terms[i]).size());
  }
  const View<int32_t> ids = tape.host_array<int32_t>(offsets[terms.size()]);
  const View<float> weights = tape.host_array<float>(ids.size());
  for (size_t i = 0; i < terms.size(); ++i) {
    const View<const int32_t> rows = phrases.rows_of(terms[i]);
    std::copy(rows.begin(), rows.end(), &ids[offsets[i]]);
    std::fill_n(&weights[offsets[i]], rows.size(), 1 / static_cast<float>(rows.size()));
  }
  return {ids, 0, offsets, weights};
}

}  // namespace

TripleShape::TripleShape(Options& options, EnergyKind energy, int64_t usual_dim)
    : energy(energy), dim(options.integer("dim", usual_dim)) {
  if (energy == EnergyKind::complex && dim % 2 == 1) {
    reject("dim counts the real and the imaginary parts, so it must be even, not ", dim);
  }
}

TripleNetwork::TripleNetwork(Parameters& parameters, const TripleShape& shape, int64_t entities,
                             int64_t relations)
    : shape_(shape),
      entities_(declare_entities(parameters, shape, entities)),
      relations_(shape.shares_table ? &entities_ : nullptr),
      energy_(make_energy(shape.energy, parameters, shape.dim, relations)) {
  if (relations_ || shape.energy == EnergyKind::structured) return;
  relations_ = &parameters.add_table("relations", relations, shape.dim, radius_for(1, shape.dim));
}

Tensor TripleNetwork::embed(Tape& tape, const TermPhrases& phrases, Slot slot,
                            View<const Term> terms) const {
  const Tensor table = tape.parameter(slot == Slot::relation ? *relations_ : entities_);
  if (*std::min_element(terms.begin(), terms.end()) >= 0) return gather(table, terms);
  const HostBags bags = mean_bags(tape, phrases, terms);
  if (shape_.pooling == Pooling::mean) return bag_sum(table, bags);
  return max_pool(gather(table, bags.ids), bags.offsets);
}

Tensor TripleNetwork::embed(Tape& tape, const TermPhrases& phrases, Slot slot,
                            View<const TermTriple> triples) const {
  return embed(tape, phrases, slot, terms_in(tape, slot, triples));
}

Relations TripleNetwork::relations(Tape& tape, const TermPhrases& phrases,
                                   View<const TermTriple> triples) const {
  const View<Term> terms = terms_in(tape, Slot::relation, triples);
  if (!relations_) return {{}, terms};
  if (!has_matrices(shape_.energy)) return {embed(tape, phrases, Slot::relation, terms)};

  // A matrix is made once for all the examples that have its relation.
  View<Term> distinct = terms_in(tape, Slot::relation, triples);
  std::sort(distinct.begin(), distinct.end());
  distinct = distinct.slice(0, std::unique(distinct.begin(), distinct.end()) - distinct.begin());
  for (Term& term : terms) {
    const Term* place = std::lower_bound(distinct.begin(), distinct.end(), term);
    term = static_cast<int32_t>(place - distinct.begin());
  }
  return {embed(tape, phrases, Slot::relation, distinct), terms};
}

Tensor TripleNetwork::energies(Tape& tape, const TermPhrases& phrases,
                               View<const TermTriple> triples) const {
  const Relations r = relations(tape, phrases, triples);
  const auto side = [&](Slot end) {
    return energy_->side(end, embed(tape, phrases, end, triples), r);
  };
  const Tensor left = side(Slot::head), right = side(Slot::tail);
  if (is_distance(shape_.energy)) return l1_norms(left - right);
  return -row_dots(left, right);
}

}  // namespace deepnlp::core
