#include "models/knowledge/named_triples.h"

#include "store/archive.h"

namespace deepnlp::core {
namespace {

/// Adds to an ascending list, in time linear in the range of the terms.
void merge_terms(const std::vector<Term>& added, std::vector<Term>& list) {
  list.insert(list.end(), added.begin(), added.end());
  if (list.empty()) return;
  const auto [least, most] = std::minmax_element(list.begin(), list.end());
  const Term first = *least;
  std::vector<char> present(int64_t{*most} - first + 1);
  for (const Term term : list) {
    present[term - first] = true;
  }
  list.clear();
  for (size_t at = 0; at < present.size(); ++at) {
    if (present[at]) list.push_back(first + static_cast<Term>(at));
  }
}

std::vector<int32_t> read_ascending(const Archive& file, const std::string& name, int64_t bound) {
  const View<const int32_t> list = file.array<int32_t>(name);
  const bool ascends =
      std::adjacent_find(list.begin(), list.end(), std::greater_equal<>()) == list.end();
  if (list.empty() || !ascends || list[0] < 0 || list.end()[-1] >= bound) {
    file.damaged(name, " is inconsistent");
  }
  return {list.begin(), list.end()};
}

}  // namespace

void NamedTriples::add_name(std::string_view name) {
  if (name.empty()) reject("triple ", size(), " has an empty name");
  names_.push_back(name);
}

void NamedTriples::require_complete() const {
  const auto empty = std::adjacent_find(ends_.begin(), ends_.end());
  if (empty != ends_.end()) reject("triple ", (empty - ends_.begin()) / 3, " has an empty slot");
}

Slot NamedTriples::empty_slot(int32_t triple) const {
  const auto is_empty = [&](Slot slot) {
    return names_in(triple, slot).first == names_in(triple, slot).second;
  };
  const auto count = std::count_if(std::begin(all_slots), std::end(all_slots), is_empty);
  if (count != 1) reject("a query needs one empty slot, but triple ", triple, " has ", count);
  return *std::find_if(std::begin(all_slots), std::end(all_slots), is_empty);
}

PhraseIndex::PhraseIndex(TermPhrases earlier) : phrases_(std::move(earlier)) {
  for (int32_t phrase = 0; phrase < phrases_.size(); ++phrase) {
    const View<const int32_t> rows = phrases_.rows_of(~phrase);
    terms_[{rows.begin(), rows.end()}] = ~phrase;
  }
}

Term PhraseIndex::term_for(const std::vector<int32_t>& rows) {
  if (rows.size() == 1) return rows[0];
  const auto [entry, is_new] = terms_.try_emplace(rows);
  if (is_new) {
    phrases_.rows.insert(phrases_.rows.end(), rows.begin(), rows.end());
    entry->second = phrases_.close();
  }
  return entry->second;
}

void add_candidates(View<const TermTriple> triples, Candidates& candidates) {
  Candidates added;
  for (const TermTriple& triple : triples) {
    added.entities.insert(added.entities.end(), {triple[Slot::head], triple[Slot::tail]});
    added.relations.push_back(triple[Slot::relation]);
  }
  merge_terms(added.entities, candidates.entities);
  merge_terms(added.relations, candidates.relations);
}

KnowledgeBase::KnowledgeBase(const Archive& file, bool shares_names)
    : shares_names_(shares_names), names_{{file, "names"}, {file, "relation_names"}} {
  candidates_.entities = read_ascending(file, "entity_rows", names(Slot::head).size());
  candidates_.relations = read_ascending(file, "relation_rows", names(Slot::relation).size());

  // Facts and their phrases are only ever compared, so they cannot lead outside a table.
  const View<const int32_t> rows = file.array<int32_t>("phrases.rows");
  phrases_.rows.assign(rows.begin(), rows.end());
  phrases_.offsets = read_ascending(file, "phrases.offsets", static_cast<int64_t>(rows.size()) + 1);
  if (size_t(phrases_.offsets.back()) != rows.size()) file.damaged("its phrases are inconsistent");
  const View<const int32_t> facts = file.array<int32_t>("facts");
  for (size_t at = 0; at + 2 < facts.size(); at += 3) {
    facts_.push_back({{facts[at], facts[at + 1], facts[at + 2]}});
  }
}

void KnowledgeBase::write(ArchiveWriter& file) const {
  names_[0].write(file, "names");
  names_[1].write(file, "relation_names");
  file.add<int32_t>("entity_rows", candidates_.entities);
  file.add<int32_t>("relation_rows", candidates_.relations);
  file.add<int32_t>("phrases.rows", phrases_.rows);
  file.add<int32_t>("phrases.offsets", phrases_.offsets);
  file.share<int32_t>("facts", copy_bytes(as_bytes(facts_)),
                      {static_cast<int64_t>(facts_.size()), 3});
}

std::vector<std::string_view> KnowledgeBase::candidate_names(Slot slot) const {
  std::vector<std::string_view> found;
  for (const Term term : candidates_.of(slot)) {
    found.push_back(names(slot)[term]);
  }
  return found;
}

std::vector<TermTriple> KnowledgeBase::learn(const NamedTriples& triples) {
  triples.require_complete();
  PhraseIndex index(std::move(phrases_));
  std::vector<TermTriple> encoded(triples.size());
  Candidates seen;
  std::vector<int32_t> rows;
  for (int32_t triple = 0; triple < triples.size(); ++triple) {
    for (const Slot slot : all_slots) {
      rows.clear();
      for (auto [at, end] = triples.names_in(triple, slot); at < end; ++at) {
        rows.push_back(names_[table_of(slot)].add(triples.name(at)));
        (slot == Slot::relation ? seen.relations : seen.entities).push_back(rows.back());
      }
      encoded[triple][slot] = index.term_for(rows);
    }
  }
  phrases_ = index.phrases();
  merge_terms(seen.entities, candidates_.entities);
  merge_terms(seen.relations, candidates_.relations);

  facts_.insert(facts_.end(), encoded.begin(), encoded.end());
  std::sort(facts_.begin(), facts_.end(), [](auto& a, auto& b) { return a.terms < b.terms; });
  const auto same = [](auto& a, auto& b) { return a.terms == b.terms; };
  facts_.erase(std::unique(facts_.begin(), facts_.end(), same), facts_.end());
  return encoded;
}

std::vector<TermTriple> KnowledgeBase::encode(const NamedTriples& triples,
                                              PhraseIndex& index) const {
  std::vector<TermTriple> encoded(triples.size());
  std::vector<int32_t> rows;
  for (int32_t triple = 0; triple < triples.size(); ++triple) {
    for (const Slot slot : all_slots) {
      rows.clear();
      for (auto [at, end] = triples.names_in(triple, slot); at < end; ++at) {
        rows.push_back(names(slot).find(triples.name(at)));
      }
      const bool is_known = std::count(rows.begin(), rows.end(), Vocabulary::absent) == 0;
      encoded[triple][slot] = is_known && !rows.empty() ? index.term_for(rows) : no_term;
    }
  }
  return encoded;
}

}  // namespace deepnlp::core
