#include "models/tagging/training.h"

#include "graph/shards.h"
#include "models/tagging/calibration.h"
#include "models/tagging/old_spans.h"
#include "models/tagging/prediction.h"
#include "models/tagging/scores.h"
#include "models/tagging/whole_texts.h"
#include "models/words/encoded_text.h"
#include "models/words/windows.h"

namespace deepnlp::core {
namespace {

/// Collobert et al. (2011), table 5. A batch closes at one token or more, so it is one sentence.
constexpr const char* collobert_preset = R"({
  "dim": 50, "feature_dim": 5, "window": 5, "hidden": 300, "activation": "hard-tanh",
  "shape": "capitalization", "suffixes": 0, "prefixes": 0, "likelihood": "sentence",
  "optimizer": {"name": "sgd", "learning_rate": 0.01, "momentum": 0, "schedule": "constant", "fan_in": "full"},
  "batch_size": 1, "dropout": 0
})";

/// Longer sentences are trained on in pieces, so that a step's time and memory are bounded.
constexpr int64_t longest_piece = 512;

/// Small data gets smaller batches and more epochs, so that there are still enough steps. Adam
/// does as well here without momentum, which saves a third of a table's memory traffic.
TrainingDefaults defaults_for(int64_t tokens, int64_t tasks, const TaggerShape& shape) {
  TrainingDefaults defaults = {};
  defaults.batch_size = std::clamp<int64_t>(tokens / 100, 32, 512 * tasks);
  defaults.epochs = std::clamp<int64_t>(2000 * defaults.batch_size / tokens, 10, 40);
  defaults.adam_rate = 5e-3;
  defaults.adam_beta1 = 0;
  defaults.adam_beta2 = 0.99;
  if (shape.recurrent.width > 0) {
    defaults.epochs = std::max<int64_t>(defaults.epochs, 20);
    defaults.adam_rate = 2e-3;
    defaults.clip_norm = 5;
  }
  return defaults;
}

/// The arguments of either kind of training.
struct Corpora {
  struct Named {
    std::string_view task;
    const TaggerData* data;
  };

  std::vector<Named> training, validation;
  const Sentences* unlabeled = nullptr;  ///< Null for a plain tagger.
  const Tagger* trial_for = nullptr;     ///< The model that this training is only a trial for.
};

/// An example is a piece of any task's text, so a batch mixes the tasks.
class TaggerTraining final : public Training {
 public:
  TaggerTraining(Session session, std::string_view options, const Corpora& given,
                 const WordKnowledge& knowledge, const Tagger* earlier)
      : Training(std::move(session), options, earlier) {
    if (options_.choice("preset", "none", {"none", "collobert"}) == "collobert") {
      options_.add_defaults(collobert_preset);
    }
    const WordLists lists = choose_lists(knowledge, earlier);
    const int64_t columns = given.training[0].data->sentences.tokens.extra_columns;
    const TaggerShape shape(options_, columns + lists.columns(), given.unlabeled != nullptr);
    fix_settings();

    Tagger::Inventory known =
        earlier
            ? earlier->inventory()
            : Tagger::Inventory{
                  {shape.features, shape.separate_words(), knowledge.vectors}, lists, {}, {}, {}};
    for (const TagSet& tags : known.tags) {
      old_states_.push_back(tags.state_count());
    }
    if (given.trial_for) {
      known.tasks = given.trial_for->tasks();
      known.tags.clear();
      for (int32_t task = 0; task < known.tasks.size(); ++task) {
        known.tags.push_back(given.trial_for->tag_set(task));
      }
    }
    whole_texts_ = earlier && reads_whole_texts(*earlier);
    const Sentences text = gather_text(given, shape, known, earlier);
    for (const auto& [task, data] : given.validation) {
      hold_out(task, *data, shape, known);
    }

    const auto tasks = static_cast<int64_t>(given.training.size());
    const TrainingOptions& training =
        read_training_options(defaults_for(text.token_count(), tasks, shape));
    if (has_unlabeled_) training.require_minibatches("the ranking task's samples");
    dropout_ = training.noise(options_, "dropout", 0.35, Bounds::below_one);
    // Pre-trained vectors generalise better than a rare word's own, so the latter is trusted less.
    const double rarity = training.noise(options_, "feature_dropout",
                                         known.lexicon.vectors() ? 10 : 1, Bounds::non_negative);
    text_.emplace(text, known.lexicon, *backend_, monitor_, read_min_count(options_));
    text_->set_feature_dropout(known.lexicon, rarity, /*always=*/0.1);

    // Rates divided by the fan-in assume inputs of about unit size.
    const double radius = training.fan_in == FanIn::none ? 0.1 : 1;
    tagger_ = shape.has_tasks ? std::make_shared<MultiTaskTagger>(shape, std::move(known), radius)
                              : std::make_shared<Tagger>(shape, std::move(known), radius);
    // Reading an option that is not given would change the identity of a checkpoint.
    calibrates_ = !options_.given("calibrate") || options_.flag("calibrate", true);
    retention_defaults_.speedup = EncodedText::speedup;
    start(tagger_);
    for (size_t task = 0; task < old_states_.size(); ++task) {
      tagger_->temperature(task) = earlier->head(task).temperature;
    }
    freeze_other_tasks();
    if (calibrates_ && !given.trial_for) plan_trials(options, knowledge, earlier);
    if (given.training[0].data->texts.size() > 0) note("input", "text");
    if (whole_texts_) note(whole_texts_note, "true");
    for (int32_t task = 0; task < tagger_->tasks().size(); ++task) {
      masks_.push_back(tagger_->head(task).chain.upload_mask(*backend_));
    }
  }

  int32_t example_count() const override { return static_cast<int32_t>(pieces_.size()); }
  int64_t units(int32_t example) const override {
    return pieces_[example].end - pieces_[example].begin;
  }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    if (tagger_->shape().recurrent.width == 0) return loss_by_task(tape, examples);
    return shards_.sum_over(tape, examples, [this](Tape& shard, View<const int32_t> share) {
      return loss_by_task(shard, share);
    });
  }

  /// Every task that the model had answers, whichever the examples are of.
  std::vector<Answers> answer_made_up(Tape& tape, View<const int32_t> examples,
                                      RandomKey key) override {
    const View<Range> pieces = tape.host_array<Range>(examples.size());
    for (size_t i = 0; i < examples.size(); ++i) {
      pieces[i] = pieces_[examples[i]];
    }
    const View<const int32_t> offsets = offsets_of(tape, pieces);
    const EncodedText::Batch inputs = text_->make_up_batch(tape, pieces, true, key);
    const Tensor tokens = tagger_->embed(tape, inputs.features, inputs.vectors);
    std::vector<Answers> answers;
    Tensor hidden;
    for (size_t task = 0; task < old_states_.size(); ++task) {
      if (!hidden || !tagger_->shape().shares_trunk) hidden = read(tape, task, tokens, offsets, 0);
      answers.push_back({tagger_->scores(tape, task, hidden), old_states_[task]});
    }
    return answers;
  }

  bool validates() const override { return !held_out_.empty(); }

  /// The mean over the tasks that have held-out data.
  double validate() override {
    WorkspacePool pool;  // A fresh one, because caches go stale as weights change.
    double sum = 0;
    for (const auto& [task, data] : held_out_) {
      const TagSet& tags = tagger_->tag_set(task);
      const Tagging found =
          predict(*tagger_, pool, data->tokens, Tagging::Detail::tags, session_.threads, task);
      sum += score_tags(data->tags, found.names(tags, data->tokens), tags.marks_spans()).score();
    }
    return sum / static_cast<double>(held_out_.size());
  }

  uint64_t fingerprint() const override {
    uint64_t sum = checksum(as_bytes(states_), checksum(as_bytes(pieces_)));
    sum = text_->fingerprint(checksum(as_bytes(piece_tasks_), sum));
    if (const FixedVectors* vectors = tagger_->lexicon().vectors()) sum = vectors->fingerprint(sum);
    for (const auto& [task, data] : held_out_) {
      sum = data->tokens.fingerprint(data->tags.fingerprint(sum + task));
    }
    return sum;
  }

 private:
  static constexpr int32_t ranking_task = -1;

  /// Rehearsal then keeps the shared layers fit for their heads as they are.
  void freeze_other_tasks() {
    for (int32_t task = 0; task < tagger_->tasks().size(); ++task) {
      const auto is_own = [&](const TaskData& corpus) { return corpus.task == task; };
      if (std::any_of(corpora_.begin(), corpora_.end(), is_own)) continue;
      const std::string prefix = join("tasks.", task, ".");
      for (Parameter& parameter : parameters()) {
        if (parameter.name.rfind(prefix, 0) == 0) parameter.frozen = true;
      }
    }
  }

  void plan_trials(std::string_view options, const WordKnowledge& knowledge,
                   const Tagger* earlier) {
    std::vector<TaskData> wanted;
    for (const TaskData& corpus : corpora_) {
      const auto is_own = [&](const TaskData& held_out) { return held_out.task == corpus.task; };
      // A few more sentences would tell less about the temperature than the model already knows.
      const bool is_known = corpus.task < static_cast<int32_t>(old_states_.size()) &&
                            total_units() < earlier->experience();
      if (is_known || std::any_of(held_out_.begin(), held_out_.end(), is_own)) continue;
      wanted.push_back(corpus);
    }
    Session quiet = {session_.device, session_.threads};
    quiet.on_progress = [this](const Progress&) { monitor_.poll(); };
    quiet.retention = session_.retention;
    trials_.plan(wanted, [&](const std::vector<TaskData>& parts) {
      const Sentences no_text;
      std::deque<TaggerData> copies;
      Corpora corpora = {{}, {}, tagger_->shape().has_tasks ? &no_text : nullptr, tagger_.get()};
      for (const auto& [task, data] : parts) {
        copies.push_back({*data, {}});
        corpora.training.push_back({tagger_->tasks()[task], &copies.back()});
      }
      return std::make_unique<TaggerTraining>(quiet, options, corpora, knowledge, earlier);
    });
  }

  void finish() override {
    text_->sort_features(tagger_->lexicon(), parameters(), *backend_);
    if (!calibrates_) return;
    trials_.calibrate(*tagger_, session_.threads);
    for (const TaskData& held_out : held_out_) {
      calibrate(*tagger_, held_out, session_.threads);
    }
  }

  WordLists choose_lists(const WordKnowledge& given, const Tagger* earlier) {
    if (!earlier) {
      if (given.gazetteers.empty()) return {nullptr, given.clusters};
      return {std::make_shared<Gazetteers>(given.gazetteers, read_tokenizer(options_)),
              given.clusters};
    }
    const auto require = [](bool is_given, bool is_there, const char* name) {
      if (is_given && !is_there) {
        reject("the model was built without ", name, "; use fit to start again");
      }
    };
    require(given.vectors != nullptr, earlier->lexicon().vectors() != nullptr, "vectors");
    require(!given.gazetteers.empty(), earlier->lists().gazetteers != nullptr, "gazetteers");
    require(given.clusters != nullptr, earlier->lists().clusters != nullptr, "clusters");
    return earlier->lists();
  }

  const TaggedSentences& tag_texts(const MarkedTexts& texts, const TaggerShape& shape,
                                   BadSpans policy) {
    const AlignedTexts aligned(texts, shape.tokenizer, policy, session_.on_warning);
    const Documents& documents = aligned.documents();
    TaggedSentences& data = from_texts_.emplace_back(aligned.tagged());
    const bool spans_cross = data.tokens.size() < documents.sentences().size();
    const bool is_for_training = corpora_.empty();
    if (spans_cross && is_for_training && !shape.has_tasks) whole_texts_ = true;
    if (whole_texts_) {
      data = {join_by_text(data.tokens, documents), join_by_text(data.tags, documents)};
    }
    return data;
  }

  /// The data as tagged sentences.
  const TaggedSentences& prepare(std::string_view task, const TaggerData& given,
                                 const TaggerShape& shape, const Tagger::Inventory& known,
                                 const char* purpose) try {
    const BadSpans policy = shape.has_tasks ? BadSpans::error : read_bad_spans(options_);
    const TaggedSentences& data =
        given.texts.size() == 0 ? given.sentences : tag_texts(given.texts, shape, policy);
    require_aligned(data.tokens, "tokens", data.tags, "tags");
    if (data.tokens.token_count() == 0) reject("there are no examples to ", purpose, " on");
    known.lexicon.check(data.tokens, known.lists.columns());
    return data;
  } catch (const Error& error) {
    if (task.empty()) throw;
    fail(error.code(), "task ", task, ": ", error.what());
  }

  static void require_spans(const TagSet& tags) {
    if (tags.marks_spans()) return;
    reject(tags.tags().size() > 1
               ? "the model's tags do not mark spans, so it cannot use texts with spans"
               : "there are no spans to train on");
  }

  /// All the training text, end to end. Its tags go into `known`.
  Sentences gather_text(const Corpora& given, const TaggerShape& shape, Tagger::Inventory& known,
                        const Tagger* earlier) {
    Sentences text;
    WordLists::Scratch scratch;
    const auto append = [&](const Sentences& sentences, int32_t task) {
      const int32_t first = text.size();
      known.lists.mark(sentences, {0, sentences.size()}, scratch, text);
      for (int32_t sentence = first; sentence < text.size(); ++sentence) {
        cut_into_pieces(text.tokens_of(sentence), task, known);
      }
    };
    for (const auto& [name, corpus] : given.training) {
      const TaggedSentences& data = prepare(name, *corpus, shape, known, "train");
      const int32_t task = known.tasks.add(name);
      corpora_.push_back({task, &data});
      known.tags.resize(known.tasks.size());
      known.tags[task].learn(data.tags);
      if (corpus->texts.size() > 0) require_spans(known.tags[task]);
      std::vector<int32_t> states = known.tags[task].encode(data.tags);
      if (earlier && task < earlier->tasks().size() && session_.retention > 0) {
        add_old_spans(*earlier, task, data.tokens, session_.threads, states);
      }
      states_.insert(states_.end(), states.begin(), states.end());
      append(data.tokens, task);
    }
    has_unlabeled_ = given.unlabeled && given.unlabeled->token_count() > 0;
    if (has_unlabeled_) {
      known.lexicon.check(*given.unlabeled, known.lists.columns());
      known.ranks = true;
      append(*given.unlabeled, ranking_task);
    }
    return text;
  }

  void hold_out(std::string_view name, const TaggerData& data, const TaggerShape& shape,
                const Tagger::Inventory& known) {
    const int32_t task = known.tasks.find(name);
    if (task == Vocabulary::absent) reject("there is validation data for an unknown task, ", name);
    held_out_.push_back({task, &prepare(name, data, shape, known, "validate")});
    if (data.texts.size() > 0) require_spans(known.tags[task]);
  }

  void cut_into_pieces(Range tokens, int32_t task, const Tagger::Inventory& known) {
    for (int64_t begin = tokens.begin, end = 0; begin < tokens.end; begin = end) {
      end = std::min(tokens.end, begin + longest_piece);
      while (end < tokens.end && task != ranking_task &&
             !known.tags[task].allows(states_[end - 1], TagSet::boundary)) {
        ++end;
      }
      pieces_.push_back({begin, end});
      piece_tasks_.push_back(task);
    }
  }

  Tensor loss_by_task(Tape& tape, View<const int32_t> examples) const {
    const View<Range> room = tape.host_array<Range>(examples.size());
    Tensor losses;
    for (int32_t task = ranking_task; task < tagger_->tasks().size(); ++task) {
      size_t count = 0;
      for (const int32_t example : examples) {
        if (piece_tasks_[example] == task) room[count++] = pieces_[example];
      }
      if (count == 0) continue;
      const Tensor own = task_loss(tape, task, room.slice(0, count));
      losses = losses ? stack(losses, own) : own;
    }
    return losses;
  }

  /// The output of a task's trunk.
  Tensor read(Tape& tape, size_t task, Tensor tokens, View<const int32_t> offsets,
              double dropout) const {
    const int64_t window = tagger_->shape().window;
    const Tagger::Trunk& trunk = tagger_->trunks()[tagger_->head(task).trunk];
    const Tensor windows = gather(tokens, window_rows(tape, offsets, window), window);
    const Tensor hidden = trunk.layer(windows);
    return trunk.recurrent ? (*trunk.recurrent)(tape, hidden, offsets, dropout) : hidden;
  }

  Tensor task_loss(Tape& tape, int32_t task, View<const Range> pieces) const {
    const View<const int32_t> offsets = offsets_of(tape, pieces);
    const EncodedText::Batch inputs = text_->make_batch(tape, pieces, /*with_padding=*/true);
    const Tensor tokens = dropout(tagger_->embed(tape, inputs.features, inputs.vectors), dropout_);
    if (task == ranking_task) return ranking_hinges(tape, tokens, offsets);

    const Tensor hidden = read(tape, task, tokens, offsets, dropout_);
    const View<int32_t> states = tape.host_array<int32_t>(hidden.rows());
    for (size_t i = 0; i < pieces.size(); ++i) {
      std::copy_n(&states_[pieces[i].begin], offsets[i + 1] - offsets[i], &states[offsets[i]]);
    }
    return tagger_->head(task).chain.loss(tape, tagger_->scores(tape, task, hidden),
                                          masks_[task].matrix, offsets, states);
  }

  /// max(0, 1 - s(window) + s(the window with another token of the batch in its middle))
  Tensor ranking_hinges(Tape& tape, Tensor tokens, View<const int32_t> offsets) const {
    const int64_t window = tagger_->shape().window;
    const View<int32_t> rows = window_rows(tape, offsets, window);
    const auto score = [&] { return tagger_->ranker()->forward(gather(tokens, rows, window), 0); };
    const Tensor real = score();
    const RandomKey key = tape.next_key();
    const auto count = static_cast<uint32_t>(real.rows());
    for (uint32_t t = 0; t < count; ++t) {
      rows[t * window + window / 2] = static_cast<int32_t>(key.below(count, t));
    }
    return relu(score() - real + 1);
  }

  std::shared_ptr<Tagger> tagger_;
  std::deque<TaggedSentences> from_texts_;
  bool whole_texts_;
  std::vector<TaskData> corpora_, held_out_;
  bool calibrates_;
  TaggerTrials trials_;
  std::optional<EncodedText> text_;
  std::vector<int32_t> states_, piece_tasks_;
  std::vector<int32_t> old_states_;  ///< How many each task of an earlier model had.
  std::vector<Range> pieces_;
  bool has_unlabeled_ = false;
  double dropout_;
  std::vector<Storage> masks_;
  Shards shards_;
};

std::vector<Corpora::Named> named_corpora(const MultiTaskData& data, const char* purpose) {
  if (data.tasks.size() == 0) reject("there are no examples with tags to ", purpose, " on");
  std::vector<Corpora::Named> named;
  for (int32_t task = 0; task < data.tasks.size(); ++task) {
    named.push_back({data.tasks[task], &data.corpora[task]});
  }
  return named;
}

}  // namespace

TaggerData& MultiTaskData::task(std::string_view name) {
  constexpr int32_t most_tasks = 256;
  if (name.empty()) reject("a task's name is empty");
  if (tasks.size() == most_tasks && tasks.find(name) == Vocabulary::absent) {
    reject("there are more than ", most_tasks, " tasks");
  }
  const int32_t index = tasks.add(name);
  corpora.resize(tasks.size());
  return corpora[index];
}

std::unique_ptr<Training> train_tagger(Session session, std::string_view options,
                                       const TaggerData& data, const TaggerData* validation,
                                       const WordKnowledge& knowledge, const Tagger* earlier) {
  Corpora corpora = {{{"", &data}}, {}};
  if (validation) corpora.validation.push_back({"", validation});
  return std::make_unique<TaggerTraining>(std::move(session), options, corpora, knowledge, earlier);
}

std::unique_ptr<Training> train_tagger(Session session, std::string_view options,
                                       const MultiTaskData& data, const MultiTaskData* validation,
                                       const WordKnowledge& knowledge,
                                       const MultiTaskTagger* earlier) {
  Corpora corpora = {named_corpora(data, "train"), {}, &data.unlabeled};
  if (validation) corpora.validation = named_corpora(*validation, "validate");
  return std::make_unique<TaggerTraining>(std::move(session), options, corpora, knowledge, earlier);
}

}  // namespace deepnlp::core
