#include "deepnlp/knowledge.h"

#include <cmath>

#include "api/training.h"
#include "models/knowledge/knowledge_embedding.h"

namespace deepnlp {
namespace {

core::NamedTriples engine_triples(View<const KnowledgeEmbedding::Triple> triples) {
  core::NamedTriples named;
  for (const KnowledgeEmbedding::Triple& triple : triples) {
    for (const std::vector<std::string>& names : triple.slots) {
      for (const std::string& name : names) {
        named.add_name(api::checked_text(name, "a name"));
      }
      named.end_slot();
    }
  }
  return named;
}

const core::KnowledgeEmbedding& engine_of(const KnowledgeEmbedding& model) {
  return api::unwrap<core::KnowledgeEmbedding>(model);
}

}  // namespace

KnowledgeEmbedding::Triple::Triple(std::string_view head, std::string_view relation,
                                   std::string_view tail) {
  auto slot = slots.begin();
  for (const std::string_view name : {head, relation, tail}) {
    if (!name.empty()) slot->emplace_back(name);
    ++slot;
  }
}

DEEPNLP_DEFINE_ESTIMATOR(KnowledgeEmbedding, core::kb_kind, engine_triples, entities)

std::vector<std::string_view> KnowledgeEmbedding::relations() const {
  return engine_of(*this).base().candidate_names(Slot::relation);
}

float KnowledgeEmbedding::energy(const Triple& triple) const {
  return engine_of(*this).energies(engine_triples({&triple, 1}), 1)[0];
}

std::vector<Completion> KnowledgeEmbedding::complete(const Triple& query, size_t count,
                                                     bool new_only) const {
  return engine_of(*this).complete(engine_triples({&query, 1}), count, new_only, 1)[0];
}

std::vector<Neighbor> KnowledgeEmbedding::nearest(std::string_view entity, size_t count) const {
  return engine_of(*this).nearest(api::checked_text(entity, "a name"), count);
}

LinkReport KnowledgeEmbedding::rank(const Data& triples, const Data& known) const {
  const Slot ends[] = {Slot::head, Slot::tail};
  const std::vector<core::Rank> ranks =
      engine_of(*this).rank(engine_triples(triples), {ends, 2}, engine_triples(known), 1);
  const auto is_unseen = [](const core::Rank& rank) { return std::isnan(rank.raw); };
  return {core::summarize_ranks(ranks, &core::Rank::raw),
          core::summarize_ranks(ranks, &core::Rank::filtered),
          static_cast<size_t>(std::count_if(ranks.begin(), ranks.end(), is_unseen)) / 2};
}

}  // namespace deepnlp
