#include "models/custom/graph_model.h"

namespace deepnlp::core {
namespace {

class GraphTraining final : public Training {
 public:
  GraphTraining(Session session, std::string_view options, GraphObjective objective,
                const GraphModel& earlier)
      : Training(std::move(session), options, &earlier), objective_(std::move(objective)) {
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

std::unique_ptr<Training> train_graph(Session session, std::string_view options,
                                      GraphObjective objective, const GraphModel& earlier) {
  return std::make_unique<GraphTraining>(std::move(session), options, std::move(objective),
                                         earlier);
}

}  // namespace deepnlp::core
