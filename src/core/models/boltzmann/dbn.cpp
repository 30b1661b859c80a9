#include "models/boltzmann/dbn.h"

namespace deepnlp::core {

DbnShape::DbnShape(Options& options, bool is_gaussian)
    : hidden(options.integers("hidden")), gaussian(is_gaussian) {
  if (hidden.empty()) reject("hidden must have at least one layer");
}

Dbn::Dbn(const DbnShape& shape, int64_t inputs, Vocabulary labels)
    : Mlp({shape.hidden, Function::logistic}, inputs, std::move(labels), shape.gaussian) {
  for (size_t index = 0; index < shape.hidden.size(); ++index) {
    const Parameter& like = layer(index).weights;
    machines_.emplace_back(parameters_, join("rbm.", index), like.rows, like.cols,
                           shape.gaussian && index == 0);
    freeze(machines_.back().parameters());
  }
}

Dbn::Dbn(const Archive& file)
    : Dbn(from_settings(file, [](Options& saved) { return DbnShape(saved, read_gaussian(saved)); }),
          saved_inputs(file), {file, "labels"}) {
  read(file);
}

void Dbn::start_from(const ColumnStatistics& columns) {
  machines_[0].start_from(columns);
  if (standardizer_) standardizer_->set(columns);
}

void Dbn::copy_upward_weights(Backend& backend, size_t index) const {
  backend.copy(machines_[index].up.weights.value(), layer(index).weights.value());
  backend.copy(machines_[index].up.bias.value(), layer(index).bias.value());
}

void Dbn::sample(const Session& session, int64_t count, const Chain& chain, float* out) const {
  Simulation simulation(session);
  simulation.in_blocks(count, inputs(), chain.key, out, [&](Tape&, Range rows) {
    const BoltzmannMachine& top = machines_.back();
    const Tensor start = simulation.independent_start(top, rows.end - rows.begin);
    Tensor v = simulation.run_chains(top, start, chain.steps, chain.means && machines_.size() == 1);
    for (size_t index = machines_.size() - 1; index-- > 0;) {
      v = machines_[index].visible_means(v);
      if (index > 0 || !chain.means) v = noisy(v, {machines_[index].visible_noise()});
    }
    return standardizer_ ? standardizer_->undo(v) : v;
  });
}

}  // namespace deepnlp::core
