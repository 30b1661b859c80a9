#include "models/tagging/tagger.h"

#include "models/words/windows.h"

namespace deepnlp::core {
namespace {

/// As in Collobert and Weston (2008).
constexpr int64_t ranking_hidden = 100;

FeatureTemplate read_features(Options& options, int64_t extra_columns) {
  constexpr int64_t most_columns = 64;
  if (extra_columns < 0 || extra_columns > most_columns) {
    reject("a token may have up to ", most_columns, " feature columns, not ", extra_columns);
  }
  return {options.choice<WordShape>("shape", "pattern",
                                    {{"pattern", WordShape::pattern},
                                     {"capitalization", WordShape::capitalization},
                                     {"none", WordShape::none}}),
          options.integer("suffixes", 4, 0, 16), options.integer("prefixes", 3, 0, 16),
          extra_columns};
}

TaggerShape saved_shape(const Archive& file, bool has_tasks) {
  Options settings(file.get("settings"));
  return {settings, *file.share<int32_t>("extra_columns", {1}), has_tasks};
}

/// Of the names of a task's own tensors.
std::string task_prefix(const TaggerShape& shape, int32_t task) {
  return shape.has_tasks ? join("tasks.", task, ".") : "";
}

Tagger::Inventory saved_inventory(const Archive& file, const TaggerShape& shape) {
  Tagger::Inventory known = {{shape.features, shape.separate_words(), file},
                             WordLists::from(file),
                             shape.has_tasks ? Vocabulary(file, "tasks") : Vocabulary(),
                             {},
                             file.has_tensor("ranking.output.bias")};
  if (!shape.has_tasks) known.tasks.add("");
  if (known.tasks.size() == 0 || known.lists.columns() > shape.features.extra_columns) {
    reject("its tasks or word lists do not fit its settings");
  }
  for (int32_t task = 0; task < known.tasks.size(); ++task) {
    known.tags.emplace_back(file, task_prefix(shape, task) + "tags");
  }
  return known;
}

/// Columns [first, first + count) of a table of ids that is `width` wide.
View<const int32_t> select_slots(Tape& tape, View<const int32_t> ids, int64_t width, int64_t first,
                                 int64_t count) {
  const size_t rows = ids.size() / width;
  const View<int32_t> selected = tape.host_array<int32_t>(rows * count);
  for (size_t row = 0; row < rows; ++row) {
    std::copy_n(&ids[row * width + first], count, &selected[row * count]);
  }
  return selected;
}

}  // namespace

TaggerShape::TaggerShape(Options& options, int64_t extra_columns, bool with_tasks)
    : has_tasks(with_tasks),
      dim(options.integer("dim", 64, 1, 4096)),
      feature_dim(options.integer("feature_dim", 0, 0, 4096)),
      window(read_window(options, 5)),
      features(read_features(options, extra_columns)),
      network(options, {has_tasks ? 256 : 128}),
      recurrent(options, 0, 1),
      shares_trunk(has_tasks && options.choice<bool>("share", "first-layer",
                                                     {{"first-layer", true}, {"lookups", false}})),
      sentence_level(
          options.choice<bool>("likelihood", "sentence", {{"sentence", true}, {"word", false}})),
      tokenizer(read_tokenizer(options)) {
  if (network.hidden.empty() && (shares_trunk || recurrent.width > 0)) {
    reject("hidden must give the width of the first layer if that is ",
           shares_trunk ? "shared" : "followed by an LSTM");
  }
}

Tagger::Tagger(TaggerShape shape, Inventory known, double embedding_radius)
    : shape_(std::move(shape)),
      lexicon_(std::move(known.lexicon)),
      lists_(std::move(known.lists)),
      tasks_(std::move(known.tasks)),
      embeddings_(
          parameters_.add_table("embeddings", lexicon_.rows(0), shape_.dim, embedding_radius)) {
  for (int32_t task = 0; task < tasks_.size(); ++task) {
    add_task(task_prefix(shape_, task), std::move(known.tags[task]));
  }
  if (shape_.separate_words()) {
    feature_embeddings_ = &parameters_.add_table("feature_embeddings", lexicon_.rows(1),
                                                 shape_.feature_dim, embedding_radius);
  }
  if (lexicon_.vectors()) {
    projection_ = &parameters_.add_weights("projection", lexicon_.vectors()->dim(), shape_.dim,
                                           Function::identity);
  }
  for (int32_t task = 0; shape_.sentence_level && task < tasks_.size(); ++task) {
    heads_[task].chain.add_transitions(parameters_, task_prefix(shape_, task));
  }
  if (known.ranks) {
    const NetworkShape one_layer({ranking_hidden}, shape_.network.activation);
    ranker_.emplace(parameters_, one_layer, shape_.window * shape_.token_width(), 1, "ranking.");
  }
}

void Tagger::add_task(const std::string& prefix, TagSet tags) {
  const std::vector<int64_t>& hidden = shape_.network.hidden;
  const RecurrentShape& recurrent = shape_.recurrent;
  const int64_t inputs = shape_.window * shape_.token_width(), states = tags.state_count();
  if (hidden.empty()) {
    trunks_.push_back({{parameters_, prefix + "output", inputs, states}, {}});
  } else if (trunks_.empty() || !shape_.shares_trunk) {
    const std::string owner = shape_.shares_trunk ? "" : prefix;
    const Layer layer(parameters_, owner + "hidden.0", inputs, hidden[0],
                      shape_.network.activation);
    trunks_.push_back({layer, {}});
    if (recurrent.width > 0) {
      trunks_.back().recurrent.emplace(parameters_, hidden[0], recurrent.width, recurrent.layers,
                                       owner);
    }
  }
  heads_.push_back({trunks_.size() - 1, {}, TagChain(std::move(tags))});
  if (hidden.empty()) return;
  const int64_t width = recurrent.width > 0 ? 2 * recurrent.width : hidden[0];
  heads_.back().network.emplace(parameters_, shape_.network, width, states, prefix, /*first=*/1);
}

Tagger::Tagger(const Archive& file, bool has_tasks) : Tagger(file, saved_shape(file, has_tasks)) {}

Tagger::Tagger(const Archive& file, const TaggerShape& shape)
    : Tagger(shape, saved_inventory(file, shape), 0) {
  read(file, Int8Products::layers);
  if (file.format() == 1) return;
  const auto temperatures = file.share<double>("temperatures", {tasks_.size()});
  for (int32_t task = 0; task < tasks_.size(); ++task) {
    temperature(task) = temperatures.get()[task];
    if (!(temperature(task) > 0.01 && temperature(task) < 100)) reject("its temperature is absurd");
  }
}

void Tagger::write_extras(ArchiveWriter& file) const {
  const auto extra_columns = static_cast<int32_t>(shape_.features.extra_columns);
  file.add<int32_t>("extra_columns", {&extra_columns, 1});
  lexicon_.write(file);
  lists_.write(file);
  if (shape_.has_tasks) tasks_.write(file, "tasks");
  std::vector<double> temperatures;
  for (int32_t task = 0; task < tasks_.size(); ++task) {
    tag_set(task).write(file, task_prefix(shape_, task) + "tags");
    temperatures.push_back(head(task).temperature);
  }
  file.add<double>("temperatures", temperatures);
}

Tagger::Inventory Tagger::inventory() const {
  Inventory known = {lexicon_, lists_, tasks_, {}, ranker_.has_value()};
  for (const Head& head : heads_) {
    known.tags.push_back(head.chain.tags());
  }
  return known;
}

Tensor Tagger::embed(Tape& tape, View<const int32_t> ids, Tensor vectors) const {
  const int64_t slots = lexicon_.slots();
  Tensor tokens = feature_embeddings_
                      ? sum_rows(tape, embeddings_, select_slots(tape, ids, slots, 0, 1), 1)
                      : sum_rows(tape, embeddings_, ids, slots);
  if (projection_) {
    tokens = tokens + matmul(vectors, *projection_);
  }
  if (!feature_embeddings_) return tokens;

  const View<const int32_t> others = select_slots(tape, ids, slots, 1, slots - 1);
  return concatenate(tokens, gather(tape.parameter(*feature_embeddings_), others, slots - 1));
}

}  // namespace deepnlp::core
