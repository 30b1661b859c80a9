#include "models/recursive/autoencoder.h"

#include "models/recursive/text_limit.h"

namespace deepnlp::core {

RaeShape::RaeShape(Options& options, int64_t default_dim)
    : dim(options.integer("dim", default_dim)),
      weighted(options.flag("weighted")),
      unfolding(options.flag("unfolding")),
      tokenizer(read_tokenizer(options)) {}

RecursiveAutoencoder::RecursiveAutoencoder(const RaeShape& shape, Lexicon lexicon,
                                           Vocabulary labels)
    : PhraseModel(std::move(lexicon), std::move(labels), shape.dim, shape.tokenizer),
      network_(parameters_, shape.dim, shape.weighted, shape.unfolding) {
  add_output();
  if (this->labels().size() == 0) return;
  text_output_.emplace(parameters_, "text_output", summary_width(), this->labels().size());
}

RecursiveAutoencoder::RecursiveAutoencoder(const Archive& file)
    : RecursiveAutoencoder(from_settings<RaeShape>(file), read_lexicon(file), {file, "labels"}) {
  read(file);
}

Phrases RecursiveAutoencoder::compose(Encoding& encoding, View<BinaryTree> trees) const {
  std::for_each(trees.begin(), trees.end(), check_searchable);
  return network_.encode(trees, encoding[SequenceEncoder::word_floor]);
}

Tensor RecursiveAutoencoder::summaries(const Phrases& phrases) const {
  const Levels& levels = phrases.levels;
  const View<float> shares = phrases.vectors.tape().host_array<float>(levels.nodes);
  for (size_t tree = 0; tree < levels.trees.size(); ++tree) {
    const int32_t count = levels.trees[tree].nodes();
    std::fill_n(&shares[levels.first_nodes[tree]], count, 1 / static_cast<float>(count));
  }
  const Tensor means = bag_sum(phrases.vectors, {levels.rows, 0, levels.first_nodes, shares});
  return concatenate(PhraseModel::summaries(phrases), means);
}

}  // namespace deepnlp::core
