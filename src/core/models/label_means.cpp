#include "models/label_means.h"

#include <cmath>
#include <numeric>

#include "models/rows/rows.h"

namespace deepnlp::core {
namespace {

constexpr double fewest_examples = 3;

template <class T>
std::vector<T> read_list(const Archive& file, const char* name) {
  const View<const T> values = file.array<T>(join("label_means.", name));
  return {values.begin(), values.end()};
}

}  // namespace

LabelMeans::LabelMeans(const Archive& file) {
  if (!file.has_tensor("label_means.counts")) return;
  counts_ = read_list<double>(file, "counts");
  variances_ = read_list<float>(file, "variances");
  lowest_ = read_list<float>(file, "lowest");
  steps_ = read_list<float>(file, "steps");
  codes_ = read_list<char>(file, "codes");
  const size_t width = variances_.size();
  if (lowest_.size() != width || steps_.size() != width || codes_.size() != width * labels()) {
    file.damaged("the means of its labels are of unequal sizes");
  }
}

void LabelMeans::write(ArchiveWriter& file) const {
  if (counts_.empty()) return;
  file.add<double>("label_means.counts", counts_);
  file.add<float>("label_means.variances", variances_);
  file.add<float>("label_means.lowest", lowest_);
  file.add<float>("label_means.steps", steps_);
  file.add<char>("label_means.codes", codes_, {labels(), cols()});
}

float LabelMeans::mean(int64_t label, int64_t col) const {
  return lowest_[col] + steps_[col] * static_cast<uint8_t>(codes_[label * cols() + col]);
}

void LabelMeans::add(const Rows& x, View<const int32_t> chosen, View<const int32_t> labels) {
  if (cols() != x.cols) *this = LabelMeans();
  const int64_t old_labels = this->labels();
  std::vector<double> counts = counts_;
  for (const int32_t label : labels) {
    counts.resize(std::max<size_t>(counts.size(), label + 1));
    ++counts[label];
  }
  for (double& count : counts) {
    if (count < fewest_examples) count = 0;
  }
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  if (total == 0) return;

  // For each label the sum of its rows, and for each column the sum of all its squares.
  std::vector<double> sums(counts.size() * x.cols), squares(x.cols);
  for (int64_t at = 0; at < old_labels * x.cols; ++at) {
    const double count = counts_[at / x.cols], old = mean(at / x.cols, at % x.cols);
    sums[at] = count * old;
    squares[at % x.cols] += count * (old * old + variances_[at % x.cols]);
  }
  std::vector<float> zeros(x.cols);
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (counts[labels[i]] == 0) continue;
    double* sum = &sums[labels[i] * x.cols];
    x.for_each_value(chosen[i], zeros, [&](int64_t col, double value) {
      sum[col] += value;
      squares[col] += value * value;
    });
  }

  std::vector<double>& means = sums;
  for (size_t at = 0; at < sums.size(); ++at) {
    const double count = counts[at / x.cols];
    means[at] = count > 0 ? sums[at] / count : 0;
    squares[at % x.cols] -= count * means[at] * means[at];
  }
  counts_ = std::move(counts);
  variances_.resize(x.cols);
  for (int64_t col = 0; col < x.cols; ++col) {
    variances_[col] = static_cast<float>(std::clamp(squares[col] / total, 0.0, 1e38));
  }
  round_means(means);
}

void LabelMeans::round_means(const std::vector<double>& means) {
  std::vector<double> lowest(cols(), INFINITY), highest(cols(), -INFINITY);
  for (size_t at = 0; at < means.size(); ++at) {
    if (counts_[at / cols()] == 0) continue;
    lowest[at % cols()] = std::min(lowest[at % cols()], means[at]);
    highest[at % cols()] = std::max(highest[at % cols()], means[at]);
  }
  lowest_.assign(lowest.begin(), lowest.end());
  steps_.resize(cols());
  for (int64_t col = 0; col < cols(); ++col) {
    steps_[col] = static_cast<float>((highest[col] - lowest[col]) / 255);
  }
  codes_.resize(means.size());
  for (size_t at = 0; at < means.size(); ++at) {
    const float step = steps_[at % cols()];
    const double steps = step > 0 ? (means[at] - lowest[at % cols()]) / step : 0;
    codes_[at] = static_cast<char>(std::lround(std::clamp(steps, 0.0, 255.0)));
  }
}

}  // namespace deepnlp::core
