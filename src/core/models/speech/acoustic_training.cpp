// After pre-training, the net learns each frame's state. For the first fifth of the epochs the
// states share an utterance evenly; from then on, each epoch starts with a forced alignment.
#include <numeric>

#include "models/speech/acoustic_model.h"

namespace deepnlp::core {
namespace {

class AcousticTraining final : public DbnTraining {
 public:
  explicit AcousticTraining(const Task<Speech, AcousticModel>& task)
      : DbnTraining(task), utterances_(task.data.frames.utterances()) {
    const Speech& data = task.data;
    const AcousticModel* earlier = task.earlier;
    const AcousticShape shape(options_);
    fix_settings();
    if (utterances_.size() == 0) reject("there are no examples");
    if (utterances_.frames.cols < 1) reject("the frames have no features");

    Vocabulary units = earlier ? earlier->units() : Vocabulary();
    for (int32_t name = 0; name < data.transcripts.names.size(); ++name) {
      units.add(data.transcripts.names[name]);
    }
    const int64_t features = earlier ? earlier->features() : utterances_.frames.cols;
    model_ = std::make_shared<AcousticModel>(shape, features, std::move(units));
    model_->check(utterances_);
    transcripts_ = model_->encode(utterances_, data.transcripts);
    model_->check_alignable(utterances_, transcripts_);
    model_->decoding = (earlier ? earlier->decoding : usual_decoding()).changed_by(options_);
    if (task.validation) hold_out(*task.validation);

    x_ = windows_.emplace(utterances_, Range{0, utterances_.size()}, shape.window).rows();
    labeled_.resize(x_.count);
    std::iota(labeled_.begin(), labeled_.end(), 0);
    const ColumnStatistics columns(x_);
    model_->start_from(columns);
    plan_pretraining(*model_, columns, !earlier);

    const TrainingOptions& training = *read_supervised_options(3e-3);
    training.require_minibatches("changing alignments");
    const bool knows_all_units = earlier && earlier->units().size() == model_->units().size();
    flat_epochs_ = knows_all_units ? 0 : (training.epochs + 4) / 5;
    start(model_);
    earlier_counts_.resize(model_->labels().size());
    backend_->download(model_->state_counts.value(), earlier_counts_.data());
    count_bigrams();
    label_frames(flat_alignments());
  }

  void begin_epoch(int64_t epoch) override {
    label_frames(epoch < flat_epochs_
                     ? flat_alignments()
                     : model_->align(utterances_, transcripts_, session_.threads, monitor_));
    count_states();
  }

  uint64_t fingerprint() const override {
    uint64_t sum = held_out_.frames.fingerprint(MlpTraining::fingerprint());
    for (const std::vector<int32_t>& transcript : held_out_transcripts_) {
      sum = checksum(as_bytes(transcript), sum);
    }
    return sum;
  }

 private:
  /// Overlapping windows count the same evidence many times, and more so in a longer unit. So a
  /// unit costs one nat for each frame of the mean length.
  Decoding usual_decoding() const {
    size_t units = 0;
    for (const std::vector<int32_t>& transcript : transcripts_) {
      units += transcript.size();
    }
    return {1, static_cast<double>(utterances_.frames.count) / static_cast<double>(units)};
  }

  void hold_out(const Speech& validation) {
    model_->check(held_out_ = validation.frames.utterances());
    held_out_transcripts_ = model_->encode(held_out_, validation.transcripts);
    const auto is_empty = [](const auto& transcript) { return transcript.empty(); };
    if (std::all_of(held_out_transcripts_.begin(), held_out_transcripts_.end(), is_empty)) {
      reject("there are no examples to validate on");
    }
  }

  /// Adds to those of an earlier model.
  void count_bigrams() {
    const Matrix& table = model_->bigram_counts.value();
    std::vector<float> counts(table.size());
    backend_->download(table, counts.data());
    for (const std::vector<int32_t>& transcript : transcripts_) {
      int64_t previous = 0;
      for (const int32_t unit : transcript) {
        ++counts[previous * table.cols + unit + 1];
        previous = unit + 1;
      }
      ++counts[previous * table.cols];
    }
    backend_->upload(counts.data(), table);
  }

  std::vector<std::vector<int32_t>> flat_alignments() const {
    std::vector<std::vector<int32_t>> paths(utterances_.size());
    for (int64_t index = 0; index < utterances_.size(); ++index) {
      const int64_t frames = utterances_.frames_of(index).end - utterances_.frames_of(index).begin;
      const int64_t places = static_cast<int64_t>(transcripts_[index].size()) * model_->states();
      for (int64_t t = 0; t < frames; ++t) {
        paths[index].push_back(static_cast<int32_t>(t * places / frames));
      }
    }
    return paths;
  }

  void label_frames(const std::vector<std::vector<int32_t>>& paths) {
    const auto states = static_cast<int32_t>(model_->states());
    y_.clear();
    for (size_t index = 0; index < paths.size(); ++index) {
      for (const int32_t place : paths[index]) {
        y_.push_back(transcripts_[index][place / states] * states + place % states);
      }
    }
  }

  void count_states() {
    std::vector<double> counts(earlier_counts_.begin(), earlier_counts_.end());
    for (const int32_t state : y_) {
      ++counts[state];
    }
    const std::vector<float> rounded(counts.begin(), counts.end());
    backend_->upload(rounded.data(), model_->state_counts.value());
  }

  std::vector<float> earlier_counts_;
  std::shared_ptr<AcousticModel> model_;
  Utterances utterances_, held_out_;
  std::vector<std::vector<int32_t>> transcripts_, held_out_transcripts_;
  std::optional<Windows> windows_;
  int64_t flat_epochs_;
};

const OptionTable acoustic_options = {
    {
        Option::integer("window", 11, 1, 101, "Frames that the net reads at once, an odd number."),
        Option::integer(
            "states", 5, 1, 64,
            "In each unit's left-to-right model. A unit lasts at least this many frames."),
        Option::number("lm_weight", varies, Bounds::non_negative,
                       "The weight of the bigram over units. A new model's default is 1."),
        Option::number("insertion_penalty", varies, Bounds::non_negative,
                       "What each unit costs a path, in nats. By default, the mean length of a "
                       "unit in frames. Like lm_weight, it may be changed on a trained model."),
        Option::changed("batch_size", varies,
                        "Frames in a step. Default 128, or fewer for small data."),
        Option::hidden("k"),
        Option::hidden("persistent"),
        Option::hidden("sparsity_target"),
        Option::hidden("sparsity"),
        Option::hidden("wake_sleep_epochs"),
        Option::hidden("wake_sleep_learning_rate"),
        Option::hidden("input_dropout"),
    },
    {&belief_net_options}};

}  // namespace

const Kind acoustic_kind = {
    "acoustic",
    "AcousticModel",
    Family::speech,
    "Learn to recognise speech, from JSON Lines of frames and their transcripts.",
    acoustic_options,
    load_as<AcousticModel>,
    train_by<AcousticTraining>};

}  // namespace deepnlp::core
