#include "models/knowledge/triple_loss.h"

#include <cmath>

namespace deepnlp::core {
namespace {

constexpr int32_t unplaced = -1;
constexpr Slot ends_then_relation[] = {Slot::head, Slot::tail, Slot::relation};

Term draw(View<const Term> terms, RandomKey key, uint32_t position) {
  return terms[key.below(static_cast<uint32_t>(terms.size()), position)];
}

}  // namespace

TripleLoss::TripleLoss(const TripleNetwork& network, const TermPhrases& phrases,
                       const Candidates& candidates, const TripleLossOptions& options)
    : network_(network),
      phrases_(phrases),
      candidates_(candidates),
      options_(options),
      places_(phrases.size() + network.entities().rows, unplaced) {}

Tensor TripleLoss::of_batch(Tape& tape, View<const TermTriple> all, View<const int32_t> chosen) {
  const View<TermTriple> triples = tape.pick(all, chosen);
  if (network_.shape().loss == TripleLossKind::softmax) {
    const Tensor loss = entity_softmax_loss(tape, triples);
    if (!options_.corrupts_relations) return loss;
    // A softmax over the true relation and one other costs softplus(E(true) - E(corrupt)).
    constexpr int64_t other_relations = 4;
    const View<const Slot> relation = {&ends_then_relation[2], 1};
    return loss + total(softplus(margin_violations(tape, triples, relation, other_relations)));
  }
  // The operations are too small for threads to share one by one.
  constexpr size_t least_share = 128, most_pairs = 8;
  const size_t size = triples.size(), pairs = std::min(size / (2 * least_share), most_pairs);
  const size_t count = pairs == 0 || tape.backend().block_scale() > 1 ? 1 : 2 * pairs;
  return shards_.sum(tape, static_cast<int64_t>(count), [&](Tape& shard, size_t index) {
    const size_t first = index * size / count;
    return margin_loss(shard, triples.slice(first, (index + 1) * size / count - first));
  });
}

Tensor TripleLoss::margin_violations(Tape& tape, View<const TermTriple> triples,
                                     View<const Slot> slots, int64_t count) const {
  const RandomKey key = tape.next_key();
  const size_t size = triples.size();
  const View<TermTriple> all = tape.host_array<TermTriple>((1 + count) * size);
  for (size_t first = 0; first < all.size(); first += size) {
    std::copy(triples.begin(), triples.end(), &all[first]);
  }
  for (auto i = static_cast<uint32_t>(size); i < all.size(); ++i) {
    const Slot slot = slots[key.below(static_cast<uint32_t>(slots.size()), 2 * i)];
    all[i][slot] = draw(candidates_.of(slot), key, 2 * i + 1);
  }
  const auto cols = static_cast<int64_t>(size);
  const Tensor energies = reshape(network_.energies(tape, phrases_, all), 1 + count, cols);
  const Tensor positive = broadcast(slice_rows(energies, 0, 1), count, cols);
  const Tensor negative = slice_rows(energies, 1, count);
  return options_.margin + positive - negative;
}

Tensor TripleLoss::margin_loss(Tape& tape, View<const TermTriple> triples) const {
  const View<const Slot> slots = {ends_then_relation, options_.corrupts_relations ? 3u : 2u};
  return relu(margin_violations(tape, triples, slots, options_.negatives));
}

View<const int32_t> TripleLoss::sample_negatives(Tape& tape, View<const TermTriple> triples) {
  for (const Term term : softmax_terms_) {
    place_of(term) = unplaced;
  }
  softmax_terms_.clear();
  const View<int32_t> answers = tape.host_array<int32_t>(2 * triples.size());
  int32_t* answer = answers.begin();
  for (const Slot end : {Slot::head, Slot::tail}) {
    for (const TermTriple& triple : triples) {
      int32_t& place = place_of(triple[end]);
      if (place == unplaced) {
        place = static_cast<int32_t>(softmax_terms_.size());
        softmax_terms_.push_back(triple[end]);
      }
      *answer++ = place;
    }
  }
  log_weights_.assign(softmax_terms_.size(), 0);

  const View<const Term> all = candidates_.entities;
  const size_t draws = std::min<size_t>(options_.negatives, all.size());
  const RandomKey key = tape.next_key();
  for (uint32_t i = 0; i < draws; ++i) {
    const Term term = draws == all.size() ? all[i] : draw(all, key, i);
    if (place_of(term) == unplaced) softmax_terms_.push_back(term);
  }
  const double weight = static_cast<double>(all.size()) / static_cast<double>(draws);
  log_weights_.resize(softmax_terms_.size(), static_cast<float>(std::log(weight)));
  return answers;
}

Tensor TripleLoss::entity_softmax_loss(Tape& tape, View<const TermTriple> triples) {
  const View<const int32_t> answers = sample_negatives(tape, triples);
  const Tensor entities = network_.embed(tape, phrases_, Slot::head, softmax_terms_);
  const Relations r = network_.relations(tape, phrases_, triples);
  const Tensor heads = gather(entities, answers.slice(0, triples.size()));
  const Tensor tails = gather(entities, answers.slice(triples.size(), triples.size()));
  const Tensor head_queries = network_.energy().query(Slot::head, tails, r);
  const Tensor tail_queries = network_.energy().query(Slot::tail, heads, r);
  const Tensor queries = stack(head_queries, tail_queries);
  const Tensor log_weights = tape.input(log_weights_.data(), entities.rows(), 1);
  const Tensor loss = softmax_layer_loss(queries, entities, log_weights, answers);
  if (options_.penalty == 0) return loss;

  // DURA (Zhang, Cai and Wang 2020) penalises |q|^2 + |a|^2 for a query q and its answer a. These
  // are the terms by which |q - a|^2 differs from -2 q . a.
  const Tensor answer_norms = stack(squared_norms(heads), squared_norms(tails));
  return loss + options_.penalty * total(squared_norms(queries) + answer_norms);
}

}  // namespace deepnlp::core
