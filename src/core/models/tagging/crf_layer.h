// From each token's scores f_t to tags:
//
//   s(y) = sum_t A[y_{t-1}, y_t] + f_t[y_t]
//
// The word-level likelihood is a softmax over each f_t. The sentence-level one is a softmax over s.
#pragma once

#include "graph/operations.h"
#include "models/tagging/tag_set.h"

namespace deepnlp::core {

/// The tags found for some sentences, token by token.
struct Tagging {
  enum class Detail { none, tags, confidences };

  /// Makes room, keeping any memory.
  void resize(int64_t tokens, Detail detail);

  /// The position in `tag_set.names()` of the tag of token `t`, whose sentence starts at `first`.
  int32_t name_at(const TagSet& tag_set, int64_t t, int64_t first) const {
    return tag_set.name_of(states[t], t > first ? states[t - 1] : TagSet::boundary);
  }

  Sentences names(const TagSet& tag_set, const Sentences& sentences) const;

  /// Appends the spans among one sentence's tokens, if tags were found and they mark any.
  void find_spans(const TagSet& tag_set, Range tokens, std::vector<Span>& spans) const;

  /// The probability that all the given tokens have the states found for them.
  float confidence(int64_t begin, int64_t end) const;

  std::vector<int32_t> states;
  std::vector<float> probabilities;  ///< Two for each token, as `CrfConfidence` writes them.
};

/// Sequences are given by `offsets` among the rows of `scores`, and none is empty.
class CrfLayer {
 public:
  /// Only the sentence-level likelihood learns A.
  CrfLayer(Parameters& parameters, const std::string& prefix, TagSet tags, bool sentence_level);

  const TagSet& tags() const { return tags_; }

  /// What `loss` needs: the transitions that the tag scheme rules out.
  Storage upload_mask(Backend& backend) const;

  Tensor loss(Tensor scores, const Matrix& mask, View<const int32_t> offsets,
              View<const int32_t> states) const;

  /// What `decode` needs: A with those forbidden, or nothing if tags are found one by one.
  Storage upload_transitions(Tape& tape) const;

  /// Writes the best states into `out` from token `first` on. It may overwrite the scores.
  static void decode(Tensor scores, const Matrix& transitions, View<const int32_t> offsets,
                     Tagging& out, int64_t first, double temperature = 1);

 private:
  Tensor masked_transitions(Tape& tape, const Matrix& mask) const;

  TagSet tags_;
  const Parameter* transitions_ = nullptr;
};

}  // namespace deepnlp::core
