// Two searches teach the merging: one in which wrong merges are ruled out, and a loss-augmented one
// in which they gain the margin. A hinge on the two trees' totals teaches a greedy search little,
// so as in the greedy parser each node has its own. A merge within a region must score above the
// margin, and one across regions below minus that. The labels' cross-entropy is on the tree that
// prediction would find.
#include <cmath>
#include <numeric>

#include "graph/shards.h"
#include "models/rows/made_up_rows.h"
#include "models/scenes/scene_parser.h"

namespace deepnlp::core {
namespace {

class SceneTraining final : public Training {
 public:
  explicit SceneTraining(const Task<Scenes, SceneParser>& task)
      : Training(task), scenes_(task.data), validation_(task.validation) {
    const Scenes& scenes = task.data;
    const SceneParser* earlier = task.earlier;
    require_labeled(scenes, "train");
    const int64_t dim = SceneParser::read_dim(options_);
    fix_settings();

    // Small data gets smaller batches and more epochs, so that there are still enough steps.
    TrainingDefaults defaults = {};
    defaults.batch_size = std::clamp<int64_t>(scenes.size() / 16, 2, 16);
    defaults.epochs = std::clamp<int64_t>(600 * defaults.batch_size / scenes.size(), 10, 50);
    defaults.adam_rate = 1e-2;
    defaults.clip_norm = 5;
    const TrainingOptions& training = read_training_options(defaults);
    dropout_ = training.noise(options_, "dropout");
    margin_ = static_cast<float>(options_.number("margin"));

    if (earlier) earlier->check(scenes);
    parser_ = std::make_shared<SceneParser>(
        dim, scenes.cols(), scenes.labels.names_after(earlier ? &earlier->labels() : nullptr));
    labels_ = scenes.labels.numbers_in(parser_->labels());
    if (validation_) {
      require_labeled(*validation_, "validate");
      parser_->check(*validation_);
    }
    retention_defaults_.rehearsal_weight = MadeUpRows::rehearsal_weight;
    start(parser_);
    if (!earlier) return;
    old_labels_ = earlier->labels().size();
    made_up_.emplace(label_means(), scenes.rows());
  }

  int32_t example_count() const override { return scenes_.size(); }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    return shards_.sum_over(tape, examples, [this](Tape& shard, View<const int32_t> chosen) {
      return loss_of(shard, chosen);
    });
  }

  std::vector<Answers> answer_made_up(Tape& tape, View<const int32_t> examples,
                                      RandomKey key) override {
    const SceneBatch real = parser_->embed(tape, scenes_, examples, 0);
    const Tensor features = made_up_->draw(tape, real.segments.rows(), key).dense;
    const Phrases phrases = parser_->search(parser_->with_features(real, features));
    return {{parser_->segment_scores(phrases), old_labels_}};
  }

  uint64_t fingerprint() const override {
    return scenes_.fingerprint(validation_ ? validation_->fingerprint(0) : 0);
  }

 private:
  void finish() override {
    std::vector<int32_t> segments(labels_.size());
    std::iota(segments.begin(), segments.end(), 0);
    label_means().add(scenes_.rows(), segments, labels_);
  }

  static void require_labeled(const Scenes& scenes, const char* use) {
    if (scenes.size() == 0) reject("there are no examples to ", use, " on");
    const int32_t segments = scenes.first_segment(scenes.size());
    if (scenes.labels.size() == segments) return;
    reject("there are ", segments, " segments but ", scenes.labels.size(), " labels");
  }

  /// A column of max(0, margin - y s), for a merge with the score s and the wanted sign y. It is 0
  /// for the segments and for what lies above a wrong merge.
  Tensor hinges(const Phrases& phrases, Regions regions) const {
    Tape& tape = phrases.vectors.tape();
    const Levels& levels = phrases.levels;
    const View<float> signs = tape.host_array<float>(levels.nodes);
    const View<float> margins = tape.host_array<float>(levels.nodes);
    std::fill_n(signs.begin(), levels.leaves, 0.0f);
    for (int32_t k = 0; k < levels.merges(); ++k) {
      const Merge children = {levels.children[2 * k], levels.children[2 * k + 1]};
      signs[levels.leaves + k] = regions.wanted_sign(children);
      regions.add(children);
    }
    std::transform(signs.begin(), signs.end(), margins.begin(),
                   [&](float sign) { return margin_ * std::abs(sign); });
    const Tensor y = tape.input(signs.data(), levels.nodes, 1);
    const Tensor margin = tape.input(margins.data(), levels.nodes, 1);
    return relu(margin - parser_->merge_scores(phrases.vectors) * y);
  }

  Tensor loss_of(Tape& tape, View<const int32_t> chosen) const {
    const SceneBatch batch = parser_->embed(tape, scenes_, chosen, dropout_);
    const View<int32_t> labels = tape.host_array<int32_t>(batch.segments.rows());
    int32_t* next = labels.begin();
    for (const int32_t scene : chosen) {
      next = std::copy_n(&labels_[scenes_.first_segment(scene)], scenes_.segments(scene), next);
    }

    const Regions regions(batch.trees, batch.edges, labels);
    const auto hinges_with = [&](float cost) {
      return hinges(parser_->search(batch, &regions, cost), regions);
    };
    const Tensor augmented = hinges_with(margin_), correct = hinges_with(-INFINITY);
    const Tensor scores = parser_->segment_scores(parser_->search(batch));
    return stack(stack(augmented, correct), softmax_loss(scores, labels));
  }

  const Scenes& scenes_;
  const Scenes* validation_;
  std::shared_ptr<SceneParser> parser_;
  std::vector<int32_t> labels_;
  int32_t old_labels_ = 0;
  std::optional<MadeUpRows> made_up_;
  double dropout_;
  float margin_;
  Shards shards_;
};

const OptionTable scenes_options = {
    {
        Option::integer("dim", 48, 1, 4096, "The width of a node's vector."),
        Option::number(
            "margin", 1, Bounds::positive,
            "How far above 0 a merge within a region must score, and one across regions below."),
        Option::number("dropout", 0, Bounds::below_one,
                       "The share of each segment's vector dropped in training."),
        Option::changed("batch_size", varies,
                        "Scenes in a step. Default 16, or fewer for small data."),
    },
    {&trainer_options, &session_options}};

}  // namespace

const Kind scenes_kind = {"scenes",
                          "SceneParser",
                          Family::scenes,
                          "Learn to label and merge the segments of scenes, from JSON Lines.",
                          scenes_options,
                          load_as<SceneParser>,
                          train_by<SceneTraining>};

}  // namespace deepnlp::core
