#include "models/embedding/corpus_objective.h"
#include "models/embedding/word_embedding.h"
#include "models/training.h"

namespace deepnlp::core {
namespace {

using EmbeddingTask = Task<Corpus, WordEmbedding>;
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
  explicit EmbeddingTraining(const EmbeddingTask& task);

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

EmbeddingTraining::EmbeddingTraining(const EmbeddingTask& task) : Training(task), task_(task) {
  const Corpus& corpus = task.data;
  const bool has_senses = &task.kind == &senses_kind;
  if (!task.earlier) options_.add_defaults(tokenizer_option(corpus.tokenizer()));
  const EmbeddingShape shape(options_, has_senses);
  fix_settings();
  if (task.validation && task.validation->token_count() == 0) {
    reject("there are no examples to validate on: the text has no words");
  }
  embedding_ = has_senses ? std::make_shared<SenseEmbedding>(make_parts(shape))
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
          embedding_->senses->cluster(*backend_, task_.data, embedding_->words(),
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
      shape, WordCounts(task_.data, shape.folds, options_, earlier ? &earlier->words : nullptr)};
  const WordCounts& words = parts.words;
  if (shape.needs_idf()) {
    task_.data.require_whole("a word's inverse document frequency");
    parts.idf = inverse_frequencies(task_.data, words, monitor_);
    if (earlier) std::copy(earlier->idf.begin(), earlier->idf.end(), parts.idf.begin());
  }
  if (shape.has_subwords)
    parts.subwords.emplace(words.words(), earlier ? &*earlier->subwords : nullptr);
  if (shape.senses == 0) return parts;

  const int64_t most = options_.integer("max_split_words");
  const double least_count = 30.0 * static_cast<double>(shape.senses);
  int32_t& split = parts.split_words = earlier ? earlier->split_words : 1;
  while (split < std::min<int64_t>(most, words.size() - WordCounts::first_word) &&
         words.count(WordCounts::first_word + split) >= least_count) {
    ++split;
  }
  return parts;
}

const OptionTable embedding_options = {
    {
        Option::integer("dim", varies, 1, 4096,
                        "The width of a vector. Default 100 for skip-gram, and otherwise 50."),
        Option::integer("window", varies, 1, 100,
                        "For skip-gram, the most words on each side, by default 5. For ranking, "
                        "the whole width, by default 11; with global context, 10."),
        Option::integer("negatives", varies, 1, 100,
                        "The random words that a true one is set against. Default 5 for skip-gram, "
                        "and otherwise 1."),
        Option::number("subsample", 1e-4, Bounds::below_one,
                       "Skip-gram skips many occurrences of the words that are more than this "
                       "share of the text; 0 keeps them all."),
        Option::flag(
            "subwords", false,
            "Also learn pieces of words, which give a vector to a word that was never seen."),
        Option::changed("tokenizer", varies,
                        "How raw text is split. Default \"unicode\", or that of an io.Corpus."),
        Option::changed("optimizer", varies,
                        "By default skip-gram moves its vectors every 16 pairs, by SGD at a rate "
                        "of 0.05. With an optimizer, a penalty or a GPU it takes minibatches, as "
                        "the others do, by \"adagrad\"."),
        Option::changed("batch_size", varies, "Tokens in a step."),
    },
    {&word_count_options, &tokenizer_options, &trainer_options, &session_options}};

const OptionTable vectors_options = {
    {
        Option::choice("objective", "skipgram", "skipgram ranking global-context",
                       "\"skipgram\" predicts a word's neighbours. \"ranking\" scores a window "
                       "above one with a random centre. \"global-context\" ranks a window's last "
                       "word, and reads the text around it too."),
        Option::flag("positional", false,
                     "Let skip-gram tell the places in its window apart, which suits a tagger."),
        Option::integer("hidden", 100, 1, 4096, "The units of the ranking objectives' network."),
    },
    {&embedding_options}};

const OptionTable senses_options = {
    {
        Option::integer("senses", 3, 1, 100, "The vectors for each word that is split."),
        Option::integer(
            "max_split_words", 20'000, 1, Corpus::most_words,
            "Split at most this many words, the commonest. Each needs 30 occurrences for a sense."),
    },
    {&embedding_options}};

}  // namespace

const Kind vectors_kind = {
    "vectors",
    "WordEmbedding",
    Family::word_vectors,
    "Learn a vector for each word from plain text, in files or folders of any size.",
    vectors_options,
    load_as<WordEmbedding>,
    train_by<EmbeddingTraining>};

const Kind senses_kind = {"senses",
                          "SenseEmbedding",
                          Family::sense_vectors,
                          "Learn several vectors for each common word from plain text.",
                          senses_options,
                          load_as<SenseEmbedding>,
                          train_by<EmbeddingTraining>};

double WordEmbedding::score(const Session& session, AnyData data) const {
  const auto backend = make_backend(device(), session.threads);
  Monitor monitor(session.on_progress);
  return -CorpusObjective(*backend, *this, data.as<Corpus>(), last_level(*this), false)
              .mean_loss(monitor);
}

}  // namespace deepnlp::core
