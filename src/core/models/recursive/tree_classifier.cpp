#include "models/recursive/tree_classifier.h"

#include "models/parsing/parser.h"
#include "models/submodel.h"

namespace deepnlp::core {

TreeClassifier::TreeClassifier(const CellShape& shape, Lexicon lexicon, Vocabulary labels,
                               std::shared_ptr<const Parser> parser)
    : PhraseModel(std::move(lexicon), std::move(labels), shape.dim, tokenizer_of(parser.get())),
      cell_(make_cell(shape, parameters_, words().lexicon().rows(0))),
      parser_(std::move(parser)) {
  if (this->labels().size() == 0) reject("no node has a label; label some, or give y");
  add_output();
  // A step on the projection moves every word at once. Gates withstand that; the other cells do
  // better with small steps, and without them the tensor saturates.
  if (shape.kind != CellKind::lstm) words().vector_weight = 0.1;
  if (shape.kind == CellKind::tensor) words().vector_weight = 0.03;
}

TreeClassifier::TreeClassifier(const Archive& file)
    : TreeClassifier(from_settings<CellShape>(file), read_lexicon(file), {file, "labels"},
                     read_submodel<Parser>(file, "parser", parser_kind)) {
  read(file, Int8Products::layers);
}

void TreeClassifier::write_extras(ArchiveWriter& file) const {
  PhraseModel::write_extras(file);
  write_submodel(file, "parser", parser_.get());
}

void TreeClassifier::supply_trees(Forest& forest, Range texts, int threads) const {
  if (parser_) return parse_missing(*parser_, forest, texts, threads);
  for (auto index = static_cast<int32_t>(texts.begin); index < texts.end; ++index) {
    if (forest.binary_tree(index).merges) continue;
    reject("example ", index, " is not a tree; read trees from brackets, train with a parser, or ",
           "use a recursive autoencoder, which builds its own from text");
  }
}

Phrases TreeClassifier::compose(Encoding& encoding, View<BinaryTree> trees) const {
  const Levels levels(encoding.tape(), trees);
  const Tensor words = encoding[SequenceEncoder::word_floor];
  const Tensor states = cell_->compose_all(levels, cell_->leaves(words, encoding.feature_ids()));
  return {levels, states.cols() == dim() ? states : slice_cols(states, 0, dim())};
}

}  // namespace deepnlp::core
