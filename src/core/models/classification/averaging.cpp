// A deep averaging network (Iyyer et al. 2015): with x a text's bag of n-grams and T their table,
//
//   P(label | text) = softmax(tanh(x T) W + b)
#include "models/classification/label_loss.h"
#include "models/classification/text_parts.h"
#include "models/labels.h"
#include "models/layer.h"
#include "models/training.h"

namespace deepnlp::core {

extern const Kind averaging_kind;

namespace {

class AveragingModel final : public TextModel {
 public:
  AveragingModel(int64_t dim, std::shared_ptr<const NgramFeatures> features, Vocabulary labels)
      : features(std::move(features)),
        labels_(std::move(labels)),
        table_(parameters_.add_table("features", this->features->rows(), dim, 0.1)),
        output_(parameters_, "output", dim, labels_.size()) {}

  explicit AveragingModel(const Archive& file)
      : AveragingModel(read_settings(file).integer("dim"),
                       std::make_shared<NgramFeatures>(from_settings<NgramShape>(file), file),
                       {file, "labels"}) {
    read(file);
  }

  const Kind& kind() const override { return averaging_kind; }
  const Vocabulary& labels() const override { return labels_; }
  std::unique_ptr<TextWorkspace> make_workspace() const override;

  Tensor scores(Tape& tape, const HostBags& bags, double rate = 0) const {
    return output_(dropout(tanh(bag_sum(tape.parameter(table_), bags)), rate));
  }

  const std::shared_ptr<const NgramFeatures> features;

 private:
  void write_extras(ArchiveWriter& file) const override {
    labels_.write(file, "labels");
    features->write(file);
  }

  Vocabulary labels_;
  const Parameter& table_;
  Layer output_;
};

class AveragingWorkspace final : public TextWorkspace {
 public:
  explicit AveragingWorkspace(const AveragingModel& model)
      : model_(model), backend_(make_backend(model.device(), 1)), tape_(*backend_) {}

  size_t scratch_bytes() const override { return tape_.capacity() + scratch_.ngrams.bytes(); }

  void classify(View<const std::string_view> texts, float* out) override {
    for (const std::string_view text : texts) {
      tape_.reset();
      bag_.clear();
      model_.features->add_bag(text, scratch_, bag_);
      bag_.end_text();
      backend_->download(softmax(model_.scores(tape_, bag_.bags())).value(), out);
      out += model_.labels().size();
    }
  }

 private:
  const AveragingModel& model_;
  std::unique_ptr<Backend> backend_;
  Tape tape_;
  TextFeatures::Scratch scratch_;
  EncodedTexts bag_;
};

std::unique_ptr<TextWorkspace> AveragingModel::make_workspace() const {
  return std::make_unique<AveragingWorkspace>(*this);
}

class AveragingTraining final : public Training {
 public:
  explicit AveragingTraining(const Task<LabeledTexts, AveragingModel>& task)
      : Training(task, task.earlier), data_(task.data), validation_(task.validation) {
    if (data_.unlabeled() == data_.size()) reject("there are no examples to train on");
    if (data_.holds_sets) reject("this model takes one label for each text");
    if (data_.part_count() > 1) reject("this model needs all the data in memory");
    const NgramShape shape(options_);
    const int64_t dim = options_.integer("dim");
    fix_settings();
    dropout_ = read_training_options({/*epochs=*/20, /*batch_size=*/8, /*adam_rate=*/0.02})
                   .noise(options_, "dropout");

    const AveragingModel* earlier = task.earlier;
    Vocabulary labels = earlier ? earlier->labels() : Vocabulary();
    old_labels_ = labels.size();
    old_rows_ = earlier ? earlier->features->rows() : 0;
    add_labels(data_.labels().keys(), labels);
    data_.read(0, std::nullopt, labels, part_);
    loss_ = {false, std::vector<float>(labels.size(), 1)};
    const auto features =
        choose_ngrams(shape, data_, 1 << 20, true, earlier ? earlier->features.get() : nullptr,
                      session_.threads, monitor_);
    model_ = std::make_shared<AveragingModel>(dim, features, std::move(labels));
    start(model_);
  }

  int32_t example_count() const override { return static_cast<int32_t>(data_.size()); }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    std::vector<LabeledText> chosen;
    bags_.clear();
    for (const int32_t example : examples) {
      model_->features->add_bag(chosen.emplace_back(part_.examples[example]).text, scratch_, bags_);
      bags_.end_text();
    }
    return loss_(model_->scores(tape, bags_.bags(), dropout_), chosen, 0);
  }

  /// A made-up text is one of the n-grams that the model had.
  std::vector<Answers> answer_made_up(Tape& tape, View<const int32_t> examples,
                                      RandomKey key) override {
    const View<int32_t> rows = tape.host_array<int32_t>(8 * examples.size());
    for (uint32_t i = 0; i < rows.size(); ++i) {
      rows[i] = static_cast<int32_t>(key.below(old_rows_, i));
    }
    return {{model_->scores(tape, {rows, 1}), old_labels_}};
  }

  bool validates() const override { return validation_ != nullptr; }
  double validate() override { return model_->score(session_, validation_); }

  uint64_t fingerprint() const override {
    return mix64(data_.fingerprint()) + (validation_ ? validation_->fingerprint() : 0);
  }

 private:
  const LabeledTexts& data_;
  const LabeledTexts* validation_;
  LabeledTexts::Part part_;
  std::shared_ptr<AveragingModel> model_;
  LabelLoss loss_;
  TextFeatures::Scratch scratch_;
  EncodedTexts bags_;
  int32_t old_labels_;
  uint32_t old_rows_;
  double dropout_;
};

const OptionTable averaging_options = {
    {
        Option::integer("dim", 16, 1, 4096, "The width of an n-gram's vector."),
        Option::integer("word_ngrams", 1, 1, 8, "The longest run of words that is a feature."),
        Option::integers("char_ngrams", 0, 0, 8,
                         "The lengths of the runs of characters that are features; 0 is none."),
        Option::number("dropout", 0.1, Bounds::below_one,
                       "The share of a text's vector dropped in training."),
    },
    {&tokenizer_options, &trainer_options, &session_options}};

}  // namespace

const Kind averaging_kind = {"averaging",
                             "AveragingClassifier",
                             Family::labeled_texts,
                             "Learn to label texts by the mean of their words' vectors.",
                             averaging_options,
                             load_as<AveragingModel>,
                             train_by<AveragingTraining>};

}  // namespace deepnlp::core
