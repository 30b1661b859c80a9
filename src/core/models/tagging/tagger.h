// The window network of Collobert et al. (2011), "Natural Language Processing (Almost) from
// Scratch":
//
//   e_t = the vectors of token t's features, summed or side by side
//   f_t = Network([e_{t-r}; ...; e_{t+r}])
//   s(y) = sum_t A[y_{t-1}, y_t] + f_t[y_t]
//
// The word-level likelihood is a softmax over each f_t. The sentence-level one is a softmax over s.
#pragma once

#include "models/model.h"
#include "models/network.h"
#include "models/tagging/tag_set.h"
#include "models/words/lexicon.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

struct TaggerShape {
  /// The number of extra columns comes from the data.
  TaggerShape(Options& options, int64_t extra_columns);

  int64_t dim;
  int64_t feature_dim;  ///< 0 adds the other features' vectors to the word's.
  int64_t window;
  FeatureTemplate features;
  NetworkShape network;
  bool sentence_level;
  Tokenizer tokenizer;

  bool separate_words() const { return feature_dim > 0 && features.slots() > 1; }
  int64_t token_width() const { return dim + feature_dim * (features.slots() - 1); }
};

class Tagger final : public Model {
 public:
  static constexpr const char* kind_name = "tagger";

  Tagger(TaggerShape shape, Lexicon lexicon, TagSet tags, double embedding_radius);
  explicit Tagger(const Archive& file);

  const char* kind() const override { return kind_name; }
  const TaggerShape& shape() const { return shape_; }
  const Lexicon& lexicon() const { return lexicon_; }
  const TagSet& tag_set() const { return tag_set_; }
  const Network& network() const { return network_; }

  /// e_t, for tokens given as `lexicon().slots()` ids each, and their pre-trained vectors if any.
  Tensor embed(Tape& tape, View<const int32_t> ids, Tensor vectors) const;

  /// What `transitions` needs: the moves that the tag scheme rules out.
  Storage upload_mask(Backend& backend) const;

  /// A, with those moves forbidden.
  Tensor transitions(Tape& tape, const Matrix& mask) const;

  /// Whether the best tags can be found one by one.
  bool independent_tags() const { return !shape_.sentence_level && !tag_set_.marks_spans(); }

 private:
  Tagger(const Archive& file, const TaggerShape& shape);
  void write_extras(ArchiveWriter& file) const override;

  TaggerShape shape_;
  Lexicon lexicon_;
  TagSet tag_set_;
  const Parameter& embeddings_;
  Network network_;
  const Parameter* feature_embeddings_ = nullptr;
  const Parameter* projection_ = nullptr;  ///< From pre-trained vectors to `dim`.
  const Parameter* transitions_ = nullptr;
};

/// Writes `row_at(position, place in the window)` for each place around token `t`, with position -1
/// beyond the edges of its sentence.
template <class RowAt>
void fill_window(int64_t t, Range sentence, int64_t window, int32_t* out, RowAt row_at) {
  for (int64_t place = 0; place < window; ++place) {
    const int64_t position = t + place - window / 2;
    const bool inside = position >= sentence.begin && position < sentence.end;
    out[place] = static_cast<int32_t>(row_at(inside ? position : -1, place));
  }
}

}  // namespace deepnlp::core
