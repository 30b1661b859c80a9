#pragma once

#include "models/knowledge/energies.h"

namespace deepnlp::core {

enum class TripleLossKind { margin, softmax };
enum class Pooling { mean, max };

struct TripleShape {
  /// Reads "dim", for an energy that has been chosen.
  TripleShape(Options& options, EnergyKind energy, int64_t usual_dim);

  EnergyKind energy;
  int64_t dim;
  TripleLossKind loss = TripleLossKind::softmax;  ///< With a margin, entities have unit length.
  Pooling pooling = Pooling::mean;
  bool shares_table = false;  ///< Whether relations are rows of the entities' table.
};

/// The tables of entities and relations, and an energy over them.
class TripleNetwork {
 public:
  TripleNetwork(Parameters& parameters, const TripleShape& shape, int64_t entities,
                int64_t relations);

  const TripleShape& shape() const { return shape_; }
  const Energy& energy() const { return *energy_; }
  const Parameter& entities() const { return entities_; }

  /// A row for each term.
  Tensor embed(Tape& tape, const TermPhrases& phrases, Slot slot, View<const Term> terms) const;

  /// The same for one slot of each triple.
  Tensor embed(Tape& tape, const TermPhrases& phrases, Slot slot,
               View<const TermTriple> triples) const;

  Relations relations(Tape& tape, const TermPhrases& phrases, View<const TermTriple> triples) const;

  /// A column.
  Tensor energies(Tape& tape, const TermPhrases& phrases, View<const TermTriple> triples) const;

 private:
  TripleShape shape_;
  const Parameter& entities_;
  const Parameter* relations_;  ///< Null if they have no vectors.
  std::unique_ptr<Energy> energy_;
};

}  // namespace deepnlp::core
