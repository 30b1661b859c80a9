#include "models/language/neural_model.h"

namespace deepnlp::core {
namespace {

using Output = LanguageShape::Output;

NeuralLanguageModel::Structure read_structure(const Archive& file, const LanguageShape& shape,
                                              int32_t words) {
  NeuralLanguageModel::Structure structure;
  if (shape.output == Output::classes) structure.classes = ClassOutput::read(file, words);
  if (shape.output == Output::tree) structure.tree = TreeOutput::read(file, words);
  if (shape.output == Output::shortlist) {
    structure.shortlist = std::make_shared<Shortlist>(file, words, shape.shortlist);
  }
  return structure;
}

}  // namespace

NeuralLanguageModel::NeuralLanguageModel(const LanguageShape& shape, LanguageWords given_words,
                                         Structure structure)
    : LanguageModel(std::move(given_words)),
      embeddings(parameters_.add_table("embeddings", words().size(), shape.dim, 0.1)),
      shape_(shape),
      structure_(std::move(structure)),
      context_(make_context_network(parameters_, shape, embeddings)) {
  if (shape.is_tied && context_->width() != shape.dim) {
    projection_ =
        &parameters_.add_weights("projection", context_->width(), shape.dim, Function::identity);
  }
  output_ = make_output();
}

NeuralLanguageModel::NeuralLanguageModel(const Archive& file)
    : NeuralLanguageModel(file, from_settings<LanguageShape>(file)) {}

NeuralLanguageModel::NeuralLanguageModel(const Archive& file, const LanguageShape& shape)
    : NeuralLanguageModel(file, shape, LanguageWords(file, shape.tokenizer)) {}

NeuralLanguageModel::NeuralLanguageModel(const Archive& file, const LanguageShape& shape,
                                         const LanguageWords& words)
    : NeuralLanguageModel(shape, words, read_structure(file, shape, words.size())) {
  // These read single rows in scoring a word, and must agree with their whole distribution.
  const bool reads_rows = shape.output == Output::classes || shape.output == Output::tree;
  read(file, reads_rows ? Int8Products::layers : Int8Products::layers_and_tables);
}

std::unique_ptr<OutputLayer> NeuralLanguageModel::make_output() {
  const int64_t width = shape_.is_tied ? shape_.dim : context_->width();
  if (shape_.output == Output::tree) {
    return std::make_unique<TreeOutput>(parameters_, width, structure_.tree);
  }
  const int32_t count = structure_.shortlist ? structure_.shortlist->size() : words().size();
  const OutputVectors vectors(parameters_, "output", count, width,
                              shape_.is_tied ? &embeddings : nullptr);
  if (shape_.output != Output::classes) return std::make_unique<SoftmaxOutput>(vectors);
  return std::make_unique<ClassOutput>(parameters_, vectors, structure_.classes);
}

void NeuralLanguageModel::write_extras(ArchiveWriter& file) const {
  words().write(file);
  output_->write(file);
  if (structure_.shortlist) structure_.shortlist->write(file);
}

Tensor NeuralLanguageModel::encode(Tape& tape, const Sequences& text,
                                   const Regularizers& noise) const {
  const Tensor h = context_->encode(tape, text, noise);
  return projection_ ? matmul(h, *projection_) : h;
}

size_t NeuralLanguageModel::state_bytes() const {
  const size_t own = neural_state_bytes(*this);
  return structure_.shortlist ? own + structure_.shortlist->tables().state_bytes() : own;
}

std::unique_ptr<LanguageScorer> NeuralLanguageModel::make_scorer() const {
  return make_neural_scorer(*this);
}

}  // namespace deepnlp::core
