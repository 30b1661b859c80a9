// Finds the tokens and sentences of raw text, and the words of multi-word tokens, as a corpus has
// them. For each atom t (see atoms.h),
//
//   h_t = relu([BiLSTM(e)_t; e_{t-1}; e_t; e_{t+1}] W + b)
//
// and one softmax says what ends there. At a token's end, another chooses the edit script that
// gives its words. A segmenter is a part of a tagger or an annotator, and has no file of its own.
#pragma once

#include "models/encoder/encoding.h"
#include "models/rewriting/rewrite_head.h"
#include "models/segmentation/atom_features.h"
#include "models/segmentation/splitter.h"
#include "models/task.h"
#include "text/written_text.h"

namespace deepnlp::core {

extern const Kind segmenter_kind;

class Segmenter final : public Model {
 public:
  struct Shape {
    explicit Shape(Options& options);

    int64_t dim, hidden;
    RecurrentShape recurrent;
    bool by_character;
  };

  /// What training collects from the data before there are any weights.
  struct Inventory {
    Lexicon lexicon;
    Rewrites multiwords;
    std::vector<AtomFeatures::TokenHash> tokens = {};  ///< Sorted.
    bool tokens_hold_spaces = false;
  };

  Segmenter(const Shape& shape, Inventory inventory);
  explicit Segmenter(const Archive& file);

  const Kind& kind() const override { return segmenter_kind; }
  const Shape& shape() const { return shape_; }
  const SequenceEncoder& encoder() const { return encoder_; }
  Lexicon& lexicon() { return encoder_.words().lexicon(); }
  Inventory inventory() const;

  const Rewrites& multiwords() const { return multiwords_; }
  const RewriteHead& multiword_head() const { return multiword_head_; }
  bool tokens_hold_spaces() const { return tokens_hold_spaces_; }
  bool knows(AtomFeatures::TokenHash token) const;

  Tensor hidden(Encoding& encoding) const { return encoding[hidden_]; }

  /// A column for each `Boundary`.
  Tensor boundary_scores(Encoding& encoding) const { return boundaries_(hidden(encoding)); }

  /// Adds some texts to `out`, on the caller's thread.
  void split(View<const std::string_view> texts, Documents& out) const;

 private:
  Floor add_floors();
  void write_extras(ArchiveWriter& file) const override;

  Shape shape_;
  Rewrites multiwords_;
  std::vector<AtomFeatures::TokenHash> tokens_;
  std::vector<bool> token_filter_;  ///< Rules out most hashes before the search.
  bool tokens_hold_spaces_;
  SequenceEncoder encoder_;
  Floor hidden_;
  Layer boundaries_;
  RewriteHead multiword_head_;
};

/// Refuses to learn a tokeniser from no text.
inline void require_written_text(const WrittenText* text) {
  if (text) return;
  reject("a tokenizer cannot be learned: the corpus does not show how its text was written");
}

/// How much work goes into a segmenter. A tagger trains in seconds, and so must its segmenter.
enum class SegmenterEffort { quick, thorough };

/// The result is quantised. `earlier` is the segmenter to continue from, if any.
std::shared_ptr<const Segmenter> train_segmenter(const WrittenText& text, SegmenterEffort effort,
                                                 int64_t seed, const Session& session,
                                                 const Segmenter* earlier);

}  // namespace deepnlp::core
