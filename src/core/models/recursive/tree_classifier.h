#pragma once

#include "models/recursive/cells.h"
#include "models/recursive/phrase_model.h"

namespace deepnlp::core {

class Parser;

extern const Kind trees_kind;

/// Composes vectors up a given tree with a cell, and classifies every node.
class TreeClassifier final : public PhraseModel {
 public:
  /// With a parser it reads texts too.
  TreeClassifier(const CellShape& shape, Lexicon lexicon, Vocabulary labels,
                 std::shared_ptr<const Parser> parser);
  explicit TreeClassifier(const Archive& file);

  const Kind& kind() const override { return trees_kind; }
  const std::shared_ptr<const Parser>& parser() const { return parser_; }

  void supply_trees(Forest& forest, Range texts, int threads) const override;
  Phrases compose(Encoding& encoding, View<BinaryTree> trees) const override;

 private:
  void write_extras(ArchiveWriter& file) const override;

  std::unique_ptr<Cell> cell_;
  std::shared_ptr<const Parser> parser_;
};

}  // namespace deepnlp::core
