#include "models/boltzmann/rbm.h"

#include "models/boltzmann/objectives.h"

namespace deepnlp::core {
namespace {

class RbmTraining final : public FeatureTraining {
 public:
  explicit RbmTraining(const FeatureTask& task) : FeatureTraining(task) {
    const Rows& x = task.data;
    const ColumnStatistics columns(x);
    const RbmShape shape(options_, &x, &columns);
    fix_settings();
    const bool is_sampled = read_is_sampled(options_);
    if (is_sampled && shape.gaussian) reject("sampled reconstruction needs binary visibles");

    TrainingDefaults defaults = defaults_for_features(x.count, shape.gaussian ? 3e-3 : 1e-2);
    if (is_sampled) defaults.batch_size = std::min<int64_t>(defaults.batch_size, 16);
    const TrainingOptions& training = read_training_options(defaults);
    training.require_minibatches("an RBM's samples");

    const auto rbm = std::make_shared<Rbm>(shape, x.cols);
    rbm->start_from(columns);
    std::unique_ptr<Objective> objective;
    if (is_sampled) {
      objective = std::make_unique<RatioMatching>(x, rbm->machine());
    } else {
      const ContrastiveDivergence cd(*backend_, rbm->machine(), CdOptions(options_),
                                     std::min(training.batch_size, x.count),
                                     is_mostly_zeros(columns));
      const auto below = [rbm](const Batch& rows) { return rbm->visibles(rows); };
      objective = std::make_unique<CdObjective>(x, below, cd);
    }
    start(rbm, std::move(objective));
  }
};

const OptionTable rbm_options = {
    {
        Option::choice("reconstruction", "full", "full sampled",
                       "\"sampled\" trains by stochastic ratio matching, whose cost follows the "
                       "number of non-zeros and not of columns."),
    },
    {&machine_options, &single_layer_options}};

}  // namespace

RbmShape::RbmShape(Options& options, const Rows* data, const ColumnStatistics* columns)
    : hiddens(options.integer("n_components")), gaussian(read_gaussian(options, data, columns)) {}

Rbm::Rbm(const RbmShape& shape, int64_t inputs)
    : RowModel(inputs), machine_(parameters_, "rbm", inputs, shape.hiddens, shape.gaussian) {
  if (shape.gaussian) standardizer_.emplace(parameters_, inputs);
}

Rbm::Rbm(const Archive& file) : Rbm(from_settings<RbmShape>(file), saved_inputs(file)) {
  read(file);
}

Rbm::Rbm(View<const float> weights, View<const float> visible_bias, View<const float> hidden_bias)
    : RowModel(static_cast<int64_t>(visible_bias.size())),
      machine_(parameters_, "rbm", inputs(), static_cast<int64_t>(hidden_bias.size()), false) {
  Options options(join("{\"n_components\": ", hidden_bias.size(), "}"), rbm_options);
  const RbmShape checked(options);
  if (weights.size() != visible_bias.size() * checked.hiddens) reject("the shapes disagree");
  settings_ = options.resolved();
  const auto backend = make_backend(device(), 1);
  parameters_.initialize(*backend, {});
  backend->upload(weights.data(), machine_.up.weights.value());
  backend->upload(hidden_bias.data(), machine_.up.bias.value());
  backend->upload(visible_bias.data(), machine_.visible_bias.value());
  parameters_.pack(*backend);
}

void Rbm::start_from(const ColumnStatistics& columns) {
  machine_.start_from(columns);
  if (standardizer_) standardizer_->set(columns);
}

Batch Rbm::visibles(const Batch& x) const {
  return standardizer_ ? standardizer_->apply(x) : x;
}

Tensor Rbm::to_columns(Tensor v) const {
  return standardizer_ ? standardizer_->undo(v) : v;
}

int64_t Rbm::width(Output output) const {
  if (output == Output::codes) return machine_.hiddens();
  if (output == Output::reconstruction) return inputs();
  if (output == Output::reconstruction_error || output == Output::free_energy) return 1;
  if (output != Output::pseudo_likelihood) refuse(output);
  if (machine_.gaussian) reject("pseudo-likelihood is for binary visibles; use log_likelihood");
  return 1;
}

Tensor Rbm::compute(Output output, const Batch& x) const {
  const Batch v = visibles(x);
  if (output == Output::pseudo_likelihood) return machine_.pseudo_likelihood(v);
  if (output == Output::free_energy) return machine_.free_energy(v);
  const Tensor p = forward(machine_.up, v);
  if (output == Output::codes) return p;
  if (output == Output::reconstruction_error) {
    return machine_.reconstruction_error(v.as_dense(), p);
  }
  return to_columns(machine_.visible_means(p));
}

void Rbm::sample(const Session& session, int64_t count, const Chain& chain, float* out) const {
  Simulation simulation(session);
  simulation.in_blocks(count, inputs(), chain.key, out, [&](Tape&, Range rows) {
    const Tensor start = simulation.independent_start(machine_, rows.end - rows.begin);
    return to_columns(simulation.run_chains(machine_, start, chain.steps, chain.means));
  });
}

void Rbm::gibbs(const Session& session, const Rows& x, const Chain& chain, float* out) const {
  check(x);
  Simulation simulation(session);
  simulation.in_blocks(x.count, inputs(), chain.key, out, [&](Tape& tape, Range rows) {
    const Tensor start = visibles(x.batch(tape, rows)).as_dense();
    return to_columns(simulation.run_chains(machine_, start, chain.steps, chain.means));
  });
}

double Rbm::log_partition(const Session& session, const Rows& x, const Annealing& annealing) const {
  check(x);
  const std::vector<float> base =
      machine_.gaussian ? std::vector<float>(inputs()) : ColumnStatistics(x).log_odds();
  const double log_z = Simulation(session).log_partition(machine_, base, annealing);
  if (!standardizer_) return log_z;
  const auto backend = make_backend(device(), 1);
  Tape tape(*backend);
  return log_z + backend->dot(standardizer_->log_volume(tape).value());
}

const Kind rbm_kind = {"rbm",
                       "RBM",
                       Family::unlabeled_rows,
                       "Learn codes for rows of numbers, with a restricted Boltzmann machine.",
                       rbm_options,
                       load_as<Rbm>,
                       train_by<RbmTraining>};

}  // namespace deepnlp::core
