#include "models/classification/labeled_texts.h"

#include "base/memory.h"

namespace deepnlp::core {
namespace {

/// The labels follow it, and then the text.
struct TextHeader {
  uint32_t text_bytes, label_count;
  float weight;
  uint32_t number;  ///< Never read, but part of the fingerprint that checkpoints hold.
};

bool is_weight(double value) {
  return value >= 0 && value <= 1e15;
}

}  // namespace

void LabeledTexts::add(std::string_view text, View<const WeightedLabel> labels, double weight) {
  if (size_ == UINT32_MAX) reject("there are over ", size_, " examples");
  if (text.size() > 1 << 30) reject("example ", size_, " has over 1 GB of text; split it");
  if (!is_weight(weight)) reject("example ", size_, " has the weight ", weight);
  double total = 0;
  size_t label_count = labels_.size();
  for (const WeightedLabel& item : labels) {
    if (!is_weight(item.weight)) reject("the label ", item.label, " has the weight ", item.weight);
    total += item.weight;
    label_count += labels_.find(item.label) == Vocabulary::absent;
  }
  if (label_count > most_labels) reject("there are over ", most_labels, " different labels");

  shares_.clear();
  for (const WeightedLabel& item : labels) {
    const LabelShare share = {labels_.add(item.label), static_cast<float>(item.weight)};
    if (share.share > 0) shares_.push_back(share);
  }
  // Sorted, because the order of a set must not change the model.
  std::sort(shares_.begin(), shares_.end(), [](auto a, auto b) { return a.label < b.label; });
  const TextHeader header = {static_cast<uint32_t>(text.size()),
                             static_cast<uint32_t>(shares_.size()), static_cast<float>(weight),
                             static_cast<uint32_t>(size_)};
  const auto pieces = {as_bytes(View<const TextHeader>(&header, 1)), as_bytes(shares_), text};
  tallies_.resize(labels_.size());
  spool_.add(pieces);

  for (const std::string_view piece : pieces) {
    fingerprint_ = checksum(piece, fingerprint_);
  }
  for (const auto [label, share] : shares_) {
    tallies_[label].shares += share / total;
    ++tallies_[label].examples;
    largest_share_ = std::max(largest_share_, share);
  }
  ++size_;
  weighted_ += header.weight > 0;
  total_weight_ += header.weight;
  missing_ += labels.empty() && weight == 0;
  unlabeled_ += labels.empty();
  with_several_labels_ += shares_.size() > 1;
  voteless_ += !labels.empty() && shares_.empty();
}

void LabeledTexts::read(int32_t part, std::optional<RandomKey> key, const Vocabulary& known,
                        Part& out) const {
  std::vector<int32_t> numbers(labels_.size());
  known.find_all(labels_.keys(), 0, numbers);
  spool_.read(part, key, out.bytes);
  out.examples.clear();
  for (size_t at = 0; at < out.bytes.size();) {
    const auto header = load_unaligned<TextHeader>(&out.bytes[at]);
    char* body = out.bytes.data() + at + sizeof header;
    const View<LabelShare> labels = {reinterpret_cast<LabelShare*>(body), header.label_count};
    for (LabelShare& item : labels) {
      item.label = numbers[item.label];
    }
    const std::string_view text = {body + labels.bytes(), header.text_bytes};
    const double weight = header.weight > 0 ? header.weight * (weighted_ / total_weight_) : 0;
    out.examples.push_back({text, labels, static_cast<float>(weight)});
    at += round_up(sizeof header + labels.bytes() + text.size(), 4);
  }
}

}  // namespace deepnlp::core
