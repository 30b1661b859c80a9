#include <cmath>
#include <numeric>

#include "models/language/outputs.h"

namespace deepnlp::core {
namespace {

/// log(count / the mean count), so that they are centred near 0.
void append_log_shares(View<const double> counts, std::vector<float>& out) {
  const double mean =
      std::accumulate(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size());
  for (const double count : counts) {
    out.push_back(static_cast<float>(std::log(count / mean)));
  }
}

}  // namespace

OutputVectors::OutputVectors(Parameters& parameters, const std::string& name, int64_t count,
                             int64_t width, const Parameter* tied)
    : vectors(tied ? *tied : parameters.add_table(name + ".vectors", count, width, 0.05)),
      bias(parameters.add_bias(name + ".bias", count, 1)) {}

Tensor OutputVectors::own_vectors(Tape& tape) const {
  const Tensor all = tape.parameter(vectors);
  if (all.rows() == bias.rows) return all;
  if (!tape.recording()) return tape.constant(tape.read(all).slice_rows(0, bias.rows));
  const View<int32_t> first = tape.host_array<int32_t>(bias.rows);
  std::iota(first.begin(), first.end(), 0);
  return gather(all, first);
}

/// h W^T + b. Without int8 it is computed as W h^T, which reads the table once in its own order.
Tensor OutputVectors::score_all(Tensor h) const {
  Tape& tape = h.tape();
  const Tensor all = tape.parameter(vectors);
  const Tensor scores =
      tape.int8_weights(all, true)
          ? slice_cols(transposed_affine(h, all, {}), 0, bias.rows)
          : reshape(matmul(own_vectors(tape), h, Transposed::right), 1, bias.rows);
  return scores + reshape(tape.parameter(bias), 1, bias.rows);
}

View<const int32_t> SoftmaxOutput::rows_covered(Tape& tape, View<const int32_t> words) const {
  const View<int32_t> rows = tape.host_array<int32_t>(words.size());
  size_t count = 0;
  for (size_t row = 0; row < words.size(); ++row) {
    if (words[row] < words_.bias.rows) rows[count++] = static_cast<int32_t>(row);
  }
  return rows.slice(0, count);
}

Tensor SoftmaxOutput::loss_of_rows(Tensor h, View<const int32_t> words, View<const int32_t> rows,
                                   const Matrix& each) const {
  Tape& tape = h.tape();
  const View<int32_t> labels = tape.host_array<int32_t>(rows.size());
  std::transform(rows.begin(), rows.end(), labels.begin(), [&](int32_t row) { return words[row]; });
  const Tensor x = rows.size() == words.size() ? h : take_rows(h, rows);
  const Tensor table = tape.recording() ? words_.own_vectors(tape) : tape.parameter(words_.vectors);
  return softmax_layer_loss(x, table, tape.parameter(words_.bias), labels, each);
}

Tensor SoftmaxOutput::loss(Tensor h, View<const int32_t> words) const {
  const View<const int32_t> rows = rows_covered(h.tape(), words);
  if (rows.empty()) return 0 * h;
  return loss_of_rows(h, words, rows, {});
}

void SoftmaxOutput::score(Tensor h, View<const int32_t> words, float* out) const {
  Tape& tape = h.tape();
  std::fill_n(out, words.size(), 0.0f);
  const View<const int32_t> rows = rows_covered(tape, words);
  if (rows.empty()) return;
  const Matrix each = tape.matrix(static_cast<int64_t>(rows.size()), 1);
  loss_of_rows(h, words, rows, each);
  const View<float> losses = tape.host_array<float>(rows.size());
  tape.backend().download(each, losses.data());
  for (size_t at = 0; at < rows.size(); ++at) {
    out[rows[at]] = -losses[at];
  }
}

void SoftmaxOutput::distribution(Tensor h, float* probabilities) const {
  h.tape().backend().download(softmax(words_.score_all(h)).value(), probabilities);
}

void SoftmaxOutput::start_from_counts(View<const double> counts) {
  append_log_shares(counts.slice(0, words_.bias.rows), words_.bias.initial_values);
}

ClassOutput::Bounds ClassOutput::extend(Bounds bounds, View<const double> counts, int64_t classes) {
  if (bounds.empty()) bounds.push_back(0);
  const int32_t first = bounds.back(), words = static_cast<int32_t>(counts.size());
  double total = 0;
  for (int32_t word = first; word < words; ++word) {
    total += std::sqrt(counts[word]);
  }
  const double share = total / static_cast<double>(classes);
  double sum = 0, shares_filled = 0;
  for (int32_t word = first; word < words; ++word) {
    sum += std::sqrt(counts[word]);
    if (sum < (shares_filled + 1) * share && word + 1 < words) continue;
    bounds.push_back(word + 1);
    shares_filled += 1;
  }
  return bounds;
}

ClassOutput::Bounds ClassOutput::read(const Archive& file, int32_t words) {
  const View<const int32_t> bounds = file.array<int32_t>("classes.bounds");
  const bool rises =
      std::adjacent_find(bounds.begin(), bounds.end(), std::greater_equal<>()) == bounds.end();
  if (bounds.size() < 2 || bounds[0] != 0 || bounds.end()[-1] != words || !rises) {
    file.damaged("its classes do not fit its words");
  }
  return {bounds.begin(), bounds.end()};
}

ClassOutput::ClassOutput(Parameters& parameters, const OutputVectors& words, Bounds bounds)
    : bounds_(std::move(bounds)),
      words_(words),
      classes_(parameters, "classes", static_cast<int64_t>(bounds_.size()) - 1,
               words.vectors.cols) {}

void ClassOutput::write(ArchiveWriter& file) const {
  file.add<int32_t>("classes.bounds", bounds_);
}

/// -log softmax(h U^T + d)[class] - log softmax(h W^T + b, over that class's words)[word]
Tensor ClassOutput::both_losses(Tensor h, View<const int32_t> words, const Matrix& of_classes,
                                const Matrix& of_words) const {
  Tape& tape = h.tape();
  const View<int32_t> classes = tape.host_array<int32_t>(words.size());
  std::transform(words.begin(), words.end(), classes.begin(), [this](int32_t word) {
    return std::upper_bound(bounds_.begin(), bounds_.end(), word) - bounds_.begin() - 1;
  });
  const Tensor U = tape.parameter(classes_.vectors), d = tape.parameter(classes_.bias);
  const Tensor W = tape.parameter(words_.vectors), b = tape.parameter(words_.bias);
  const Tensor class_loss = softmax_layer_loss(h, U, d, classes, of_classes);
  return class_loss + class_softmax_loss(h, W, b, words, bounds_, of_words);
}

Tensor ClassOutput::loss(Tensor h, View<const int32_t> words) const {
  return both_losses(h, words, {}, {});
}

void ClassOutput::score(Tensor h, View<const int32_t> words, float* out) const {
  Tape& tape = h.tape();
  const Matrix of_classes = tape.matrix(h.rows(), 1), of_words = tape.matrix(h.rows(), 1);
  both_losses(h, words, of_classes, of_words);
  tape.backend().run(Combine{of_words, of_classes, -1, of_words, -1});
  tape.backend().download(of_words, out);
}

void ClassOutput::distribution(Tensor h, float* probabilities) const {
  Tape& tape = h.tape();
  const Matrix of_classes = softmax(classes_.score_all(h)).value();
  const Matrix scores = words_.score_all(h).value();
  for (int64_t index = 0; index < of_classes.cols; ++index) {
    const Matrix own = scores.slice_cols(bounds_[index], bounds_[index + 1] - bounds_[index]);
    tape.backend().run(Softmax{own, own});
    tape.backend().run(Multiply{own, of_classes.slice_cols(index, 1), own});
  }
  tape.backend().download(scores, probabilities);
}

void ClassOutput::start_from_counts(View<const double> counts) {
  std::vector<double> totals;
  for (size_t index = 0; index + 1 < bounds_.size(); ++index) {
    const View<const double> own =
        counts.slice(bounds_[index], bounds_[index + 1] - bounds_[index]);
    append_log_shares(own, words_.bias.initial_values);
    totals.push_back(std::accumulate(own.begin(), own.end(), 0.0));
  }
  append_log_shares(totals, classes_.bias.initial_values);
}

}  // namespace deepnlp::core
