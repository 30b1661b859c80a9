#include "models/boltzmann/dbn.h"

namespace deepnlp::core {
namespace {

/// The up-down algorithm. In the wake phase, samples drawn upward from the data train the
/// generative weights. The top machine learns by contrastive divergence. In the sleep phase,
/// samples drawn downward from its fantasies train the recognition weights.
class WakeSleep final : public RowObjective {
 public:
  WakeSleep(const Rows& x, const Dbn& dbn, ContrastiveDivergence top)
      : RowObjective(x), dbn_(dbn), top_(std::move(top)) {}

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    const size_t directed = dbn_.machines().size() - 1;
    Tensor loss;

    Tensor below = dbn_.inputs_of(0, inputs(tape, examples)).as_dense();
    for (size_t index = 0; index < directed; ++index) {
      const BoltzmannMachine& down = dbn_.machines()[index];
      const Tensor above = noisy(dbn_.layer(index)(below), {NoiseKind::bernoulli});
      const Tensor z = down.visible_inputs(above);
      loss +=
          down.gaussian ? total(squared_distances(z, below) / 2) : total(logistic_loss(z, below));
      below = above;
    }

    const auto [top_loss, fantasies] = top_(below);
    loss += total(top_loss);

    Tensor above = fantasies;
    for (size_t index = directed; index-- > 0;) {
      const BoltzmannMachine& down = dbn_.machines()[index];
      const Layer& up = dbn_.layer(index);
      below = noisy(down.visible_means(above), {down.visible_noise()});
      const Tensor z = affine(below, tape.parameter(up.weights), tape.parameter(up.bias));
      loss += total(logistic_loss(z, above));
      above = below;
    }
    return loss;
  }

  void track(Checkpoint& checkpoint) override { top_.track(checkpoint); }

  std::vector<const Parameter*> learners() const {
    std::vector<const Parameter*> all = dbn_.machines().back().parameters();
    for (size_t index = 0; index + 1 < dbn_.machines().size(); ++index) {
      const BoltzmannMachine& down = dbn_.machines()[index];
      const Layer& up = dbn_.layer(index);
      all.insert(all.end(), {&down.up.weights, &down.visible_bias, &up.weights, &up.bias});
    }
    return all;
  }

 private:
  const Dbn& dbn_;
  ContrastiveDivergence top_;
};

class RowDbnTraining final : public DbnTraining {
 public:
  explicit RowDbnTraining(const RowTask& task) : DbnTraining(task) {
    Vocabulary labels = prepare(task);
    const ColumnStatistics columns(x_);
    const bool wanted = pretrains(task);
    const DbnShape shape(options_, read_gaussian(options_, &x_, wanted ? &columns : nullptr));
    fix_settings();
    const auto dbn = std::make_shared<Dbn>(shape, x_.cols, std::move(labels));
    dbn->start_from(columns);
    plan_pretraining(*dbn, columns, wanted);
    read_supervised_options(3e-3);
    start(dbn);
  }
};

const OptionTable dbn_options = {{}, {&machine_options, &belief_net_options}};

}  // namespace

const OptionTable belief_net_options = {
    {
        Option::integers("hidden", "[256, 256]", 1, 1 << 15, "The width of each hidden layer."),
        Option::integer(
            "pretrain_epochs", varies, 0, 1'000'000,
            "Passes for each layer. Default 10, or more for small data. 0 skips pre-training."),
        Option::number("pretrain_learning_rate", 3e-3, Bounds::positive,
                       "Adam's rate in pre-training."),
        Option::integer(
            "wake_sleep_epochs", 0, 0, 1'000'000,
            "Passes of the up-down algorithm, which then tunes the whole stack as a generator."),
        Option::number("wake_sleep_learning_rate", 1e-3, Bounds::positive, "Adam's rate in those."),
    },
    {&cd_options, &perceptron_options}};

void DbnTraining::plan_pretraining(const Dbn& dbn, const ColumnStatistics& columns, bool wanted) {
  TrainingDefaults defaults = defaults_for_features(x_.count);
  defaults.l2 = 1e-4;
  const auto greedy = read_stage_options(options_, "pretrain", defaults);
  const auto wake_sleep = read_stage_options(options_, "wake_sleep", defaults);
  if (!greedy && !wake_sleep) return;
  const CdOptions how(options_);
  if (!wanted) return;

  const size_t layers = dbn.machines().size();
  const auto cd_of = [&](size_t index) {
    return ContrastiveDivergence(*backend_, dbn.machines()[index], how, defaults.batch_size,
                                 index == 0 && is_mostly_zeros(columns));
  };
  for (size_t index = 0; greedy && index < layers; ++index) {
    const auto below = [&dbn, index](const Batch& x) { return dbn.inputs_of(index, x); };
    add_stage(std::make_unique<CdObjective>(x_, below, cd_of(index)), *greedy,
              dbn.machines()[index].parameters(),
              [this, &dbn, index] { dbn.copy_upward_weights(*backend_, index); });
  }
  if (!wake_sleep) return;
  auto objective = std::make_unique<WakeSleep>(x_, dbn, cd_of(layers - 1));
  const std::vector<const Parameter*> learners = objective->learners();
  add_stage(std::move(objective), *wake_sleep, learners,
            [this, &dbn, layers] { dbn.copy_upward_weights(*backend_, layers - 1); });
}

const Kind dbn_kind = {
    "dbn",
    "DBN",
    Family::labeled_rows,
    "Learn a stack of RBMs from rows of numbers, and then any labels that they have.",
    dbn_options,
    load_as<Dbn>,
    train_by<RowDbnTraining>};

}  // namespace deepnlp::core
