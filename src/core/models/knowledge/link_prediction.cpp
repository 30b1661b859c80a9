#include "models/knowledge/link_prediction.h"

#include <cmath>
#include <unordered_map>

#include "models/tape_workspace.h"

namespace deepnlp::core {
namespace {

/// For each query, the places among the candidates of the terms that complete it to a fact.
class KnownAnswers {
 public:
  KnownAnswers(View<const TermTriple> queries, Slot slot, View<const TermTriple> facts,
               View<const Term> candidates)
      : slot_(slot) {
    for (const TermTriple& query : queries) {
      places_[key(query)];
    }
    for (const TermTriple& fact : facts) {
      const auto found = places_.find(key(fact));
      if (found == places_.end()) continue;
      const Term* term = std::lower_bound(candidates.begin(), candidates.end(), fact[slot]);
      if (term == candidates.end() || *term != fact[slot]) continue;
      found->second.push_back(static_cast<int32_t>(term - candidates.begin()));
    }
    for (auto& [given, places] : places_) {
      std::sort(places.begin(), places.end());
      places.erase(std::unique(places.begin(), places.end()), places.end());
    }
  }

  View<const int32_t> of(const TermTriple& query) const { return places_.at(key(query)); }

 private:
  uint64_t key(const TermTriple& triple) const {
    const auto after = [&](int steps) {
      return static_cast<uint32_t>(triple.terms[(static_cast<int>(slot_) + steps) % 3]);
    };
    return uint64_t{after(1)} << 32 | after(2);
  }

  Slot slot_;
  std::unordered_map<uint64_t, std::vector<int32_t>> places_;
};

/// How far a negative pushes the true triple down the ranking, in half places: 2 if it has less
/// energy, 1 for a tie, and 0 otherwise. A NaN on either side counts against the triple.
int32_t half_steps(float negative, float own) {
  return !(negative >= own) + !(negative > own);
}

int64_t half_steps(View<const float> negatives, float own) {
  constexpr size_t width = 16;  // A loop of fixed length becomes vector instructions.
  int32_t sums[width] = {};
  size_t first = 0;
  for (; first + width <= negatives.size(); first += width) {
#pragma GCC unroll 16
    for (size_t j = 0; j < width; ++j) {
      sums[j] += half_steps(negatives[first + j], own);
    }
  }
  for (; first < negatives.size(); ++first) {
    sums[0] += half_steps(negatives[first], own);
  }
  return std::accumulate(sums, sums + width, int64_t{0});
}

/// Takes a query's number, and each candidate's energy plus some constant.
using VisitScores = std::function<void(int32_t, View<float>)>;

/// One thread's work.
class SlotScorer {
 public:
  SlotScorer(const LinkPredictor& with, Slot slot, Tape& tape)
      : with_(with), slot_(slot), terms_(with.candidates.of(slot)), tape_(tape) {}

  void score(View<const TermTriple> queries, View<const int32_t> chosen, const VisitScores& visit) {
    if (slot_ == Slot::relation) {
      for (const int32_t index : chosen) {
        visit(index, score_relations(queries[index]));
      }
      return;
    }
    constexpr int64_t most_scores = 8 << 20;
    const int64_t cols = std::max<int64_t>(terms_.size(), with_.network.entities().rows);
    const size_t most_rows =
        std::clamp<int64_t>(most_scores / cols, 1, 48) * tape_.backend().block_scale();
    for (size_t first = 0, end = 0; first < chosen.size(); first = end) {
      const Term relation = key_relation(queries[chosen[first]]);
      const auto fits = [&](size_t at) { return key_relation(queries[chosen[at]]) == relation; };
      while (end < std::min(chosen.size(), first + most_rows) && fits(end)) {
        ++end;
      }
      prepare_keys(relation);
      score_block(queries, chosen.slice(first, end - first), visit);
    }
  }

 private:
  Term key_relation(const TermTriple& query) const {
    return with_.network.shape().energy == EnergyKind::structured ? query[Slot::relation] : 0;
  }

  bool reads_whole_table() const { return terms_[0] >= 0; }

  void prepare_keys(Term relation) {
    if (relation == keys_for_) return;
    keys_tape_.reset();
    const TripleNetwork& network = with_.network;
    const Tensor x = reads_whole_table() ? keys_tape_.parameter(network.entities())
                                         : network.embed(keys_tape_, with_.phrases, slot_, terms_);
    keys_ = keys_tape_.read(network.energy().keys(slot_, x, relation));
    keys_for_ = relation;
  }

  void score_block(View<const TermTriple> all, View<const int32_t> chosen,
                   const VisitScores& visit) {
    tape_.reset();
    const View<TermTriple> triples = tape_.pick(all, chosen);
    const TripleNetwork& network = with_.network;
    const Tensor known = network.embed(tape_, with_.phrases, opposite(slot_), triples);
    const Relations r = network.relations(tape_, with_.phrases, triples);
    const Tensor queries = network.energy().query(slot_, known, r);
    const Matrix scores = tape_.matrix(queries.rows(), keys_.rows);
    if (is_distance(network.shape().energy)) {
      tape_.backend().run(Distances{queries.value(), keys_, scores});
    } else {
      const Matrix negated = (-queries).value();
      tape_.backend().run(Product{negated, keys_, scores, false, false, /*transpose_b=*/true});
    }

    const View<float> row = tape_.host_array<float>(scores.cols);
    for (int64_t i = 0; i < scores.rows; ++i) {
      tape_.backend().download(scores.slice_rows(i, 1), row.data());
      for (size_t j = 0; row.size() > terms_.size() && j < terms_.size(); ++j) {
        row[j] = row[terms_[j]];
      }
      visit(chosen[i], row.slice(0, terms_.size()));
    }
  }

  /// An energy need not be linear in its relation, so each candidate makes a whole triple.
  View<float> score_relations(const TermTriple& query) {
    constexpr size_t block = 256;
    relation_scores_.resize(terms_.size());
    for (size_t first = 0; first < terms_.size(); first += block) {
      tape_.reset();
      const auto triples = tape_.host_array<TermTriple>(std::min(block, terms_.size() - first));
      for (size_t i = 0; i < triples.size(); ++i) {
        triples[i] = {{query[Slot::head], terms_[first + i], query[Slot::tail]}};
      }
      const Tensor energies = with_.network.energies(tape_, with_.phrases, triples);
      tape_.backend().download(energies.value(), &relation_scores_[first]);
    }
    return relation_scores_;
  }

  const LinkPredictor& with_;
  Slot slot_;
  View<const Term> terms_;
  Tape& tape_;
  Tape keys_tape_{tape_.backend()};
  Matrix keys_;
  Term keys_for_ = no_term;
  std::vector<float> relation_scores_;
};

void score_slot(const LinkPredictor& with, View<const TermTriple> queries, Slot slot,
                const VisitScores& visit) {
  std::vector<int32_t> order(queries.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int32_t a, int32_t b) {
    return queries[a][Slot::relation] < queries[b][Slot::relation];
  });
  // A round is a few tenths of a second.
  const int64_t cost = with.candidates.of(slot).size() * with.network.shape().dim;
  const size_t round = with.threads * std::clamp<int64_t>(4'000'000'000 / cost, 48, 4096);
  for (size_t first = 0; first < order.size(); first += round) {
    const auto count = static_cast<int64_t>(std::min(round, order.size() - first));
    parallel_for(with.threads, count, 8, [&](Range share, int) {
      const View<const int32_t> chosen(&order[first + share.begin], share.end - share.begin);
      with.model.workspaces().use<TapeWorkspace>(with.model, [&](TapeWorkspace& workspace) {
        SlotScorer(with, slot, workspace.tape()).score(queries, chosen, visit);
      });
    });
    if (with.monitor) with.monitor->poll();
  }
}

}  // namespace

std::vector<float> LinkPredictor::energies(View<const TermTriple> triples) const {
  std::vector<float> found(triples.size());
  const auto count = static_cast<int64_t>(triples.size());
  predict_in_blocks(model, threads, count, 256, [&](Tape& tape, View<const int32_t> chosen) {
    const Tensor column = network.energies(tape, phrases, triples.slice(chosen[0], chosen.size()));
    tape.backend().download(column.value(), &found[chosen[0]]);
  });
  return found;
}

std::vector<Rank> LinkPredictor::ranks(View<const TermTriple> triples, Slot slot,
                                       View<const TermTriple> facts) const {
  const View<const Term> terms = candidates.of(slot);
  const KnownAnswers known(triples, slot, facts, terms);
  std::vector<Rank> found(triples.size());
  score_slot(*this, triples, slot, [&](int32_t index, View<float> scores) {
    const auto own =
        std::lower_bound(terms.begin(), terms.end(), triples[index][slot]) - terms.begin();
    const int64_t raw = half_steps(scores, scores[own]) - half_steps(scores[own], scores[own]);
    int64_t filtered = raw;
    for (const int32_t place : known.of(triples[index])) {
      if (place != own) filtered -= half_steps(scores[place], scores[own]);
    }
    found[index] = {1 + static_cast<double>(raw) / 2, 1 + static_cast<double>(filtered) / 2};
  });
  return found;
}

std::vector<std::vector<ScoredTerm>> LinkPredictor::complete(View<const TermTriple> queries,
                                                             Slot slot, size_t count,
                                                             View<const TermTriple> facts) const {
  const View<const Term> terms = candidates.of(slot);
  std::vector<std::vector<ScoredTerm>> found(queries.size());
  if (terms.empty()) return found;
  const KnownAnswers known(queries, slot, facts, terms);
  score_slot(*this, queries, slot, [&](int32_t index, View<float> scores) {
    for (const int32_t place : known.of(queries[index])) {
      scores[place] = INFINITY;
    }
    found[index] = lowest(terms, scores, count);
  });

  // The scores lacked a constant.
  std::vector<TermTriple> filled;
  for (size_t index = 0; index < queries.size(); ++index) {
    for (const ScoredTerm& best : found[index]) {
      filled.emplace_back(queries[index])[slot] = best.term;
    }
  }
  const std::vector<float> exact = energies(filled);
  const float* next = exact.data();
  for (std::vector<ScoredTerm>& list : found) {
    for (ScoredTerm& best : list) {
      best.energy = *next++;
    }
    std::sort(list.begin(), list.end());
  }
  return found;
}

std::vector<ScoredTerm> lowest(View<const Term> terms, View<const float> scores, size_t count) {
  std::vector<ScoredTerm> heap;
  float bar = INFINITY;
  for (size_t j = 0; j < terms.size() && count > 0; ++j) {
    if (!(scores[j] < bar)) continue;
    if (heap.size() == count) {
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    heap.push_back({terms[j], scores[j]});
    std::push_heap(heap.begin(), heap.end());
    if (heap.size() == count) bar = heap.front().energy;
  }
  std::sort_heap(heap.begin(), heap.end());
  return heap;
}

}  // namespace deepnlp::core
