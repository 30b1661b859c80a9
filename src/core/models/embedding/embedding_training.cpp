#include "models/embedding/embedding_training.h"

#include "models/embedding/corpus_objective.h"
#include "models/embedding/subword_training.h"

namespace deepnlp::core {
namespace {

using Level = CorpusObjective::Level;

Level last_level(const WordEmbedding& model) {
  return model.senses ? Level::senses : Level::words;
}

TrainingDefaults embedding_defaults(const EmbeddingShape& shape, int64_t tokens, bool is_fused) {
  const bool ranks = shape.objective != EmbeddingShape::Objective::skipgram;
  TrainingDefaults defaults = {};
  defaults.epochs = std::clamp<int64_t>(50'000'000 / tokens, ranks ? 1 : 5, 30);
  defaults.batch_size = std::clamp<int64_t>(tokens / 32, 16, is_fused ? 1 << 16 : 512);
  defaults.adam_rate = ranks ? 0.003 : 0.01;
  defaults.adagrad_rate = ranks ? 0.05 : 0.2;
  defaults.optimizer = is_fused ? "sgd" : "adagrad";
  if (is_fused) {
    defaults.sgd_rate = 0.05;
    defaults.sgd_momentum = 0;
  }
  return defaults;
}

/// With senses, a first stage learns the words, and the senses then learn against its outputs.
class EmbeddingTraining final : public Training {
 public:
  EmbeddingTraining(Session session, std::string_view options, const EmbeddingTask& task);

  int32_t part_count() const override { return objective_->part_count(); }
  void load_part(int32_t part, RandomKey key) override { objective_->load_part(part, key); }
  int32_t example_count() const override { return objective_->example_count(); }
  int64_t units(int32_t example) const override { return objective_->units(example); }
  int64_t total_units() const override { return objective_->total_units(); }
  bool holds_share() const override { return objective_->holds_share(); }
  bool takes_own_steps() const override { return objective_->takes_own_steps(); }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    return objective_->loss(tape, examples);
  }

  Tensor step(Tape& tape, View<const int32_t> examples, double rate) override {
    return objective_->step(tape, examples, rate);
  }

  bool validates() const override { return validation_.has_value(); }
  double validate() override { return -validation_->mean_loss(monitor_); }

  uint64_t fingerprint() const override {
    return mix64(objective_->fingerprint()) + (validation_ ? validation_->fingerprint() : 0);
  }

 private:
  WordEmbedding::Parts make_parts(const EmbeddingShape& shape);

  void finish() override {
    if (!embedding_->pieces) return;
    fit_subwords(*backend_, *embedding_, parameters(), extra_key_.split(0), monitor_);
  }

  EmbeddingTask task_;
  std::shared_ptr<WordEmbedding> embedding_;
  std::optional<CorpusObjective> objective_, validation_;
  RandomKey extra_key_ = {};
};

EmbeddingTraining::EmbeddingTraining(Session session, std::string_view options,
                                     const EmbeddingTask& task)
    : Training(std::move(session), options, task.earlier), task_(task) {
  const Corpus& corpus = *task.corpus;
  if (!task.earlier) options_.add_defaults(tokenizer_option(corpus.tokenizer()));
  const EmbeddingShape shape(options_, task.has_senses);
  fix_settings();
  if (task.validation && task.validation->token_count() == 0) {
    reject("there are no examples to validate on: the text has no words");
  }
  embedding_ = task.has_senses ? std::make_shared<SenseEmbedding>(make_parts(shape))
                               : std::make_shared<WordEmbedding>(make_parts(shape));

  const bool is_fused = embedding_->outputs && backend_->takes_skip_gram_steps() &&
                        !options_.given("optimizer") && !options_.given("l1") &&
                        !options_.given("l2");
  TrainingDefaults defaults = embedding_defaults(shape, corpus.token_count(), is_fused);
  if (is_fused && session_.cluster) defaults.sgd_rate *= 1.4;  // Averaging damps each one's steps.
  const TrainingOptions& training = read_training_options(defaults);
  training.require_minibatches("sampled words");
  extra_key_ = training.seed.split(~uint64_t{0});

  if (embedding_->senses) {
    add_stage(
        std::make_unique<CorpusObjective>(*backend_, *embedding_, corpus, Level::words, is_fused),
        training, {&embedding_->embeddings, embedding_->outputs}, [this] {
          embedding_->senses->cluster(*backend_, *task_.corpus, embedding_->words(),
                                      extra_key_.split(1), monitor_);
        });
  }
  const Level level = last_level(*embedding_);
  objective_.emplace(*backend_, *embedding_, corpus, level, is_fused);
  if (task.validation) validation_.emplace(*backend_, *embedding_, *task.validation, level, false);
  start(embedding_);
  if (part_count() == 1) load_part(0, {});
}

WordEmbedding::Parts EmbeddingTraining::make_parts(const EmbeddingShape& shape) {
  const WordEmbedding::Parts* earlier = task_.earlier ? &task_.earlier->parts() : nullptr;
  WordEmbedding::Parts parts = {
      shape, WordCounts(*task_.corpus, shape.folds, options_, earlier ? &earlier->words : nullptr)};
  const WordCounts& words = parts.words;
  if (shape.needs_idf()) {
    task_.corpus->require_whole("a word's inverse document frequency");
    parts.idf = inverse_frequencies(*task_.corpus, words, monitor_);
    if (earlier) std::copy(earlier->idf.begin(), earlier->idf.end(), parts.idf.begin());
  }
  if (shape.has_subwords)
    parts.subwords.emplace(words.words(), earlier ? &*earlier->subwords : nullptr);
  if (shape.senses == 0) return parts;

  const int64_t most = options_.integer("max_split_words", 20'000, 1, Corpus::most_words);
  const double least_count = 30.0 * static_cast<double>(shape.senses);
  int32_t& split = parts.split_words = earlier ? earlier->split_words : 1;
  while (split < std::min<int64_t>(most, words.size() - WordCounts::first_word) &&
         words.count(WordCounts::first_word + split) >= least_count) {
    ++split;
  }
  return parts;
}

}  // namespace

std::unique_ptr<Training> train_embedding(Session session, std::string_view options,
                                          const EmbeddingTask& task) {
  return std::make_unique<EmbeddingTraining>(std::move(session), options, task);
}

double score_embedding(Backend& backend, const WordEmbedding& model, const Corpus& corpus,
                       Monitor& monitor) {
  return -CorpusObjective(backend, model, corpus, last_level(model), false).mean_loss(monitor);
}

}  // namespace deepnlp::core
