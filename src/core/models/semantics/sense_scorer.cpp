#include "models/semantics/sense_scorer.h"

#include <cmath>

namespace deepnlp::core {

Range SenseScorer::senses_at(int32_t token) const {
  return terms_.inventory().senses_of(analysis_.lemmas[token]);
}

Term SenseScorer::own_copy(Term term) {
  const View<const int32_t> rows = terms_.phrases().rows_of(term);
  contexts_.rows.insert(contexts_.rows.end(), rows.begin(), rows.end());
  return contexts_.close();
}

/// A term among `contexts_`.
Term SenseScorer::context(int32_t token, SenseTerms::Fixed relation) {
  if (relation == SenseTerms::own_form) return terms_.of_word(analysis_.forms[token]);
  const int32_t sentence = analysis_.sentence_of[token];
  const int32_t first = analysis_.offsets[sentence], end = analysis_.offsets[sentence + 1];
  if (relation != SenseTerms::nearby) {
    constexpr int32_t steps[] = {-2, -1, 1, 2};
    const int32_t other = token + steps[relation];
    const bool exists = other >= first && other < end;
    return own_copy(terms_.of_token(analysis_, exists ? other : ClauseAnalysis::absent));
  }
  constexpr int32_t reach = 16;
  contexts_.rows.push_back(SenseTerms::nothing);
  for (int32_t t = std::max(first, token - reach); t < std::min(end, token + reach + 1); ++t) {
    if (t == token || analysis_.lemmas[t] == ClauseAnalysis::absent) continue;
    const Term term = terms_.of_lemma(analysis_.lemmas[t]);
    const View<const int32_t> rows = terms_.phrases().rows_of(term);
    contexts_.rows.insert(contexts_.rows.end(), rows.begin(), rows.end());
  }
  return contexts_.close();
}

/// For each token the q for which -sum_r E(s, r, context_r) = q . s + a constant.
Tensor SenseScorer::context_queries(Tape& tape, View<const int32_t> tokens, double dropout_rate) {
  contexts_.rows.clear();
  contexts_.offsets.resize(1);
  triples_.clear();
  for (Term relation = 0; relation < SenseTerms::context_count; ++relation) {
    for (const int32_t token : tokens) {
      triples_.push_back({{no_term, relation, context(token, SenseTerms::Fixed(relation))}});
    }
  }
  const Tensor known = network_.embed(tape, contexts_, Slot::tail, triples_);
  const Relations r = network_.relations(tape, contexts_, triples_);
  const Tensor each = network_.energy().query(Slot::head, dropout(known, dropout_rate), r);
  const int64_t count = tokens.size(), dim = each.cols();
  const Tensor by_relation = reshape(each, SenseTerms::context_count, count * dim);
  return reshape(sum_of_rows(by_relation), count, dim);
}

/// A column, with a zero for each sense of a token that is in no clause. Absent if none is in one.
Tensor SenseScorer::clause_energies(Tape& tape, View<const int32_t> tokens) {
  triples_.clear();
  places_.clear();
  for (const int32_t token : tokens) {
    const auto [first, end] = senses_at(token);
    if (analysis_.clause_of[token] == ClauseAnalysis::absent) {
      places_.insert(places_.end(), end - first, INT32_MAX);
      continue;
    }
    const Clause& clause = analysis_.clauses[analysis_.clause_of[token]];
    TermTriple triple = terms_.of_clause(analysis_, clause);
    Term& slot = triple.terms[std::find(clause.begin(), clause.end(), token) - clause.begin()];
    for (int64_t sense = first; sense < end; ++sense) {
      slot = terms_.of_sense(sense);
      places_.push_back(static_cast<int32_t>(triples_.size()));
      triples_.push_back(triple);
    }
  }
  if (triples_.empty()) return {};
  std::replace(places_.begin(), places_.end(), INT32_MAX, static_cast<int32_t>(triples_.size()));
  const Tensor energies = network_.energies(tape, terms_.phrases(), triples_);
  return gather(with_zero_row(energies), places_);
}

Tensor SenseScorer::log_priors(Tape& tape, View<const int32_t> tokens,
                               View<const int32_t> answers) {
  const View<float> logs = tape.host_array<float>(senses_.size());
  float* next = logs.data();
  for (size_t i = 0; i < tokens.size(); ++i) {
    const auto [first, end] = senses_at(tokens[i]);
    for (int64_t sense = first; sense < end; ++sense) {
      const bool is_own = !answers.empty() && answers[i] == sense;
      const auto count = static_cast<float>(terms_.inventory().counts()[sense] - is_own);
      *next++ = std::log(count + 2 / static_cast<float>(1 + sense - first));
    }
  }
  return tape.input(logs.data(), static_cast<int64_t>(logs.size()), 1);
}

Tensor SenseScorer::scores(Tape& tape, View<const int32_t> tokens, double prior,
                           View<const int32_t> answers, double dropout_rate) {
  senses_.clear();
  owners_.clear();
  int64_t width = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const auto [first, end] = senses_at(tokens[i]);
    width = std::max(width, end - first);
    owners_.insert(owners_.end(), end - first, static_cast<int32_t>(i));
    for (int64_t sense = first; sense < end; ++sense) {
      senses_.push_back(terms_.of_sense(sense));
    }
  }
  const Tensor q = dropout(context_queries(tape, tokens, dropout_rate), dropout_rate);
  const Tensor s = network_.embed(tape, terms_.phrases(), Slot::head, senses_);
  const Tensor matches = row_dots(gather(q, owners_), s);
  const Tensor log_p = log_priors(tape, tokens, answers);
  const Tensor column = matches + prior * log_p - clause_energies(tape, tokens);

  constexpr float impossible = -1e9;
  const auto padding = static_cast<int32_t>(senses_.size());
  places_.assign(tokens.size() * width, padding);
  for (int32_t at = 0, rank = 0; at < padding; ++at) {
    rank = at > 0 && owners_[at] == owners_[at - 1] ? rank + 1 : 0;
    places_[owners_[at] * width + rank] = at;
  }
  return gather(stack(column, tape.input(&impossible, 1, 1)), places_, width);
}

}  // namespace deepnlp::core
