#pragma once

#include "models/recursive/cells.h"
#include "models/recursive/phrase_model.h"

namespace deepnlp::core {

/// Composes vectors up a given tree with a cell, and classifies every node.
class TreeClassifier final : public PhraseModel {
 public:
  static constexpr const char* kind_name = "trees";

  TreeClassifier(const CellShape& shape, Lexicon lexicon, Vocabulary labels);
  explicit TreeClassifier(const Archive& file);

  const char* kind() const override { return kind_name; }
  void check(const Forest& forest) const override;
  Phrases encode(Tape& tape, View<Skeleton> trees, const WordInputs& words,
                 double dropout) const override;

 private:
  std::unique_ptr<Cell> cell_;
};

}  // namespace deepnlp::core
