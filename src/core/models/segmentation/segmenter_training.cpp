#include <unordered_map>

#include "graph/shards.h"
#include "models/encoder/training_text.h"
#include "models/encoder/windows.h"
#include "models/load.h"
#include "models/segmentation/running_text.h"
#include "models/segmentation/segmenter.h"
#include "models/training.h"

namespace deepnlp::core {
namespace {

/// Users are not offered these.
const OptionTable segmenter_options = {{
                                           Option::changed("dim", 48),
                                           Option::changed("recurrent", 64),
                                           Option::changed("dropout", 0.4),
                                           Option::integer("hidden", 64, 1, 4096),
                                           Option::flag("by_character", false),
                                       },
                                       {&encoder_options, &trainer_options}};

/// An example is a passage.
class SegmenterTraining final : public Training {
 public:
  SegmenterTraining(const Setup& setup, RunningText& data, int64_t most_atoms_seen,
                    const Segmenter* earlier)
      : Training(setup, earlier), data_(data) {
    const Segmenter::Shape shape(options_);
    fix_settings();
    Segmenter::Inventory known =
        earlier ? earlier->inventory()
                : Segmenter::Inventory{{AtomFeatures::features, /*separate_words=*/false, nullptr},
                                       Rewrites(Rewrites::Purpose::multiwords)};
    old_scripts_ = known.multiwords.script_count();
    known.multiwords.learn(data.multiwords);
    known.tokens_hold_spaces |= data.tokens_hold_spaces;
    list_passages(data.atoms, passages_);
    for (int64_t atom = 0; atom < data.atoms.size(); ++atom) {
      const bool ends_sentence = data.boundaries[atom] == static_cast<int32_t>(Boundary::sentence);
      if (ends_sentence && data.atoms[atom].gap != Atom::Gap::paragraph)
        starts_.push_back(atom + 1);
    }

    const TrainingOptions& training =
        read_training_options(defaults_for(data.atoms.size(), most_atoms_seen));
    dropout_ = training.noise(options_, "dropout");
    text_.emplace(describe(known.tokens, earlier), known.lexicon,
                  TrainingText::FeatureDropout{1, /*always=*/0.1}, /*min_count=*/2, *backend_,
                  monitor_);
    model_ = std::make_shared<Segmenter>(shape, std::move(known));
    retention_defaults_.speedup = TrainingText::speedup;
    start(model_);
  }

  int32_t example_count() const override { return static_cast<int32_t>(passages_.size()); }
  int64_t units(int32_t example) const override {
    return passages_[example].core.end - passages_[example].core.begin;
  }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    const auto size_of = [this](int32_t example) { return units(example); };
    return shards_.sum_by_size(tape, examples, size_of, [this](Tape& shard, auto share) {
      const View<const Passage> halves = splice(shard, share);
      Encoding encoding =
          text_->encode(shard, model_->encoder(), spans_of(shard, halves), dropout_, 2);
      const View<const int32_t> boundaries = labels_of(shard, halves, data_.boundaries);
      const View<const int32_t> types = labels_of(shard, halves, data_.multiword_types);
      Tensor sum;
      add_loss(sum, partial_softmax_loss(model_->boundary_scores(encoding), boundaries));
      add_loss(sum,
               model_->multiword_head().loss(model_->hidden(encoding), types, data_.multiwords));
      return sum;
    });
  }

  std::vector<Answers> answer_made_up(Tape& tape, View<const int32_t> examples,
                                      RandomKey key) override {
    Encoding encoding = text_->make_up(tape, model_->encoder(),
                                       spans_of(tape, tape.pick(passages_, examples)), key);
    return {{model_->boundary_scores(encoding), 3},
            {model_->multiword_head().scores(model_->hidden(encoding)), old_scripts_}};
  }

  uint64_t fingerprint() const override {
    return text_->fingerprint(checksum(as_bytes(data_.boundaries)));
  }

 private:
  static TrainingDefaults defaults_for(int64_t atoms, int64_t most_atoms_seen) {
    TrainingDefaults defaults = {};
    defaults.batch_size = std::clamp<int64_t>(atoms / 100, 64, 512);
    defaults.epochs = std::clamp<int64_t>(most_atoms_seen / atoms, 2, 40);
    defaults.adam_rate = 5e-3;
    defaults.adam_beta2 = 0.99;
    return defaults;
  }

  /// Adds the text's tokens to `tokens`. New text has tokens that are not known, so in training one
  /// counts as known only if another tenth of the text has it.
  Sentences describe(std::vector<AtomFeatures::TokenHash>& tokens, const Segmenter* earlier) const {
    constexpr int64_t parts = 10, several_parts = -1;
    const auto part_of = [&](int64_t atom) { return atom * parts / data_.atoms.size(); };
    AtomFeatures features;
    features.read(data_.atoms);
    std::unordered_map<AtomFeatures::TokenHash, int64_t> homes;
    for (const Range& token : data_.tokens) {
      const int64_t length = token.end - token.begin;
      if (length < 2 || length > AtomFeatures::longest_token) continue;
      const auto [home, is_new] = homes.emplace(features.hash_of(token), part_of(token.begin));
      if (is_new) tokens.push_back(home->first);
      if (home->second != part_of(token.begin)) home->second = several_parts;
    }
    std::sort(tokens.begin(), tokens.end());
    tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
    features.match_tokens([&](AtomFeatures::TokenHash hash, int64_t atom) {
      const auto home = homes.find(hash);
      const bool is_elsewhere = home != homes.end() && home->second != part_of(atom);
      return is_elsewhere || (earlier && earlier->knows(hash));
    });

    Sentences described;
    for (const Passage& passage : passages_) {
      features.describe(passage.core, described);
    }
    return described;
  }

  /// Two halves for each example. In most, the second is replaced by text from the start of a
  /// random sentence. A corpus has few hard boundaries, and this puts each beside ever new
  /// neighbours.
  View<const Passage> splice(Tape& tape, View<const int32_t> examples) const {
    constexpr double spliced_share = 0.75;
    const View<Passage> halves = tape.host_array<Passage>(2 * examples.size());
    for (size_t i = 0; i < examples.size(); ++i) {
      const auto [all, core] = passages_[examples[i]];
      halves[2 * i] = {all, core};
      halves[2 * i + 1] = {{all.end, all.end}, {all.end, all.end}};
      const auto first = std::upper_bound(starts_.begin(), starts_.end(), core.begin);
      const auto count =
          static_cast<uint32_t>(std::upper_bound(first, starts_.end(), core.end) - first);
      const RandomKey key = tape.next_key();
      if (count == 0 || key.uniform(0) >= spliced_share) continue;

      const int64_t cut = first[key.below(count, 1)];
      const int64_t start = starts_[key.below(static_cast<uint32_t>(starts_.size()), 2)];
      int64_t end = start + 1;
      while (end < start + (all.end - cut) && data_.atoms[end - 1].gap != Atom::Gap::paragraph) {
        ++end;
      }
      halves[2 * i] = {{all.begin, cut}, {core.begin, cut}};
      halves[2 * i + 1] = {{start, end}, {start, std::min(end, start + (core.end - cut))}};
    }
    return halves;
  }

  static View<const Range> spans_of(Tape& tape, View<const Passage> passages) {
    const View<Range> spans = tape.host_array<Range>(passages.size());
    std::transform(passages.begin(), passages.end(), spans.begin(),
                   [](const Passage& passage) { return passage.all; });
    return spans;
  }

  /// The atoms that are only context get none.
  static View<const int32_t> labels_of(Tape& tape, View<const Passage> passages,
                                       View<const int32_t> of_atoms) {
    const View<int32_t> labels = copy_spans(tape, of_atoms, spans_of(tape, passages));
    int32_t* next = labels.begin();
    for (const auto& [all, core] : passages) {
      next = std::fill_n(next, core.begin - all.begin, no_label) + (core.end - core.begin);
      next = std::fill_n(next, all.end - core.end, no_label);
    }
    return labels;
  }

  void finish() override { text_->sort_features(model_->lexicon(), parameters(), *backend_); }

  const RunningText& data_;
  std::vector<Passage> passages_;
  std::vector<int64_t> starts_;  ///< Of the sentences that follow another in their paragraph.
  std::optional<TrainingText> text_;
  std::shared_ptr<Segmenter> model_;
  int64_t old_scripts_;
  double dropout_;
  Shards shards_;
};

}  // namespace

const Kind segmenter_kind = {"segmenter",       "", Family::annotator, "", segmenter_options,
                             load_as<Segmenter>};

std::shared_ptr<const Segmenter> train_segmenter(const WrittenText& text, SegmenterEffort effort,
                                                 int64_t seed, const Session& session,
                                                 const Segmenter* earlier) {
  bool by_character = earlier && earlier->shape().by_character;
  std::optional<RunningText> data(std::in_place, text, by_character);
  if (!earlier && data->needs_characters()) data.emplace(text, by_character = true);
  if (data->tokens.empty()) return nullptr;

  JsonObject options;
  options.integer("random_state", seed).flag("by_character", by_character);
  const bool is_quick = effort == SegmenterEffort::quick;
  if (is_quick && !earlier)
    options.integer("recurrent", 0).integer("dim", 32).number("dropout", 0.2);
  if (!is_quick) options.number("l2", 2e-5);
  // Where the rules already find most tokens, there is less to learn.
  const bool is_hard = data->atoms.size() > 1.3 * static_cast<double>(data->tokens.size());
  const int64_t most_atoms_seen = !is_quick ? 2'500'000 : (is_hard ? 800'000 : 100'000);
  const Setup setup = {segmenter_kind, session, options.text};
  const auto trained = SegmenterTraining(setup, *data, most_atoms_seen, earlier).run();
  const Archive file(copy_bytes(trained->serialize({}, /*quantized=*/true)), "the segmenter",
                     session.device);
  return std::make_shared<Segmenter>(file);
}

}  // namespace deepnlp::core
