#include "models/recursive/tree_classifier.h"

namespace deepnlp::core {

TreeClassifier::TreeClassifier(const CellShape& shape, Lexicon lexicon, Vocabulary labels)
    : PhraseModel(std::move(lexicon), std::move(labels), shape.dim, Tokenizer::unicode),
      cell_(make_cell(shape, parameters_, words().lexicon().rows(0))) {
  if (this->labels().size() == 0) reject("no node has a label; label some, or give y");
  add_output();
  // A step on the projection moves every word at once. Gates withstand that; the other cells do
  // better with small steps, and without them the tensor saturates.
  if (shape.kind != CellKind::lstm) words().vector_weight = 0.1;
  if (shape.kind == CellKind::tensor) words().vector_weight = 0.03;
}

TreeClassifier::TreeClassifier(const Archive& file)
    : TreeClassifier(from_settings<CellShape>(file), read_lexicon(file), {file, "labels"}) {
  read(file);
}

void TreeClassifier::check(const Forest& forest) const {
  for (int32_t index = 0; index < forest.size(); ++index) {
    if (forest.skeleton(index).merges) continue;
    reject("example ", index, " is not a tree; read trees from brackets, or use a recursive ",
           "autoencoder, which builds its own from text");
  }
}

Phrases TreeClassifier::encode(Tape& tape, View<Skeleton> trees, const WordInputs& inputs,
                               double rate) const {
  const Levels levels(tape, trees);
  const Tensor vectors = dropout(tape, words().embed(tape, inputs), rate);
  const Tensor states = cell_->compose_all(tape, levels, cell_->leaves(tape, vectors, inputs.ids));
  return {levels, states.cols() == dim() ? states : slice_cols(tape, states, 0, dim())};
}

}  // namespace deepnlp::core
