#include "models/embedding/word_embedding.h"

#include <cmath>

#include "train/trainer.h"

namespace deepnlp::core {
namespace {

class Spellings final : public Objective {
 public:
  explicit Spellings(const WordEmbedding& model) : model_(model) {}

  int32_t example_count() const override { return model_.words().size() - WordCounts::first_word; }
  uint64_t fingerprint() const override { return 0; }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    const View<int32_t> words = tape.host_array<int32_t>(examples.size());
    pieces_.clear();
    for (size_t i = 0; i < examples.size(); ++i) {
      words[i] = WordCounts::first_word + examples[i];
      model_.parts().subwords->for_each_row(model_.words().words()[words[i]],
                                            [&](int32_t row) { pieces_.rows.push_back(row); });
      const size_t count = std::max<size_t>(1, pieces_.rows.size() - pieces_.weights.size());
      pieces_.weights.resize(pieces_.rows.size(), 1 / static_cast<float>(count));
      pieces_.end_bag();
    }
    return squared_distances(bag_sum(tape.parameter(*model_.pieces), pieces_.bags()),
                             gather(tape.parameter(model_.embeddings), words));
  }

 private:
  const WordEmbedding& model_;
  BagLists pieces_;
};

}  // namespace

void fit_subwords(Backend& backend, const WordEmbedding& model, Parameters& parameters,
                  RandomKey key, Monitor& monitor) {
  const Matrix& table = model.embeddings.value();
  Spellings objective(model);
  TrainingDefaults defaults = {};
  defaults.epochs = std::clamp(200'000 / objective.example_count(), 5, 30);
  defaults.batch_size = std::clamp(objective.example_count() / 16, 4, 256);
  defaults.optimizer = "adagrad";
  defaults.adagrad_rate = 1e-9 + std::sqrt(backend.dot(table, table) / table.size());
  Options none("{}", trainer_options);
  TrainingOptions options(none, defaults);
  options.seed = key;
  Monitor polling([&](const Progress&) { monitor.poll(); });
  backend.fill(model.pieces->value(), 0);
  train({backend, parameters, polling, {{&objective, &options, {model.pieces}}}});
}

}  // namespace deepnlp::core
