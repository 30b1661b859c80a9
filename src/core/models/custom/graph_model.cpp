#include "models/custom/graph_model.h"

namespace deepnlp::core {
namespace {

class GraphTraining final : public Training {
 public:
  explicit GraphTraining(const Task<GraphObjective, GraphModel>& task)
      : Training(task), objective_(task.data) {
    const GraphModel& earlier = *task.earlier;
    if (objective_.example_count < 1) reject("there are no examples");
    if (earlier.parameters().size() == 0) reject("the model has no parameters to train");
    fix_settings();
    read_training_options({/*epochs=*/10, /*batch_size=*/32, /*adam_rate=*/3e-3});
    auto model = std::make_shared<GraphModel>(earlier.declarations());
    graph_ = model;
    fine_tunes_ = true;  // The user's loss is the whole objective.
    start(std::move(model));
  }

  int32_t example_count() const override { return objective_.example_count; }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    return objective_.loss(tape, graph_, examples);
  }

  bool validates() const override { return objective_.validate != nullptr; }
  double validate() override { return objective_.validate(graph_); }
  uint64_t fingerprint() const override { return objective_.fingerprint; }

 private:
  GraphObjective objective_;
  GraphObjective::Trained graph_;
};

}  // namespace

GraphModel::GraphModel(Declarations declarations) : declarations_(std::move(declarations)) {
  settings_ = "{}";
  declare(declarations_, parameters_);
}

GraphModel::GraphModel(const Archive& file) : GraphModel(read_declarations(file)) {
  read(file);
}

GraphModel::GraphModel(Declarations declarations, RandomKey seed, const GraphModel* earlier,
                       const Assignments& assignments)
    : GraphModel(std::move(declarations)) {
  const auto backend = make_backend(device(), 1);
  parameters_.initialize(*backend, seed);
  if (earlier) inherit(*backend, *earlier);
  for (const auto& [index, values] : assignments) {
    backend->upload(values.data(), parameters_[index].value());
  }
  parameters_.pack(*backend);
}

void GraphModel::write_extras(ArchiveWriter& file) const {
  write_declarations(file, declarations_);
}

const Kind graph_kind = {"graph",
                         "graph.Model",
                         Family::graph,
                         "Learn the parameters of a forward pass that is written in Python.",
                         trainer_options,
                         load_as<GraphModel>,
                         train_by<GraphTraining>};

}  // namespace deepnlp::core
