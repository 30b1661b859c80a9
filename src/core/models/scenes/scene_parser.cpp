#include "models/scenes/scene_parser.h"

#include "models/recursive/search.h"
#include "models/tape_workspace.h"

namespace deepnlp::core {

/// Scores candidates on a scratch tape, which it resets for each block so that memory stays small.
class SceneParser::Scorer final : public MergeScorer {
 public:
  Scorer(const SceneParser& model, Tape& tape, Tensor segments, const Regions* regions, float cost)
      : model_(model),
        tape_(tape),
        scratch_(tape.backend()),
        vectors_(buffer(tape, 2 * segments.rows(), segments.cols())),
        rows_used_(static_cast<int32_t>(segments.rows())),
        cost_(cost) {
    write_rows(vectors_, 0, segments);
    if (regions) regions_ = *regions;
  }

  void score(View<Proposal> proposals) override {
    constexpr size_t block = 4096;  // A dense graph's first round has millions.
    for (size_t first = 0; first < proposals.size(); first += block) {
      score_block(proposals.slice(first, std::min(block, proposals.size() - first)));
    }
  }

  void keep(View<Proposal> chosen) override {
    write_rows(vectors_, rows_used_, compose(tape_, chosen));
    for (Proposal& merge : chosen) {
      merge.row = rows_used_++;
      if (regions_) regions_->add(merge.rows);
    }
  }

 private:
  Tensor compose(Tape& tape, View<const Proposal> merges) const {
    const View<int32_t> rows = tape.host_array<int32_t>(2 * merges.size());
    for (size_t i = 0; i < merges.size(); ++i) {
      rows[2 * i] = merges[i].rows.left;
      rows[2 * i + 1] = merges[i].rows.right;
    }
    return model_.cell_->compose(gather(tape.constant(vectors_.value()), rows, 2));
  }

  void score_block(View<Proposal> merges) {
    scratch_.reset();
    const Tensor parents = compose(scratch_, merges);
    const View<float> scores = scratch_.host_array<float>(merges.size());
    scratch_.backend().download(model_.merge_scores(parents).value(), scores.data());
    for (size_t i = 0; i < merges.size(); ++i) {
      const bool is_wrong = regions_ && !regions_->is_right(merges[i].rows);
      merges[i].score = is_wrong ? scores[i] + cost_ : scores[i];
    }
  }

  const SceneParser& model_;
  Tape& tape_;
  Tape scratch_;
  Tensor vectors_;
  int32_t rows_used_;
  std::optional<Regions> regions_;
  float cost_;
};

SceneParser::SceneParser(int64_t dim, int64_t features, Vocabulary labels)
    : labels_(std::move(labels)),
      segments_(parameters_, "segments", features, dim, Function::tanh),
      cell_(make_plain_cell(parameters_, dim)),
      scorer_(parameters_.add_weights("merit", dim, 1, Function::identity)),
      downward_(parameters_, "downward", 2 * dim, dim, Function::tanh),
      output_(parameters_, "output", dim, labels_.size()) {
  start_as_mean(downward_.weights);
}

SceneParser::SceneParser(const Archive& file)
    : SceneParser(from_settings(file, read_dim), *file.share<int32_t>("features", {1}),
                  {file, "labels"}) {
  Model::read(file);
}

void SceneParser::write_extras(ArchiveWriter& file) const {
  const auto features = static_cast<int32_t>(segments_.weights.rows);
  file.add<int32_t>("features", {&features, 1});
  labels_.write(file, "labels");
}

void SceneParser::check(const Scenes& scenes) const {
  if (scenes.size() == 0 || scenes.cols() == segments_.weights.rows) return;
  reject("the model's segments have ", segments_.weights.rows, " features, but these have ",
         scenes.cols());
}

SceneBatch SceneParser::embed(Tape& tape, const Scenes& scenes, View<const int32_t> chosen,
                              double rate) const {
  const View<BinaryTree> trees = tape.host_array<BinaryTree>(chosen.size());
  const auto edges = tape.host_array<View<const Merge>>(chosen.size());
  int64_t count = 0;
  for (size_t i = 0; i < chosen.size(); ++i) {
    trees[i] = {scenes.segments(chosen[i]), nullptr};
    edges[i] = scenes.edges(chosen[i]);
    count += trees[i].leaves;
  }
  const View<float> values = tape.host_array<float>(count * scenes.cols());
  float* next = values.begin();
  for (const int32_t scene : chosen) {
    next = std::copy(scenes.features(scene).begin(), scenes.features(scene).end(), next);
  }
  const Tensor segments = segments_(tape.input(values.data(), count, scenes.cols()));
  return {trees, edges, dropout(segments, rate)};
}

Phrases SceneParser::search(const SceneBatch& batch, const Regions* regions, float cost) const {
  Tape& tape = batch.segments.tape();
  const View<BinaryTree> trees = tape.host_array<BinaryTree>(batch.trees.size());
  std::copy(batch.trees.begin(), batch.trees.end(), trees.begin());
  tape.without_recording([&] {
    Scorer scorer(*this, tape, batch.segments, regions, cost);
    search_graphs(tape, scorer, batch.edges, trees);
  });
  const Levels levels(tape, trees);
  return {levels, cell_->compose_all(levels, batch.segments)};
}

Tensor SceneParser::segment_scores(const Phrases& phrases) const {
  Tape& tape = phrases.vectors.tape();
  // The q are kept in the order of `levels.children`, and the roots' come last.
  const Levels& levels = phrases.levels;
  const View<int32_t> places = tape.host_array<int32_t>(levels.nodes);
  const View<const int32_t> roots = levels.roots(tape);
  int32_t place = 0;
  for (const int32_t child : levels.children) {
    places[child] = place++;
  }
  for (const int32_t root : roots) {
    places[root] = place++;
  }

  const Tensor q = buffer(tape, levels.nodes, phrases.vectors.cols());
  write_rows(q, 2 * levels.merges(), take_rows(phrases.vectors, roots));
  for (size_t height = levels.starts.size() - 2; height > 0; --height) {
    const int32_t first = levels.starts[height], count = levels.starts[height + 1] - first;
    const int32_t first_child = 2 * (first - levels.leaves);
    const Tensor above = take_rows(q, places.slice(first, count));
    const Tensor parent_q = reshape(concatenate(above, above), 2 * count, q.cols());
    const Tensor p = take_rows(phrases.vectors, levels.children.slice(first_child, 2 * count));
    write_rows(q, first_child, downward_(concatenate(p, parent_q)));
  }
  return output_(take_rows(q, places.slice(0, levels.leaves)));
}

SceneParses parse_scenes(const SceneParser& model, const Scenes& scenes, int threads) {
  model.check(scenes);
  const int64_t segments = scenes.first_segment(scenes.size()), labels = model.labels().size();
  SceneParses out = {std::vector<float>(segments * labels),
                     std::vector<int32_t>(2 * (segments - scenes.size()))};
  predict_in_blocks(model, threads, scenes.size(), 8, [&](Tape& tape, View<const int32_t> chosen) {
    const Phrases found = model.search(model.embed(tape, scenes, chosen, 0));
    const int64_t first = scenes.first_segment(chosen[0]);
    tape.backend().download(softmax(model.segment_scores(found)).value(),
                            &out.probabilities[first * labels]);
    int32_t* next = out.children.data() + 2 * (first - chosen[0]);
    for (const BinaryTree& tree : found.levels.trees) {
      for (int32_t k = 0; k + 1 < tree.leaves; ++k) {
        *next++ = tree.merges[k].left;
        *next++ = tree.merges[k].right;
      }
    }
  });
  return out;
}

double SceneParser::score(const Session& session, AnyData data) const {
  const auto& scenes = data.as<Scenes>();
  return accuracy(parse_scenes(*this, scenes, session.threads).probabilities,
                  scenes.labels.numbers_in(labels_));
}

}  // namespace deepnlp::core
