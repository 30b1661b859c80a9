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

Tensor TripleLoss::of_chosen(Tape& tape, View<const TermTriple> all, View<const int32_t> chosen) {
  const View<TermTriple> triples = tape.host_array<TermTriple>(chosen.size());
  for (size_t i = 0; i < chosen.size(); ++i) {
    triples[i] = all[chosen[i]];
  }
  if (network_.shape().loss == TripleLossKind::softmax) {
    const Tensor of_ends = softmax_of_ends(tape, triples);
    if (!options_.corrupts_relations) return of_ends;
    // Softmaxes over the true relation and one other.
    constexpr int64_t other_relations = 4;
    const Tensor gaps = excess(tape, triples, {&ends_then_relation[2], 1}, other_relations);
    return of_ends + total(softplus(gaps));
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

Tensor TripleLoss::excess(Tape& tape, View<const TermTriple> triples, View<const Slot> slots,
                          int64_t count) const {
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
  const Tensor of_true = broadcast(slice_rows(energies, 0, 1), count, cols);
  return of_true - slice_rows(energies, 1, count) + options_.margin;
}

Tensor TripleLoss::margin_loss(Tape& tape, View<const TermTriple> triples) const {
  const View<const Slot> slots = {ends_then_relation, options_.corrupts_relations ? 3u : 2u};
  return relu(excess(tape, triples, slots, options_.negatives));
}

View<const int32_t> TripleLoss::choose_rivals(Tape& tape, View<const TermTriple> triples) {
  for (const Term term : rivals_) {
    place_of(term) = unplaced;
  }
  rivals_.clear();
  const View<int32_t> answers = tape.host_array<int32_t>(2 * triples.size());
  int32_t* answer = answers.begin();
  for (const Slot end : {Slot::head, Slot::tail}) {
    for (const TermTriple& triple : triples) {
      int32_t& place = place_of(triple[end]);
      if (place == unplaced) {
        place = static_cast<int32_t>(rivals_.size());
        rivals_.push_back(triple[end]);
      }
      *answer++ = place;
    }
  }
  log_weights_.assign(rivals_.size(), 0);

  const View<const Term> all = candidates_.entities;
  const size_t draws = std::min<size_t>(options_.negatives, all.size());
  const RandomKey key = tape.next_key();
  for (uint32_t i = 0; i < draws; ++i) {
    const Term term = draws == all.size() ? all[i] : draw(all, key, i);
    if (place_of(term) == unplaced) rivals_.push_back(term);
  }
  const double weight = static_cast<double>(all.size()) / static_cast<double>(draws);
  log_weights_.resize(rivals_.size(), static_cast<float>(std::log(weight)));
  return answers;
}

Tensor TripleLoss::softmax_of_ends(Tape& tape, View<const TermTriple> triples) {
  const View<const int32_t> answers = choose_rivals(tape, triples);
  const Tensor rivals = network_.embed(tape, phrases_, Slot::head, rivals_);
  const Relations r = network_.relations(tape, phrases_, triples);
  const Tensor heads = gather(rivals, answers.slice(0, triples.size()));
  const Tensor tails = gather(rivals, answers.slice(triples.size(), triples.size()));
  const Tensor for_heads = network_.energy().query(tape, Slot::head, tails, r);
  const Tensor queries = stack(for_heads, network_.energy().query(tape, Slot::tail, heads, r));
  const Tensor bias = tape.input(log_weights_.data(), rivals.rows(), 1);
  const Tensor loss = softmax_layer_loss(queries, rivals, bias, answers);
  if (options_.penalty == 0) return loss;

  // Zhang, Cai and Wang (2020): the terms by which a dot product differs from a distance.
  const Tensor of_heads = squared_norms(heads), of_tails = squared_norms(tails);
  const Tensor of_answers = stack(of_heads, of_tails);
  const Tensor lengths = of_answers + squared_norms(queries);
  return loss + options_.penalty * total(lengths);
}

}  // namespace deepnlp::core
