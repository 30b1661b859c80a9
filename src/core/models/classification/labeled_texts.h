#pragma once

#include "deepnlp/target.h"
#include "store/spool.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

struct LabelShare {
  int32_t label;
  float share;
};

struct LabeledText {
  std::string_view text;
  View<LabelShare> labels;
  float weight;
  uint32_t identity = 0;  ///< Once it is encoded: a hash of its n-grams, which its copies share.
};

/// Examples for a text classifier, of any total size.
class LabeledTexts {
 public:
  static constexpr int32_t most_labels = 1 << 20;

  /// The text may be marked tokens; see `token_mark`. An example that is refused changes nothing.
  void add(std::string_view text, View<const WeightedLabel> labels, double weight);

  int64_t size() const { return size_; }
  int64_t unlabeled() const { return unlabeled_; }
  int64_t with_several_labels() const { return with_several_labels_; }
  const Vocabulary& labels() const { return labels_; }
  uint64_t fingerprint() const { return fingerprint_; }

  /// For each label, the sum of its shares, each example's adding up to 1; and its examples.
  struct Tally {
    double shares = 0;
    int64_t examples = 0;
  };
  const std::vector<Tally>& tallies() const { return tallies_; }

  float largest_share() const { return largest_share_; }
  bool has_weight() const { return weighted_ > 0; }

  /// How many have labels whose shares are all 0.
  int64_t voteless() const { return voteless_; }

  /// Whether the examples have sets of labels, unless the options say otherwise.
  bool holds_sets = false;

  /// How many of the unlabeled have the weight 0, and so do not say that no label applies.
  int64_t missing() const { return missing_; }

  /// Some of the examples, in memory.
  struct Part {
    std::vector<char> bytes;
    std::vector<LabeledText> examples;
  };
  int32_t part_count() const { return spool_.part_count(); }

  /// See `Spool::read`. The labels are numbered as in `known`, or are absent. The weights other
  /// than 0 are scaled to a mean of 1.
  void read(int32_t part, std::optional<RandomKey> key, const Vocabulary& known, Part& out) const;

 private:
  Spool spool_;
  Vocabulary labels_;
  std::vector<Tally> tallies_;
  std::vector<LabelShare> shares_;
  int64_t size_ = 0, unlabeled_ = 0, missing_ = 0, with_several_labels_ = 0, voteless_ = 0;
  float largest_share_ = 0;
  int64_t weighted_ = 0;
  double total_weight_ = 0;
  uint64_t fingerprint_ = 0;
};

}  // namespace deepnlp::core
