#include "models/classification/mlp.h"

#include <numeric>

namespace deepnlp::core {
namespace {

constexpr int64_t block_rows = 192;

NetworkShape read_shape(Options& options) {
  return {options, {128}};
}

NetworkShape saved_shape(const Archive& file) {
  Options settings(file.get("settings"));
  return read_shape(settings);
}

/// Each row's label as a position in `labels`, which may be `absent`.
std::vector<int32_t> encode_labels(const LabeledRows& data, const Vocabulary& labels) {
  if (static_cast<int64_t>(data.labels.size()) != data.rows.count) {
    reject("X has ", data.rows.count, " rows but y has ", data.labels.size(), " labels");
  }
  if (data.rows.count == 0) reject("there are no examples");
  std::vector<int32_t> ids;
  for (const int32_t label : data.labels) {
    ids.push_back(labels.find(data.names[label]));
  }
  return ids;
}

class MlpTraining final : public Training {
 public:
  MlpTraining(Session session, std::string_view options, const LabeledRows& data,
              const LabeledRows* validation, const Mlp* earlier)
      : Training(std::move(session), options, earlier), x_(data.rows) {
    if (earlier) options_.add_defaults(earlier->settings());
    const NetworkShape shape = read_shape(options_);
    fix_settings();

    Vocabulary labels = earlier ? earlier->labels() : Vocabulary();
    for (int32_t name = 0; name < data.names.size(); ++name) {
      labels.add(data.names[name]);
    }
    y_ = encode_labels(data, labels);
    if (x_.cols < 1) reject("X has no columns");
    mlp_ = std::make_shared<Mlp>(shape, earlier ? earlier->inputs() : x_.cols, std::move(labels));
    mlp_->check(x_);
    if (validation) {
      mlp_->check(held_out_x_ = validation->rows);
      held_out_y_ = encode_labels(*validation, mlp_->labels());
    }

    // Small data gets smaller batches and more epochs, so that there are still enough steps.
    const int64_t batch_size = std::clamp<int64_t>(x_.count / 32, 8, 128);
    const int64_t epochs = std::clamp<int64_t>(2000 * batch_size / x_.count, 15, 200);
    const double rate = shape.hidden.empty() ? 1e-2 : 3e-3;
    const TrainingOptions& training = read_training_options({epochs, batch_size, rate, 1e-5});
    dropout_ =
        training.noise(options_, "dropout", shape.hidden.empty() ? 0 : 0.1, Bounds::below_one);
    if (dropout_ > 0 && shape.hidden.empty()) {
      reject("dropout does not apply without a hidden layer");
    }
    start(mlp_);
  }

  int32_t example_count() const override { return static_cast<int32_t>(x_.count); }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    const View<int32_t> labels = tape.host_array<int32_t>(examples.size());
    std::transform(examples.begin(), examples.end(), labels.begin(),
                   [&](int32_t row) { return y_[row]; });
    return softmax_loss(tape, mlp_->scores(tape, x_, examples, dropout_), labels);
  }

  bool validates() const override { return !held_out_y_.empty(); }

  double validate() override {
    const int64_t classes = mlp_->labels().size();
    std::vector<float> probabilities(held_out_y_.size() * classes);
    mlp_->predict(held_out_x_, session_.threads, probabilities.data());
    double correct = 0;
    for (size_t i = 0; i < held_out_y_.size(); ++i) {
      const float* row = &probabilities[i * classes];
      correct += std::max_element(row, row + classes) - row == held_out_y_[i];
    }
    return correct / static_cast<double>(held_out_y_.size());
  }

  uint64_t fingerprint() const override {
    const uint64_t labels = checksum(as_bytes(y_), checksum(as_bytes(held_out_y_)));
    return x_.fingerprint(held_out_x_.fingerprint(labels));
  }

 private:
  std::shared_ptr<Mlp> mlp_;
  Rows x_, held_out_x_;
  std::vector<int32_t> y_, held_out_y_;
  double dropout_;
};

}  // namespace

Mlp::Mlp(const NetworkShape& shape, int64_t inputs, Vocabulary labels)
    : labels_(std::move(labels)), network_(parameters_, shape, inputs, labels_.size()) {}

Mlp::Mlp(const Archive& file)
    : Mlp(saved_shape(file), *file.share<int32_t>("inputs", {1}), {file, "labels"}) {
  read(file);
}

void Mlp::write_extras(ArchiveWriter& file) const {
  const auto count = static_cast<int32_t>(inputs());
  file.add<int32_t>("inputs", {&count, 1});
  labels_.write(file, "labels");
}

void Mlp::check(const Rows& x) const {
  if (x.cols != inputs()) reject("X has ", x.cols, " columns, but the model takes ", inputs());
  x.validate();
}

Tensor Mlp::scores(Tape& tape, const Rows& x, View<const int32_t> rows, double dropout) const {
  if (x.sparse()) return network_.forward(tape, x.sparse_batch(tape, rows), dropout);
  return network_.forward(tape, x.dense_batch(tape, rows), dropout);
}

void Mlp::predict(const Rows& x, int threads, float* probabilities) const {
  parallel_for(threads, x.count, block_rows, [&](Range share, int) {
    workspaces().use<MlpWorkspace>(
        *this, [&](MlpWorkspace& workspace) { workspace.predict(x, share, probabilities); });
  });
}

MlpWorkspace::MlpWorkspace(const Mlp& mlp)
    : mlp_(mlp), backend_(make_backend(mlp.device(), 1)), tape_(*backend_) {}

void MlpWorkspace::predict(const Rows& x, Range which, float* probabilities) {
  for (int64_t first = which.begin; first < which.end; first += block_rows) {
    tape_.reset();
    const View<int32_t> rows = tape_.host_array<int32_t>(std::min(block_rows, which.end - first));
    std::iota(rows.begin(), rows.end(), first);
    const Matrix z = mlp_.scores(tape_, x, rows, 0).value();
    backend_->run(Softmax{z, z});
    backend_->download(z, probabilities + first * z.cols);
  }
}

std::unique_ptr<Training> train_mlp(Session session, std::string_view options,
                                    const LabeledRows& data, const LabeledRows* validation,
                                    const Mlp* earlier) {
  return std::make_unique<MlpTraining>(std::move(session), options, data, validation, earlier);
}

}  // namespace deepnlp::core
