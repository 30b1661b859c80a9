#pragma once

#include "models/annotation/joint_annotator.h"

namespace deepnlp::core {

/// An annotator's training data as one text, with a number or `no_label` for each word and layer.
class AnnotatedCorpora {
 public:
  /// It enters the labels in `known`.
  AnnotatedCorpora(const AnnotatorData& data, JointAnnotator::LabelSets& known);

  /// Of the corpus that a segmenter should learn from. It is null if none shows how its text was
  /// written.
  static const WrittenText* written_text(const AnnotatorData& data);

  /// For a model that continues; see `keep_old_spans`.
  void add_old_spans(const AnnotatorData& data, const JointAnnotator& earlier, int threads);

  Sentences text;
  std::vector<Range> pieces;

  std::vector<int32_t> upos, xpos, bundles;
  std::vector<int32_t> lemma_types;
  RewriteExamples lemmas;
  std::vector<int32_t> heads, relations;  ///< As `DependencyHead` counts them, within a piece.
  std::vector<int32_t> span_states[span_layer_count];

 private:
  void add_treebank(const Conllu& treebank, JointAnnotator::LabelSets& known);
  void add_arcs(const Conllu& treebank, Range sentence, Range piece, RelationSet& known);
  void add_spans(SpanLayer layer, const TaggedSentences& data, TagSet& known);
  void add_text(const Sentences& sentences);

  int32_t first_span_words_[span_layer_count] = {};
};

}  // namespace deepnlp::core
