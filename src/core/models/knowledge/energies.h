// A true triple (l, r, t) has low energy. Each end is mapped by the relation, and the two compared:
//
//   structured         |l A_r - t B_r|_1                            Bordes et al. (2011)
//   transe             |l + r - t|_1                                Bordes et al. (2013)
//   matching-linear    -(l W + r U + b) . (t W' + r U' + b')        Bordes et al. (2012, 2014)
//   matching-bilinear  -(l T(r) + b) . (t T'(r) + b'),  T(r) = sum_j r_j T_j
//   distmult           -(l * r) . t                                 Yang et al. (2015)
//   complex            the same, with l * r a product of complex numbers    Trouillon et al. (2016)
#pragma once

#include <memory>

#include "base/options.h"
#include "graph/operations.h"
#include "models/knowledge/terms.h"

namespace deepnlp::core {

enum class EnergyKind { matching_linear, matching_bilinear, distmult, complex, structured, transe };

inline bool is_distance(EnergyKind kind) {
  return kind == EnergyKind::structured || kind == EnergyKind::transe;
}

inline bool is_matching(EnergyKind kind) {
  return kind == EnergyKind::matching_linear || kind == EnergyKind::matching_bilinear;
}

inline bool has_matrices(EnergyKind kind) {
  return kind == EnergyKind::structured || kind == EnergyKind::matching_bilinear;
}

/// The relations of some examples. Without `ids`, each example has a row of `vectors`. With them,
/// example i has row ids[i], of the vectors or of the energy's own matrices.
struct Relations {
  Tensor vectors;
  View<const int32_t> ids = {};
};

class Energy {
 public:
  virtual ~Energy() = default;

  /// Maps the entities x at one end of their triples. The energy compares the two ends' results.
  virtual Tensor side(Slot end, Tensor x, const Relations& r) const = 0;

  /// For ranking all candidates for the missing end at once: comparing the query with a candidate's
  /// key gives the energy, apart from a term that is the same for every candidate.
  virtual Tensor query(Slot missing, Tensor known, const Relations& r) const = 0;

  /// The keys of the candidates x. They depend on the relation only for the structured energy.
  virtual Tensor keys(Slot /*end*/, Tensor x, int32_t /*relation*/) const { return x; }
};

std::unique_ptr<Energy> make_energy(EnergyKind kind, Parameters& parameters, int64_t dim,
                                    int64_t relations);

}  // namespace deepnlp::core
