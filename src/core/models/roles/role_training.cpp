// A sentence's loss is the sentence-level likelihood of each frame's tags, plus the cross-entropy
// of whether each word is a predicate.
#include "models/roles/role_training.h"

#include "graph/shards.h"
#include "models/roles/role_prediction.h"
#include "models/words/encoded_text.h"
#include "models/words/windows.h"

namespace deepnlp::core {
namespace {

class RoleTraining final : public Training {
 public:
  RoleTraining(Session session, std::string_view options, const FramedSentences& data,
               const FramedSentences* validation, std::shared_ptr<const FixedVectors> vectors,
               const RoleLabeler* earlier)
      : Training(std::move(session), options, earlier),
        excerpts_(Excerpt::cut(data.tokens)),
        lessons_(excerpts_.size()),
        validation_(validation),
        data_fingerprint_(data.fingerprint(0)) {
    const RoleShape shape(options_);
    fix_settings();
    if (earlier && vectors && !earlier->words().lexicon().vectors()) {
      reject("the model was built without vectors; use fit to start again");
    }
    Lexicon lexicon = earlier ? earlier->words().lexicon()
                              : Lexicon(RoleLabeler::features, false, std::move(vectors));
    check(data, lexicon, "train");
    if (validation) check(*validation, lexicon, "validate");

    // Small data gets smaller batches and more epochs, so that there are still enough steps.
    TrainingDefaults defaults = {};
    defaults.batch_size = std::clamp<int64_t>(example_count() / 64, 4, 16);
    defaults.epochs = std::clamp<int64_t>(1000 * defaults.batch_size / example_count(), 15, 40);
    defaults.adam_rate = 5e-3;
    defaults.adam_beta2 = 0.99;
    defaults.sgd_rate = 0.02;
    defaults.clip_norm = 5;
    const TrainingOptions& training = read_training_options(defaults);
    dropout_ = training.noise(options_, "dropout", 0.2, Bounds::below_one);
    const double rarity = training.noise(options_, "feature_dropout", lexicon.vectors() ? 10 : 1,
                                         Bounds::non_negative);
    text_.emplace(data.tokens, lexicon, *backend_, monitor_, read_min_count(options_));
    text_->set_feature_dropout(lexicon, rarity, 0);

    TagSet tags = earlier ? earlier->chain().tags() : RoleLabeler::initial_tags();
    old_states_ = tags.state_count();
    const Sentences frame_tags = plan_lessons(data);
    if (!earlier && frame_tags.size() == 0) reject("no sentence has a frame to learn from");
    tags.learn(frame_tags);
    states_ = tags.encode(frame_tags);
    model_ = std::make_shared<RoleLabeler>(shape, std::move(lexicon), std::move(tags));
    retention_defaults_.speedup = EncodedText::speedup;
    start(model_);
    mask_ = model_->chain().upload_mask(*backend_);
  }

  int32_t example_count() const override { return static_cast<int32_t>(excerpts_.size()); }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    return shards_.sum_over(tape, examples, [this](Tape& shard, View<const int32_t> share) {
      return loss_of(shard, share);
    });
  }

  std::vector<Answers> answer_made_up(Tape& tape, View<const int32_t> examples,
                                      RandomKey key) override {
    const Layout layout = lay_out(tape, examples);
    const auto words = text_->make_up_batch(tape, layout.stretches, false, key);
    const auto reading = model_->read(tape, {words.features, words.vectors}, layout.offsets, 0);
    std::vector<Answers> answers = {{reading.detected, 2}};
    if (layout.questions.empty()) return answers;
    answers.push_back({model_->answer(tape, reading, layout.questions).scores, old_states_});
    return answers;
  }

  bool validates() const override { return validation_ != nullptr; }

  double validate() override {
    WorkspacePool pool;  // A fresh one, because a workspace copies the transitions.
    const std::vector<Frames>& gold = validation_->frames;
    const auto found = label_roles(*model_, pool, validation_->tokens, {&gold}, session_.threads);
    return score_frames(gold, found).score();
  }

  uint64_t fingerprint() const override {
    uint64_t sum = text_->fingerprint(data_fingerprint_);
    if (const auto* vectors = model_->words().lexicon().vectors()) sum = vectors->fingerprint(sum);
    return validation_ ? validation_->fingerprint(sum) : sum;
  }

 private:
  /// A frame, as a question about the tokens of the whole text.
  struct Lesson {
    Question question;
    int32_t first_state;
  };

  /// Some excerpts laid end to end, and their lessons.
  struct Layout {
    View<Range> stretches;
    View<const int32_t> offsets;
    View<Question> questions;
    View<int32_t> first_states;
  };

  void finish() override {
    text_->sort_features(model_->words().lexicon(), parameters(), *backend_);
  }

  static void check(const FramedSentences& data, const Lexicon& lexicon, const char* purpose) {
    check_frames(data);
    lexicon.check(data.tokens);
    if (data.tokens.token_count() == 0) reject("there are no examples to ", purpose, " on");
  }

  /// The words within reach of the predicate, and as many more as it takes to cut no argument.
  static Range words_for(const Frame& frame, Range sentence) {
    const int64_t v = sentence.begin + static_cast<int64_t>(frame.predicate);
    Range words = {std::max(sentence.begin, v - Excerpt::reach),
                   std::min(sentence.end, v + Excerpt::reach + 1)};
    for (const Argument& argument : frame.arguments) {
      words.begin = std::min(words.begin, sentence.begin + static_cast<int64_t>(argument.start));
      words.end = std::max(words.end, sentence.begin + static_cast<int64_t>(argument.end));
    }
    return words;
  }

  /// `first` is where the tagged words start in the sentence.
  static void add_tags(const Frame& frame, size_t first, size_t count, Sentences& out) {
    std::vector<std::string> tags(count, "O");
    tags[frame.predicate - first] = join("B-", predicate_label);
    for (const Argument& argument : frame.arguments) {
      std::fill_n(&tags[argument.start - first], argument.end - argument.start,
                  "I-" + argument.label);
      tags[argument.start - first][0] = 'B';
    }
    for (const std::string& tag : tags) {
      out.add_token(tag);
    }
    out.end_sentence();
  }

  /// Gives each excerpt its lessons, and returns a sequence of tags for each of those.
  Sentences plan_lessons(const FramedSentences& data) {
    Sentences tags;
    is_predicate_.resize(data.tokens.token_count());
    for_each_frame(excerpts_, data.frames, [&](int32_t sentence, const Frame& frame, size_t owner) {
      const Range tokens = data.tokens.tokens_of(sentence), words = words_for(frame, tokens);
      const int64_t v = tokens.begin + static_cast<int64_t>(frame.predicate);
      is_predicate_[v] = 1;
      lessons_[owner].push_back({{words, v}, tags.token_count()});
      Range& read = excerpts_[owner].read;
      read = {std::min(read.begin, words.begin), std::max(read.end, words.end)};
      add_tags(frame, words.begin - tokens.begin, words.end - words.begin, tags);
      monitor_.poll();
    });
    return tags;
  }

  Layout lay_out(Tape& tape, View<const int32_t> examples) const {
    const View<Range> stretches = tape.host_array<Range>(examples.size());
    size_t lessons = 0;
    for (size_t i = 0; i < examples.size(); ++i) {
      stretches[i] = excerpts_[examples[i]].read;
      lessons += lessons_[examples[i]].size();
    }
    const View<const int32_t> offsets = offsets_of(tape, stretches);
    const View<Question> questions = tape.host_array<Question>(lessons);
    const View<int32_t> first_states = tape.host_array<int32_t>(lessons);
    for (size_t i = 0, next = 0; i < examples.size(); ++i) {
      const int64_t shift = offsets[i] - stretches[i].begin;
      for (const auto& [question, first_state] : lessons_[examples[i]]) {
        first_states[next] = first_state;
        questions[next++] = {{question.words.begin + shift, question.words.end + shift},
                             question.predicate + shift};
      }
    }
    return {stretches, offsets, questions, first_states};
  }

  Tensor loss_of(Tape& tape, View<const int32_t> examples) const {
    const auto [stretches, offsets, questions, first_states] = lay_out(tape, examples);
    const EncodedText::Batch words = text_->make_batch(tape, stretches, /*with_padding=*/false);
    const auto reading = model_->read(tape, {words.features, words.vectors}, offsets, dropout_);

    const View<int32_t> is_predicate = tape.host_array<int32_t>(reading.detected.rows());
    for (size_t i = 0; i < examples.size(); ++i) {
      std::copy_n(&is_predicate_[stretches[i].begin], offsets[i + 1] - offsets[i],
                  &is_predicate[offsets[i]]);
    }
    const Tensor detection = softmax_loss(reading.detected, is_predicate);
    if (questions.empty()) return detection;

    const auto [scores, starts] = model_->answer(tape, reading, questions);
    const View<int32_t> states = tape.host_array<int32_t>(scores.rows());
    for (size_t i = 0; i < questions.size(); ++i) {
      std::copy_n(&states_[first_states[i]], starts[i + 1] - starts[i], &states[starts[i]]);
    }
    return stack(detection, model_->chain().loss(tape, scores, mask_.matrix, starts, states));
  }

  std::vector<Excerpt> excerpts_;
  std::vector<std::vector<Lesson>> lessons_;  ///< By excerpt.
  const FramedSentences* validation_;
  uint64_t data_fingerprint_;
  std::shared_ptr<RoleLabeler> model_;
  std::optional<EncodedText> text_;
  std::vector<int32_t> states_, is_predicate_;
  int32_t old_states_;
  double dropout_;
  Storage mask_;
  Shards shards_;
};

}  // namespace

std::unique_ptr<Training> train_role_labeler(Session session, std::string_view options,
                                             const FramedSentences& data,
                                             const FramedSentences* validation,
                                             std::shared_ptr<const FixedVectors> vectors,
                                             const RoleLabeler* earlier) {
  return std::make_unique<RoleTraining>(std::move(session), options, data, validation,
                                        std::move(vectors), earlier);
}

}  // namespace deepnlp::core
