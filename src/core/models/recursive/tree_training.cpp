// loss = the sum over labelled nodes of the cross-entropy of softmax(p W + b)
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
    defaults.adam_rate = 3e-3;
    const TrainingOptions& training = read_training_options(defaults);
    dropout_ = training.noise(options_, "dropout", 0.3, Bounds::below_one);
    output_dropout_ = training.noise(options_, "output_dropout", 0, Bounds::below_one);
    power_ = options_.number("power", 0, Bounds::non_negative);
    const double rarity = training.noise(options_, "feature_dropout", 0.5, Bounds::non_negative);

    Vocabularies known =
        prepare(task, Tokenizer::unicode, rarity, options_.number("always", 0, Bounds::below_one));
    start(
        std::make_shared<TreeClassifier>(shape, std::move(known.lexicon), std::move(known.labels)));
  }

 private:
  Tensor loss_of(Tape& tape, const Phrases& phrases, View<const int32_t> examples) const override {
    size_t count = 0;
    for (const int32_t example : examples) {
      count += data_.targets_of(example).size();
    }
    TargetRows targets(tape, count);
    for (size_t tree = 0; tree < examples.size(); ++tree) {
      const View<Range> ranges = tape.host_array<Range>(phrases.levels.trees[tree].nodes());
      find_word_ranges(phrases.levels.trees[tree], ranges.data());
      for (const NodeTarget& target : data_.targets_of(examples[tree])) {
        const double words = ranges[target.node].end - ranges[target.node].begin;
        targets.add(phrases.levels.row(tree, target.node), target.label,
                    target.weight * (power_ > 0 ? std::pow(words, power_) : 1));
      }
    }
    return targets.cross_entropy(
        tape, phrase_model_->node_scores(tape, dropout(tape, phrases.vectors, output_dropout_)));
  }

  double output_dropout_, power_;
};

}  // namespace

std::unique_ptr<Training> train_tree_classifier(Session session, std::string_view options,
                                                const PhraseTask& task) {
  return std::make_unique<TreeTraining>(std::move(session), options, task);
}

}  // namespace deepnlp::core
