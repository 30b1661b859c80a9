// Linear-chain CRFs by the textbook recurrences, in log space.
#include <cmath>
#include <vector>

#include "kernels/reference/reference_backend.h"

namespace deepnlp::core {
namespace {

constexpr int64_t boundary = -1;

/// One sequence, with its forward and backward tables.
class Lattice {
 public:
  Lattice(const Crf& crf, int64_t sequence)
      : first(crf.offsets[sequence]),
        length(crf.offsets[sequence + 1] - first),
        tags(crf.scores.cols),
        crf_(crf),
        alpha_(length, std::vector<double>(tags)),
        beta_(alpha_) {
    // alpha_t(j) = f_t[j] + logsumexp_i(alpha_{t-1}(i) + A[i, j])
    for (int64_t t = 0; t < length; ++t) {
      for (int64_t j = 0; j < tags; ++j) {
        const auto from = [&](int64_t i) { return alpha_[t - 1][i] + transition(i, j); };
        alpha_[t][j] = score(t, j) + (t == 0 ? transition(boundary, j) : sum_over_tags(from));
      }
    }
    // beta_t(i) = logsumexp_j(A[i, j] + f_{t+1}[j] + beta_{t+1}(j))
    for (int64_t t = length - 1; t >= 0; --t) {
      for (int64_t i = 0; i < tags; ++i) {
        const auto to = [&](int64_t j) { return onwards(t, i, j); };
        beta_[t][i] = t == length - 1 ? transition(i, boundary) : sum_over_tags(to);
      }
    }
    log_z = sum_over_tags([&](int64_t j) { return alpha_[0][j] + beta_[0][j]; });
  }

  double score(int64_t t, int64_t tag) const {
    return ReferenceBackend::at(crf_.scores, first + t, tag);
  }

  double transition(int64_t from, int64_t to) const {
    return ReferenceBackend::at(crf_.transitions, from + 1, to + 1);
  }

  /// P(y_t = i)
  double node(int64_t t, int64_t i) const { return std::exp(alpha_[t][i] + beta_[t][i] - log_z); }

  /// P(y_t = i, y_{t+1} = j)
  double edge(int64_t t, int64_t i, int64_t j) const {
    return std::exp(alpha_[t][i] + onwards(t, i, j) - log_z);
  }

  const int64_t first, length, tags;
  double log_z = 0;

 private:
  double onwards(int64_t t, int64_t i, int64_t j) const {
    return transition(i, j) + score(t + 1, j) + beta_[t + 1][j];
  }

  template <class Term>
  double sum_over_tags(Term term) const {
    std::vector<double> terms(tags);
    for (int64_t tag = 0; tag < tags; ++tag) {
      terms[tag] = term(tag);
    }
    return ReferenceBackend::log_sum_exp(terms.data(), tags);
  }

  const Crf& crf_;
  std::vector<std::vector<double>> alpha_, beta_;
};

}  // namespace

void ReferenceBackend::run(const CrfLoss& op) {
  fill(op.transition_gradient, 0);
  const auto gradient = [&](int64_t from, int64_t to) -> double& {
    return at(op.transition_gradient, from + 1, to + 1);
  };
  for (int64_t sequence = 0; sequence < op.crf.count; ++sequence) {
    const Lattice lattice(op.crf, sequence);
    const int32_t* gold = op.tags + lattice.first;
    const int64_t last = lattice.length - 1;

    double gold_score = lattice.transition(gold[last], boundary);
    gradient(gold[last], boundary) -= 1;
    for (int64_t t = 0; t <= last; ++t) {
      const int64_t previous = t == 0 ? boundary : gold[t - 1];
      gold_score += lattice.transition(previous, gold[t]) + lattice.score(t, gold[t]);
      gradient(previous, gold[t]) -= 1;

      for (int64_t i = 0; i < lattice.tags; ++i) {
        at(op.score_gradient, lattice.first + t, i) = lattice.node(t, i) - (i == gold[t]);
        if (t == 0) gradient(boundary, i) += lattice.node(t, i);
        if (t == last) gradient(i, boundary) += lattice.node(t, i);
        for (int64_t j = 0; t < last && j < lattice.tags; ++j) {
          gradient(i, j) += lattice.edge(t, i, j);
        }
      }
    }
    at(op.losses, sequence, 0) = lattice.log_z - gold_score;
  }
}

void ReferenceBackend::run(const CrfDecode& op) {
  const int64_t tags = op.crf.scores.cols;
  for (int64_t sequence = 0; sequence < op.crf.count; ++sequence) {
    const Lattice lattice(op.crf, sequence);
    std::vector<std::vector<double>> delta(lattice.length, std::vector<double>(tags));
    const auto best_before = [&](int64_t t, int64_t to) {
      const auto total = [&](int64_t i) { return delta[t - 1][i] + lattice.transition(i, to); };
      int64_t best = 0;
      for (int64_t i = 1; i < tags; ++i) {
        if (total(i) > total(best)) best = i;
      }
      return best;
    };

    // delta_t(j) = f_t[j] + max_i(delta_{t-1}(i) + A[i, j])
    for (int64_t t = 0; t < lattice.length; ++t) {
      for (int64_t j = 0; j < tags; ++j) {
        const int64_t i = t == 0 ? boundary : best_before(t, j);
        delta[t][j] = lattice.score(t, j) + lattice.transition(i, j) + (t ? delta[t - 1][i] : 0);
      }
    }
    int64_t tag = boundary;
    for (int64_t t = lattice.length; t > 0; --t) {
      tag = best_before(t, tag);
      op.tags[lattice.first + t - 1] = static_cast<int32_t>(tag);
    }
  }
}

void ReferenceBackend::run(const CrfConfidence& op) {
  for (int64_t sequence = 0; sequence < op.crf.count; ++sequence) {
    const Lattice lattice(op.crf, sequence);
    const int32_t* path = op.tags + lattice.first;
    for (int64_t t = 0; t < lattice.length; ++t) {
      double* out = op.out.row<double>(lattice.first + t);
      out[0] = out[1] = lattice.node(t, path[t]);
      if (t + 1 < lattice.length) {
        out[1] = lattice.edge(t, path[t], path[t + 1]) / lattice.node(t + 1, path[t + 1]);
      }
    }
  }
}

}  // namespace deepnlp::core
