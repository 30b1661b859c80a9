// The autoencoder learns first, from every sentence and no label. It is then fixed, so each pair's
// features are found once, and the softmax learns from those.
#include <numeric>

#include "graph/shards.h"
#include "models/paraphrase/detector.h"
#include "models/paraphrase/overlap.h"
#include "models/rows/made_up_rows.h"
#include "models/words/hashed_key.h"

namespace deepnlp::core {
namespace {

class Unfolding final : public Objective {
 public:
  Unfolding(const ParaphraseDetector& detector, const Forest& forest)
      : detector_(detector), forest_(forest) {}

  int32_t example_count() const override { return forest_.size(); }
  uint64_t fingerprint() const override { return forest_.fingerprint(0); }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    return shards_.sum_over(tape, examples, [this](Tape& shard, View<const int32_t> chosen) {
      const float zero = 0;
      const Phrases phrases = detector_.encode(shard, forest_, chosen);
      const Tensor error = detector_.autoencoder().error(phrases);
      return error ? error : shard.input(&zero, 1, 1);
    });
  }

 private:
  const ParaphraseDetector& detector_;
  const Forest& forest_;
  Shards shards_;
};

struct PairSet {
  PairSet(const SentencePairs& given, Tokenizer tokenizer, const Vocabulary& known, const char* use)
      : forest(given.sentences.encode(tokenizer, {}).forest),
        pairs(given.pairs),
        labels(given.labels.numbers_in(known)) {
    if (pairs.empty()) reject("there are no examples to ", use, " on: no pair has a label");
    ParaphraseDetector::check_lengths(forest, pairs);
  }

  uint64_t fingerprint(uint64_t seed) const {
    return forest.fingerprint(checksum(as_bytes(pairs), checksum(as_bytes(labels), seed)));
  }

  Forest forest;
  std::vector<int32_t> pairs, labels;
  PairFeatures features;  ///< Empty until the autoencoder is fixed.
};

class ParaphraseTraining final : public Training {
 public:
  ParaphraseTraining(Session session, std::string_view options, const ParaphraseTask& task)
      : Training(std::move(session), options, task.earlier) {
    ParaphraseParts parts = choose_parts(task);
    const ParaphraseShape shape(options_, parts);
    fix_settings();

    old_labels_ = parts.labels.size();
    parts.labels = task.data.labels.names_after(&parts.labels);
    data_.emplace(task.data, shape.tokenizer, parts.labels, "train");
    if (task.validation)
      held_out_.emplace(*task.validation, shape.tokenizer, parts.labels, "validate");
    if (shape.reads_overlap) learn_words(parts.word_keys);
    detector_ = std::make_shared<ParaphraseDetector>(shape, std::move(parts));
    plan_pretraining(/*wanted=*/!task.earlier);

    // Small data gets smaller batches, so that there are still enough steps.
    const int64_t count = example_count();
    TrainingDefaults defaults = {};
    defaults.batch_size = std::clamp<int64_t>(count / 32, 4, 64);
    defaults.epochs = std::clamp<int64_t>(4000 * defaults.batch_size / count, 10, 60);
    defaults.adam_rate = 1e-2;
    defaults.l2 = 2 / static_cast<double>(count);
    read_training_options(defaults);
    retention_defaults_.rehearsal_weight = MadeUpRows::rehearsal_weight;
    start(detector_);

    supply_trees(data_->forest);
    if (held_out_) supply_trees(held_out_->forest);
  }

  int32_t example_count() const override { return static_cast<int32_t>(data_->pairs.size()); }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    const View<int32_t> labels = tape.host_array<int32_t>(examples.size());
    std::transform(examples.begin(), examples.end(), labels.begin(),
                   [&](int32_t pair) { return data_->labels[pair]; });
    return softmax_loss(detector_->scores(tape, features_of(*data_), examples), labels);
  }

  std::vector<Answers> answer_made_up(Tape& tape, View<const int32_t> examples,
                                      RandomKey key) override {
    if (!made_up_) made_up_.emplace(label_means(), numbers());
    const Batch rows = made_up_->draw(tape, static_cast<int64_t>(examples.size()), key);
    return {{detector_->scores_of_numbers(rows.dense), old_labels_}};
  }

  bool validates() const override { return held_out_.has_value(); }

  double validate() override {
    std::vector<int32_t> all(held_out_->pairs.size());
    std::iota(all.begin(), all.end(), 0);
    Tape tape(*backend_);
    const Matrix scores = detector_->scores(tape, features_of(*held_out_), all).value();
    std::vector<float> values(scores.size());
    backend_->download(scores, values.data());
    return accuracy(values, held_out_->labels);
  }

  uint64_t fingerprint() const override {
    const FixedVectors* vectors = detector_->parts().vectors.get();
    const uint64_t sum = data_->fingerprint(vectors ? vectors->fingerprint(0) : 0);
    return held_out_ ? held_out_->fingerprint(sum) : sum;
  }

 private:
  void finish() override {
    label_means().add(numbers(), all_examples(), data_->labels);
    detector_->sort_words(*backend_);
  }

  Rows numbers() {
    return {example_count(), detector_->shape().feature_count(), features_of(*data_).numbers};
  }

  static ParaphraseParts choose_parts(const ParaphraseTask& task) {
    if (!task.earlier) return task.parts;
    const ParaphraseParts& own = task.earlier->parts();
    if ((task.parts.vectors && !own.vectors) || (task.parts.parser && !own.parser)) {
      reject("the model was built without vectors or a parser; use fit to start again");
    }
    return own;
  }

  /// A key is readable only if two different pairs have it.
  void learn_words(Vocabulary& known) {
    struct Use {
      uint64_t first_pair;
      bool recurs;
    };
    Vocabulary seen;
    std::vector<Use> uses;
    for (const int32_t pair : data_->pairs) {
      const StringList keys = Overlap(data_->forest.words(), pair).word_keys();
      const uint64_t identity = checksum(as_bytes(keys.bytes()));
      for (int32_t k = 0; k < keys.size(); ++k) {
        const int32_t id = seen.add(keys[k]);
        uses.resize(seen.size(), {identity, false});
        if (uses[id].first_pair != identity) uses[id].recurs = true;
      }
      monitor_.poll();
    }
    for (int32_t id = 0; id < seen.size(); ++id) {
      if (known.find(seen[id]) != Vocabulary::absent) continue;
      const HashedKey hashed(seen[id]);
      const bool is_readable = uses[id].recurs && known.find(hashed.view()) == Vocabulary::absent;
      known.add(is_readable ? seen[id] : hashed.view());
    }
  }

  /// A model that continues is not pre-trained again, which would change its features' meaning.
  void plan_pretraining(bool wanted) {
    const auto options = read_stage_options(options_, "pretrain", {2, 32, 3e-3});
    if (!options || !wanted) return;
    add_stage(std::make_unique<Unfolding>(*detector_, data_->forest), *options,
              detector_->autoencoder().parameters());
  }

  void supply_trees(Forest& forest) {
    monitor_.in_blocks(forest.size(), [&](Range sentences) {
      detector_->supply_trees(forest, sentences, session_.threads);
    });
  }

  const PairFeatures& features_of(PairSet& set) {
    if (!set.features.numbers.empty()) return set.features;
    constexpr size_t block = 8;
    const View<const int32_t> pairs = set.pairs;
    Tape tape(*backend_);
    for (size_t first = 0; first < pairs.size(); first += block) {
      tape.reset();
      detector_->describe(tape, set.forest,
                          pairs.slice(first, std::min(block, pairs.size() - first)), set.features);
      monitor_.poll();
    }
    return set.features;
  }

  std::shared_ptr<ParaphraseDetector> detector_;
  std::optional<PairSet> data_, held_out_;
  int32_t old_labels_;
  std::optional<MadeUpRows> made_up_;
};

}  // namespace

std::unique_ptr<Training> train_paraphrase_detector(Session session, std::string_view options,
                                                    const ParaphraseTask& task) {
  return std::make_unique<ParaphraseTraining>(std::move(session), options, task);
}

}  // namespace deepnlp::core
