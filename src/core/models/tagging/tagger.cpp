#include "models/tagging/tagger.h"

namespace deepnlp::core {
namespace {

FeatureTemplate read_features(Options& options, int64_t extra_columns) {
  constexpr int64_t most_columns = 64;
  if (extra_columns < 0 || extra_columns > most_columns) {
    reject("a token may have up to ", most_columns, " feature columns, not ", extra_columns);
  }
  return {options.choice<WordShape>("shape", "pattern",
                                    {{"pattern", WordShape::pattern},
                                     {"capitalization", WordShape::capitalization},
                                     {"none", WordShape::none}}),
          options.integer("suffixes", 4, 0, 16), options.integer("prefixes", 3, 0, 16),
          extra_columns};
}

TaggerShape saved_shape(const Archive& file) {
  Options settings(file.get("settings"));
  return {settings, *file.share<int32_t>("extra_columns", {1})};
}

/// Columns [first, first + count) of a table of ids that is `width` wide.
View<const int32_t> select_slots(Tape& tape, View<const int32_t> ids, int64_t width, int64_t first,
                                 int64_t count) {
  const size_t rows = ids.size() / width;
  const View<int32_t> selected = tape.host_array<int32_t>(rows * count);
  for (size_t row = 0; row < rows; ++row) {
    std::copy_n(&ids[row * width + first], count, &selected[row * count]);
  }
  return selected;
}

}  // namespace

TaggerShape::TaggerShape(Options& options, int64_t extra_columns)
    : dim(options.integer("dim", 64, 1, 4096)),
      feature_dim(options.integer("feature_dim", 0, 0, 4096)),
      window(options.integer("window", 5, 1, 63)),
      features(read_features(options, extra_columns)),
      network(options, {128}),
      sentence_level(
          options.choice<bool>("likelihood", "sentence", {{"sentence", true}, {"word", false}})),
      tokenizer(read_tokenizer(options)) {
  if (window % 2 == 0) reject("window must be odd, so that it has a middle, not ", window);
}

Tagger::Tagger(TaggerShape shape, Lexicon lexicon, TagSet tags, double embedding_radius)
    : shape_(std::move(shape)),
      lexicon_(std::move(lexicon)),
      tag_set_(std::move(tags)),
      embeddings_(
          parameters_.add_table("embeddings", lexicon_.rows(0), shape_.dim, embedding_radius)),
      network_(parameters_, shape_.network, shape_.window * shape_.token_width(),
               tag_set_.state_count()) {
  if (shape_.separate_words()) {
    feature_embeddings_ = &parameters_.add_table("feature_embeddings", lexicon_.rows(1),
                                                 shape_.feature_dim, embedding_radius);
  }
  if (lexicon_.vectors()) {
    projection_ = &parameters_.add_weights("projection", lexicon_.vectors()->dim(), shape_.dim,
                                           Function::identity);
  }
  if (shape_.sentence_level) {
    const int64_t states = tag_set_.state_count() + 1;
    transitions_ = &parameters_.add_bias("transitions", states, states);
  }
}

Tagger::Tagger(const Archive& file) : Tagger(file, saved_shape(file)) {}

Tagger::Tagger(const Archive& file, const TaggerShape& shape)
    : Tagger(shape, Lexicon(shape.features, shape.separate_words(), file), TagSet(file), 0) {
  read(file);
}

void Tagger::write_extras(ArchiveWriter& file) const {
  const auto extra_columns = static_cast<int32_t>(shape_.features.extra_columns);
  file.add<int32_t>("extra_columns", {&extra_columns, 1});
  lexicon_.write(file);
  tag_set_.write(file);
}

Tensor Tagger::embed(Tape& tape, View<const int32_t> ids, Tensor vectors) const {
  const int64_t slots = lexicon_.slots();
  const HostBags summed =
      feature_embeddings_ ? HostBags{select_slots(tape, ids, slots, 0, 1)} : HostBags{ids, slots};
  Tensor tokens = bag_sum(tape, tape.parameter(embeddings_), summed);
  if (projection_) {
    tokens = add(tape, tokens, affine(tape, vectors, tape.parameter(*projection_), {}));
  }
  if (!feature_embeddings_) return tokens;

  const View<const int32_t> others = select_slots(tape, ids, slots, 1, slots - 1);
  return concatenate(tape, tokens,
                     gather(tape, tape.parameter(*feature_embeddings_), others, slots - 1));
}

Storage Tagger::upload_mask(Backend& backend) const {
  Storage mask = backend.matrix(tag_set_.state_count() + 1, tag_set_.state_count() + 1);
  backend.upload(tag_set_.transition_mask().data(), mask.matrix);
  return mask;
}

Tensor Tagger::transitions(Tape& tape, const Matrix& mask) const {
  return transitions_ ? add(tape, tape.parameter(*transitions_), tape.constant(mask))
                      : tape.constant(mask);
}

}  // namespace deepnlp::core
