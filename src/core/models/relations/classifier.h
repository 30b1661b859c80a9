// A word's x is the sum of its own vector, those of its tags and classes, and those of its
// distances to the two mentions. The label is a softmax over an encoding of the passage, and the
// mean x of each mention and of the words before, between and after them. The encoding is
//
//   convolution:  the maximum over words of tanh([the x before; x; the x after] W + b)
//                 Zeng, Liu, Lai, Zhou and Zhao (2014)
//   path:         the top of the parse tree's path from one mention to the other, composed by a
//                 cell, and the maximum over the nodes below
//                 Socher, Huval, Manning and Ng (2012)
#pragma once

#include "models/labels.h"
#include "models/recursive/cells.h"
#include "models/relations/passages.h"
#include "models/training.h"

namespace deepnlp::core {

struct RelationShape {
  RelationShape(Options& options, const PassageReader& reader);

  static FeatureTemplate features(const PassageReader& reader) {
    return {WordShape::none, 0, 0, reader.columns()};
  }

  int64_t dim;
  Tokenizer tokenizer;
  std::optional<CellShape> cell;  ///< For the path.
  int64_t hidden;
};

extern const Kind relations_kind;

class RelationClassifier final : public Model {
 public:
  RelationClassifier(const RelationShape& shape, PassageReader reader, Lexicon lexicon,
                     Vocabulary labels);
  explicit RelationClassifier(const Archive& file)
      : RelationClassifier(file, PassageReader::from(file)) {}

  const Kind& kind() const override { return relations_kind; }
  std::vector<std::string_view> label_names() const override { return labels().keys().views(); }
  bool continues_with(std::string_view resource, size_t count) const override;

  /// Of `LabeledMentions`: the mean F1 of the relations; see `score_relations`.
  double score(const Session& session, AnyData data) const override;
  const Vocabulary& labels() const { return labels_; }
  const SequenceEncoder& encoder() const { return encoder_; }
  const Lexicon& lexicon() const { return encoder_.lexicon(); }
  Lexicon& lexicon() { return encoder_.words().lexicon(); }
  const PassageReader& reader() const { return reader_; }

  /// The encoding is of the chosen passages, in turn.
  Tensor scores(Encoding& encoding, const Passages& passages, View<const int32_t> chosen,
                double dropout) const;

  /// A row for each. The work is shared among threads.
  std::vector<float> probabilities(const Passages& passages, int threads) const;
  std::vector<float> probabilities(View<const Mentions> examples, int threads) const;

 private:
  /// Among the rows of a batch.
  using Places = View<const Passages::Places>;

  RelationClassifier(const Archive& file, const PassageReader& reader);
  void write_extras(ArchiveWriter& file) const override;

  Floor add_floors(const RelationShape& shape);
  Tensor compose_paths(Encoding& encoding, Places places, View<const BinaryTree> trees) const;

  Tokenizer tokenizer_;
  PassageReader reader_;
  Vocabulary labels_;
  SequenceEncoder encoder_;
  Floor hidden_;  ///< The convolution, or the leaves of the trees.
  std::unique_ptr<Cell> cell_;
  Layer output_;
};

struct LabeledMentions {
  std::vector<Mentions> examples;  ///< They must have been checked.
  Labels labels;
};

}  // namespace deepnlp::core
