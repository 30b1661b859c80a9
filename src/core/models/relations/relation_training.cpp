#include "graph/shards.h"
#include "models/encoder/training_text.h"
#include "models/relations/classifier.h"
#include "models/relations/relation_scores.h"

namespace deepnlp::core {
namespace {

class RelationTraining final : public Training {
 public:
  RelationTraining(Session session, std::string_view options, const RelationTask& task)
      : Training(std::move(session), options, task.earlier) {
    require_labeled(task.data, "train");
    if (task.validation) require_labeled(*task.validation, "validate");
    const PassageReader& reader = choose_reader(task);
    const RelationShape shape(options_, reader);
    fix_settings();

    // Small data gets smaller batches and more epochs, so that there are still enough steps.
    const int64_t count = task.data.labels.size();
    TrainingDefaults defaults = {};
    defaults.batch_size = std::clamp<int64_t>(count / 32, 4, 64);
    defaults.epochs = std::clamp<int64_t>(500 * defaults.batch_size / count, 20, 40);
    defaults.adam_rate = 2e-3;
    defaults.clip_norm = 5;
    const TrainingOptions& training = read_training_options(defaults);
    dropout_ = training.noise(options_, "dropout", 0.4, Bounds::below_one);
    const double rarity = training.noise(options_, "feature_dropout", 2, Bounds::non_negative);

    passages_ = read_all(reader, shape.tokenizer, task.data.examples);
    if (task.validation) {
      held_out_ = read_all(reader, shape.tokenizer, task.validation->examples);
      for (int32_t i = 0; i < task.validation->labels.size(); ++i) {
        held_out_labels_.push_back(task.validation->labels[i]);
      }
    }
    Lexicon lexicon = task.earlier ? task.earlier->lexicon()
                                   : Lexicon(RelationShape::features(reader), false, task.vectors);
    text_.emplace(passages_.words, lexicon, TrainingText::FeatureDropout{rarity}, /*min_count=*/1,
                  *backend_, monitor_);
    classifier_ = std::make_shared<RelationClassifier>(
        shape, reader, std::move(lexicon),
        task.data.labels.names_after(task.earlier ? &task.earlier->labels() : nullptr));
    labels_ = task.data.labels.numbers_in(classifier_->labels());
    old_labels_ = task.earlier ? task.earlier->labels().size() : 0;
    retention_defaults_.rehearsal_weight = 4;  // A new relation is easily taken for "Other".
    retention_defaults_.speedup = TrainingText::speedup;
    start(classifier_);
  }

  int32_t example_count() const override { return passages_.words.size(); }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    return shards_.sum_over(tape, examples, [this](Tape& shard, View<const int32_t> chosen) {
      return loss_of(shard, chosen);
    });
  }

  std::vector<Answers> answer_made_up(Tape& tape, View<const int32_t> examples,
                                      RandomKey key) override {
    Encoding encoding = text_->make_up(tape, classifier_->encoder(), spans_of(tape, examples), key);
    return {{classifier_->scores(encoding, passages_, examples, /*dropout=*/0), old_labels_}};
  }

  bool validates() const override { return held_out_labels_.size() > 0; }

  double validate() override {
    const std::vector<float> found = classifier_->probabilities(held_out_, session_.threads);
    const Vocabulary& labels = classifier_->labels();
    StringList predicted;
    for (int32_t i = 0; i < held_out_labels_.size(); ++i) {
      predicted.push_back(labels[likeliest(found, i, labels.size())]);
    }
    return macro_f1(score_relations(held_out_labels_, predicted));
  }

  uint64_t fingerprint() const override {
    uint64_t sum = checksum(as_bytes(labels_), checksum(as_bytes(held_out_labels_.bytes())));
    if (const FixedVectors* vectors = classifier_->lexicon().vectors()) {
      sum = vectors->fingerprint(sum);
    }
    return passages_.fingerprint(held_out_.fingerprint(sum));
  }

 private:
  void finish() override { text_->sort_features(classifier_->lexicon(), parameters(), *backend_); }

  static void require_labeled(const LabeledMentions& data, const char* use) {
    if (data.examples.empty()) reject("there are no examples to ", use, " on");
    if (data.examples.size() == static_cast<size_t>(data.labels.size())) return;
    reject("there are ", data.examples.size(), " examples but ", data.labels.size(), " labels");
  }

  static const PassageReader& choose_reader(const RelationTask& task) {
    if (task.earlier) {
      const PassageReader& own = task.earlier->reader();
      const bool brings_more = (task.vectors && !task.earlier->lexicon().vectors()) ||
                               (task.reader.parser && !own.parser);
      if (brings_more) reject("the model was built without vectors or a parser; use fit");
      return own;
    }
    if (task.reader.taggers.size() > PassageReader::most_taggers) {
      reject("there may be up to ", PassageReader::most_taggers, " taggers");
    }
    for (const auto& tagger : task.reader.taggers) {
      if (tagger->shape().features.extra_columns == 0) continue;
      reject("a tagger needs feature columns, but here it gets only words");
    }
    return task.reader;
  }

  Passages read_all(const PassageReader& reader, Tokenizer tokenizer,
                    View<const Mentions> examples) {
    Passages passages;
    monitor_.in_blocks(static_cast<int64_t>(examples.size()), [&](Range block) {
      reader.read(tokenizer, examples.slice(block.begin, block.end - block.begin), session_.threads,
                  passages);
    });
    return passages;
  }

  View<const Range> spans_of(Tape& tape, View<const int32_t> chosen) const {
    const View<Range> spans = tape.host_array<Range>(chosen.size());
    for (size_t i = 0; i < chosen.size(); ++i) {
      spans[i] = passages_.words.tokens_of(chosen[i]);
    }
    return spans;
  }

  Tensor loss_of(Tape& tape, View<const int32_t> chosen) const {
    const View<int32_t> labels = tape.host_array<int32_t>(chosen.size());
    for (size_t i = 0; i < chosen.size(); ++i) {
      labels[i] = labels_[chosen[i]];
    }
    Encoding encoding =
        text_->encode(tape, classifier_->encoder(), spans_of(tape, chosen), dropout_);
    return softmax_loss(classifier_->scores(encoding, passages_, chosen, dropout_), labels);
  }

  std::shared_ptr<RelationClassifier> classifier_;
  Passages passages_, held_out_;
  std::optional<TrainingText> text_;
  std::vector<int32_t> labels_;
  StringList held_out_labels_;
  int32_t old_labels_;
  double dropout_;
  Shards shards_;
};

}  // namespace

std::unique_ptr<Training> train_relation_classifier(Session session, std::string_view options,
                                                    const RelationTask& task) {
  return std::make_unique<RelationTraining>(std::move(session), options, task);
}

}  // namespace deepnlp::core
