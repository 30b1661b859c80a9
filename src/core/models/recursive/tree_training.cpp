// loss = the sum over labelled nodes of s^length_weight times the cross-entropy of
// softmax(p W + b), where s is the node's share of the tree's words.
#include "models/parsing/parser.h"
#include "models/recursive/phrase_training.h"
#include "models/recursive/tree_classifier.h"

namespace deepnlp::core {
namespace {

class TreeTraining final : public PhraseTraining {
 public:
  TreeTraining(Session session, std::string_view options, const PhraseTask& task)
      : PhraseTraining(std::move(session), options, task) {
    const CellShape shape(options_);
    fix_settings();

    // Small data gets smaller batches and more epochs, so that there are still enough steps.
    const int64_t trees = task.data.size();
    TrainingDefaults defaults = {};
    defaults.batch_size = std::clamp<int64_t>(trees / 32, 4, 25);
    defaults.epochs = std::clamp<int64_t>(2000 * defaults.batch_size / trees, 8, 100);
    defaults.adam_rate = shape.kind == CellKind::plain ? 1e-2 : 3e-3;
    defaults.clip_norm = 5;  // One exploding gradient can saturate a tensor cell for good.
    const TrainingOptions& training = read_training_options(defaults);
    dropout_ = training.noise(options_, "dropout", 0.3, Bounds::below_one);
    output_dropout_ = shape.kind == CellKind::lstm ? dropout_ : 0;  // It harms the plain cell.
    const double length_weight = options_.number("length_weight", 0.3, Bounds::non_negative);
    const double rarity = training.noise(options_, "feature_dropout", 0.5, Bounds::non_negative);

    const auto* earlier = dynamic_cast<const TreeClassifier*>(task.earlier);
    const auto parser = earlier && earlier->parser() ? earlier->parser() : task.parser;
    Vocabularies known = prepare(task, tokenizer_of(parser.get()), rarity);
    start(std::make_shared<TreeClassifier>(shape, std::move(known.lexicon), std::move(known.labels),
                                           parser));
    if (length_weight > 0) weigh_by_length(length_weight);
  }

 private:
  /// Half of a tree's nodes are single words, which would otherwise drown its long phrases.
  void weigh_by_length(double power) {
    std::vector<Range> ranges;
    for (int32_t example = 0; example < example_count(); ++example) {
      const BinaryTree tree = data_.forest.binary_tree(example);
      ranges.resize(tree.nodes());
      find_word_ranges(tree, ranges.data());
      for (size_t at = data_.offsets[example]; at < data_.offsets[example + 1]; ++at) {
        NodeTarget& target = data_.targets[at];
        const auto words = static_cast<double>(ranges[target.node].end - ranges[target.node].begin);
        target.weight *= static_cast<float>(std::pow(words / tree.leaves, power));
      }
    }
  }

  Tensor loss_of(Tape& tape, const Phrases& phrases, View<const int32_t> examples) const override {
    size_t count = 0;
    for (const int32_t example : examples) {
      count += data_.targets_of(example).size();
    }
    TargetRows targets(tape, count);
    for (size_t tree = 0; tree < examples.size(); ++tree) {
      for (const NodeTarget& target : data_.targets_of(examples[tree])) {
        targets.add(phrases.levels.row(tree, target.node), target.label, target.weight);
      }
    }
    const Tensor p = dropout(phrases.vectors, output_dropout_);
    return targets.cross_entropy(phrase_model_->node_scores(p));
  }

  double output_dropout_;
};

}  // namespace

std::unique_ptr<Training> train_tree_classifier(Session session, std::string_view options,
                                                const PhraseTask& task) {
  return std::make_unique<TreeTraining>(std::move(session), options, task);
}

}  // namespace deepnlp::core
