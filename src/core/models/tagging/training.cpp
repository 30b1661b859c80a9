#include "models/tagging/training.h"

#include "models/tagging/prediction.h"
#include "models/tagging/scores.h"
#include "models/words/encoded_text.h"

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
TrainingDefaults defaults_for(int64_t tokens) {
  TrainingDefaults defaults = {};
  defaults.batch_size = std::clamp<int64_t>(tokens / 100, 32, 512);
  defaults.epochs = std::clamp<int64_t>(2000 * defaults.batch_size / tokens, 10, 40);
  defaults.adam_rate = 5e-3;
  defaults.adam_beta1 = 0;
  defaults.adam_beta2 = 0.99;
  return defaults;
}

class TaggerTraining final : public Training {
 public:
  TaggerTraining(Session session, std::string_view options, const TaggerData& given,
                 const TaggerData* validation, std::shared_ptr<const FixedVectors> vectors,
                 const Tagger* earlier)
      : Training(std::move(session), options, earlier) {
    if (options_.choice("preset", "none", {"none", "collobert"}) == "collobert") {
      options_.add_defaults(collobert_preset);
    }
    if (earlier) options_.add_defaults(earlier->settings());
    const TaggerShape shape(options_, given.sentences.tokens.extra_columns);
    fix_settings();

    TaggedSentences from_texts;
    const TaggedSentences& data = prepare(given, shape, "train", from_texts);
    if (validation) validation_ = &prepare(*validation, shape, "validate", validation_from_texts_);
    if (earlier && vectors && !earlier->lexicon().vectors()) {
      reject("the model was built without vectors; use fit to start again");
    }
    Lexicon lexicon = earlier ? earlier->lexicon()
                              : Lexicon(shape.features, shape.separate_words(), std::move(vectors));
    lexicon.check(data.tokens);
    if (validation) lexicon.check(validation_->tokens);

    // Pre-trained vectors generalise better than a rare word's own, so the latter is trusted less.
    const TrainingOptions& training =
        read_training_options(defaults_for(data.tokens.token_count()));
    dropout_ = training.noise(options_, "dropout", 0.35, Bounds::below_one);
    const double rarity = training.noise(options_, "feature_dropout", lexicon.vectors() ? 10 : 1,
                                         Bounds::non_negative);

    TagSet tags = earlier ? earlier->tag_set() : TagSet();
    tags.learn(data.tags);
    const bool has_texts = given.texts.size() > 0 || (validation && validation->texts.size() > 0);
    if (has_texts && !tags.marks_spans()) {
      reject(tags.tags().size() > 1
                 ? "the model's tags do not mark spans, so it cannot use texts with spans"
                 : "there are no spans to train on");
    }
    states_ = tags.encode(data.tags);
    cut_into_pieces(data.tokens, tags);
    text_.emplace(data.tokens, lexicon, *backend_, monitor_);
    text_->set_feature_dropout(lexicon, rarity, /*always=*/0.1);

    // Rates divided by the fan-in assume inputs of about unit size.
    const double radius = training.fan_in == FanIn::none ? 0.1 : 1;
    tagger_ = std::make_shared<Tagger>(shape, std::move(lexicon), std::move(tags), radius);
    start(tagger_);
    if (given.texts.size() > 0) note("input", "text");
    if (shape.sentence_level) mask_ = tagger_->upload_mask(*backend_);
  }

  int32_t example_count() const override { return static_cast<int32_t>(pieces_.size()); }
  int64_t units(int32_t example) const override {
    return pieces_[example].end - pieces_[example].begin;
  }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    const Batch batch = make_batch(tape, examples);
    const Tensor tokens = tagger_->embed(tape, batch.inputs.features, batch.inputs.vectors);
    const Tensor windows =
        gather(tape, dropout(tape, tokens, dropout_), batch.windows, tagger_->shape().window);
    const Tensor scores = tagger_->network().forward(tape, windows, 0);
    if (!tagger_->shape().sentence_level) return softmax_loss(tape, scores, batch.states);
    return chain_loss(tape, scores, tagger_->transitions(tape, mask_.matrix), batch.offsets,
                      batch.states);
  }

  bool validates() const override { return validation_ != nullptr; }

  double validate() override {
    WorkspacePool pool;  // A fresh one, because caches go stale as weights change.
    const Tagging found = predict(*tagger_, pool, validation_->tokens, false, session_.threads);
    const TagSet& tags = tagger_->tag_set();
    return score_tags(validation_->tags, found.names(tags, validation_->tokens), tags.marks_spans())
        .score();
  }

  uint64_t fingerprint() const override {
    uint64_t sum = text_->fingerprint(checksum(as_bytes(states_), checksum(as_bytes(pieces_))));
    if (const FixedVectors* vectors = tagger_->lexicon().vectors()) sum = vectors->fingerprint(sum);
    return validation_ ? validation_->tokens.fingerprint(validation_->tags.fingerprint(sum)) : sum;
  }

 private:
  struct Batch {
    EncodedText::Batch inputs;
    View<int32_t> windows;  ///< For each token, the rows of `inputs` around it.
    View<int32_t> states, offsets;
  };

  /// The data as tagged sentences, which are made in `storage` if it holds texts.
  const TaggedSentences& prepare(const TaggerData& given, const TaggerShape& shape,
                                 const char* purpose, TaggedSentences& storage) {
    const BadSpans policy = read_bad_spans(options_);
    storage = AlignedTexts(given.texts, shape.tokenizer, policy, session_.on_warning).tagged();
    const TaggedSentences& data = given.texts.size() > 0 ? storage : given.sentences;
    require_aligned(data.tokens, "tokens", data.tags, "tags");
    if (data.tokens.token_count() == 0) reject("there are no examples to ", purpose, " on");
    return data;
  }

  void cut_into_pieces(const Sentences& sentences, const TagSet& tags) {
    for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
      const Range tokens = sentences.tokens_of(sentence);
      for (int64_t begin = tokens.begin, end = 0; begin < tokens.end; begin = end) {
        end = std::min(tokens.end, begin + longest_piece);
        while (end < tokens.end && !tags.allows(states_[end - 1], TagSet::boundary)) {
          ++end;
        }
        pieces_.push_back({begin, end});
      }
    }
  }

  Batch make_batch(Tape& tape, View<const int32_t> examples) const {
    const View<Range> pieces = tape.host_array<Range>(examples.size());
    const View<int32_t> offsets = tape.host_array<int32_t>(examples.size() + 1);
    offsets[0] = 0;
    for (size_t i = 0; i < examples.size(); ++i) {
      pieces[i] = pieces_[examples[i]];
      offsets[i + 1] = offsets[i] + static_cast<int32_t>(units(examples[i]));
    }

    const int64_t count = offsets[examples.size()];
    const int64_t window = tagger_->shape().window;
    const View<int32_t> windows = tape.host_array<int32_t>(count * window);
    const View<int32_t> states = tape.host_array<int32_t>(count);
    const auto row_at = [count](int64_t position, int64_t) {
      return position < 0 ? count : position;
    };
    for (size_t i = 0; i < pieces.size(); ++i) {
      const Range rows = {offsets[i], offsets[i + 1]};
      std::copy_n(&states_[pieces[i].begin], rows.end - rows.begin, &states[rows.begin]);
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        fill_window(row, rows, window, &windows[row * window], row_at);
      }
    }
    return {text_->make_batch(tape, pieces, /*with_padding=*/true), windows, states, offsets};
  }

  std::shared_ptr<Tagger> tagger_;
  const TaggedSentences* validation_ = nullptr;
  TaggedSentences validation_from_texts_;
  std::optional<EncodedText> text_;
  std::vector<int32_t> states_;
  std::vector<Range> pieces_;
  double dropout_;
  Storage mask_;
};

}  // namespace

std::unique_ptr<Training> train_tagger(Session session, std::string_view options,
                                       const TaggerData& data, const TaggerData* validation,
                                       std::shared_ptr<const FixedVectors> vectors,
                                       const Tagger* earlier) {
  return std::make_unique<TaggerTraining>(std::move(session), options, data, validation,
                                          std::move(vectors), earlier);
}

}  // namespace deepnlp::core
