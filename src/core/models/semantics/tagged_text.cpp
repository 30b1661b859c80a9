#include "models/semantics/tagged_text.h"

namespace deepnlp::core {

void TaggedText::tag(int32_t token, int32_t sense, const SenseInventory& inventory) {
  const int32_t lemma = analysis_.lemmas[token] = inventory.lemma_of(sense);
  const auto [first, end] = inventory.senses_of(lemma);
  if (end - first > 1) tagged_.push_back({token, sense, static_cast<int32_t>(sense - first)});
}

void TaggedText::tag_within(int32_t sentence, int32_t sense, const SenseInventory& inventory) {
  const int32_t lemma = inventory.lemma_of(sense);
  for (int32_t token = analysis_.offsets[sentence]; token < analysis_.offsets[sentence + 1];
       ++token) {
    if (inventory.lemmatize(analysis_.forms[token], inventory.kind_of(lemma)) != lemma) continue;
    return tag(token, sense, inventory);
  }
}

void TaggedText::prepare(const SenseTerms& terms, const TripleNetwork& network,
                         const Method& method) {
  method_ = method;
  scorer_.emplace(terms, network, analysis_);
}

Tensor TaggedText::loss(Tape& tape, View<const int32_t> chosen) {
  const auto column = [&](int32_t TaggedToken::* field) {
    const View<int32_t> values = tape.host_array<int32_t>(chosen.size());
    for (size_t i = 0; i < chosen.size(); ++i) {
      values[i] = tagged_[chosen[i]].*field;
    }
    return values;
  };
  const View<int32_t> counted = method_.is_counted ? column(&TaggedToken::sense) : View<int32_t>();
  const Tensor scores =
      scorer_->scores(tape, column(&TaggedToken::token), method_.prior, counted, method_.dropout);
  return total(softmax_loss(scores, column(&TaggedToken::rank)));
}

}  // namespace deepnlp::core
