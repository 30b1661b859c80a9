#include "models/recursive/tree_classifier.h"

#include "models/parsing/parser.h"

namespace deepnlp::core {
namespace {

std::shared_ptr<const Parser> read_parser(const Archive& file) {
  if (!file.has_tensor("parser")) return nullptr;
  const View<const char> bytes = file.array<char>("parser");
  return std::make_shared<Parser>(Archive(copy_bytes({bytes.data(), bytes.size()}),
                                          "the parser in " + file.origin(), file.device()));
}

}  // namespace

Tokenizer TreeClassifier::tokenizer_of(const Parser* parser) {
  return parser ? parser->tokenizer() : Tokenizer::unicode;
}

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
                     read_parser(file)) {
  read(file);
}

void TreeClassifier::write_extras(ArchiveWriter& file) const {
  PhraseModel::write_extras(file);
  if (!parser_) return;
  const std::string bytes = parser_->serialize();
  file.add<char>("parser", {bytes.data(), bytes.size()});
}

void TreeClassifier::supply_trees(Forest& forest, Range texts, int threads) const {
  Forest unparsed;
  std::vector<int32_t> places;
  for (auto index = static_cast<int32_t>(texts.begin); index < texts.end; ++index) {
    if (forest.skeleton(index).merges) continue;
    if (!parser_) {
      reject("example ", index,
             " is not a tree; read trees from brackets, train with a parser, or ",
             "use a recursive autoencoder, which builds its own from text");
    }
    unparsed.add(forest.words(), index);
    places.push_back(index);
  }
  if (places.empty()) return;
  const std::vector<Tree> trees = parse(*parser_, unparsed, threads);
  for (size_t at = 0; at < places.size(); ++at) {
    forest.set_tree(places[at], trees[at]);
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
