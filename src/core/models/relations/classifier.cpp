#include "models/relations/classifier.h"

#include <numeric>

#include "base/interruption.h"

namespace deepnlp::core {
namespace {

constexpr int64_t filter_window = 3, averaged_spans = 5;

/// Words that are further from a mention count as this far.
constexpr int64_t farthest = 12, distance_count = 2 * farthest + 1;

int32_t distance_row(int64_t word, Range mention) {
  const int64_t nearest = std::clamp(word, mention.begin, mention.end - 1);
  return static_cast<int32_t>(farthest + std::clamp(word - nearest, -farthest, farthest));
}

/// For each word, the rows of its distances from the two mentions.
View<const int32_t> distance_rows(Tape& tape, View<const int32_t> offsets,
                                  View<const Passages::Places> places) {
  const View<int32_t> rows = tape.host_array<int32_t>(2 * offsets.end()[-1]);
  for (size_t i = 0; i < places.size(); ++i) {
    for (int32_t word = offsets[i]; word < offsets[i + 1]; ++word) {
      rows[2 * word] = distance_row(word, places[i].first);
      rows[2 * word + 1] = distance_count + distance_row(word, places[i].second);
    }
  }
  return rows;
}

/// For each passage, the mean x of each mention, and of the words before, between and after them.
Tensor span_means(Tensor x, View<const int32_t> offsets, View<const Passages::Places> all_places) {
  Tape& tape = x.tape();
  const auto passages = static_cast<int64_t>(all_places.size());
  const View<int32_t> rows = tape.host_array<int32_t>(2 * x.rows());  // Mentions may overlap.
  const View<float> shares = tape.host_array<float>(rows.size());
  const View<int32_t> ends = tape.host_array<int32_t>(averaged_spans * passages + 1);
  int32_t listed = 0, *next_end = ends.begin();
  *next_end++ = 0;
  for (int64_t i = 0; i < passages; ++i) {
    const Passages::Places& places = all_places[i];
    const Range before = {offsets[i], places.enclosed().begin};
    const Range after = {places.enclosed().end, offsets[i + 1]};
    for (const Range& span : {places.first, places.second, before, places.between(), after}) {
      for (int64_t word = span.begin; word < span.end; ++word, ++listed) {
        rows[listed] = static_cast<int32_t>(word);
        shares[listed] = 1 / static_cast<float>(span.end - span.begin);
      }
      *next_end++ = listed;
    }
  }
  const Tensor means = bag_sum(x, {rows.slice(0, listed), 0, ends, shares.slice(0, listed)});
  return reshape(means, passages, averaged_spans * x.cols());
}

}  // namespace

RelationShape::RelationShape(Options& options, const PassageReader& reader)
    : dim(options.integer("dim")),
      tokenizer(reader.parser ? reader.parser->tokenizer() : read_tokenizer(options)) {
  const bool by_path = options.choice("encoder", reader.parser ? "path" : "convolution") == "path";
  if (by_path && !reader.parser) reject("the path encoder needs a parser");
  if (!by_path && reader.parser) reject("a parser does not apply to the convolution");
  if (by_path) cell.emplace(options, "hidden");
  hidden = by_path ? cell->dim : options.integer("hidden", 256);
}

RelationClassifier::RelationClassifier(const RelationShape& shape, PassageReader reader,
                                       Lexicon lexicon, Vocabulary labels)
    : tokenizer_(shape.tokenizer),
      reader_(std::move(reader)),
      labels_(std::move(labels)),
      encoder_(parameters_, std::move(lexicon), {shape.dim}),
      hidden_(add_floors(shape)),
      cell_(shape.cell ? make_cell(*shape.cell, parameters_, this->lexicon().rows(0)) : nullptr),
      output_(parameters_, "output", (cell_ ? 2 : 1) * shape.hidden + averaged_spans * shape.dim,
              labels_.size()) {}

RelationClassifier::RelationClassifier(const Archive& file, const PassageReader& reader)
    : RelationClassifier(
          from_settings(file, [&](Options& settings) { return RelationShape(settings, reader); }),
          reader, {RelationShape::features(reader), false, file}, {file, "labels"}) {
  read(file, Int8Products::layers);
}

void RelationClassifier::write_extras(ArchiveWriter& file) const {
  lexicon().write(file);
  labels_.write(file, "labels");
  reader_.write(file);
}

Floor RelationClassifier::add_floors(const RelationShape& shape) {
  encoder_.add_positions("distances", 2 * distance_count, /*per_token=*/2);
  const Floor below = shape.cell ? encoder_.word_floor : encoder_.add_window({filter_window});
  return encoder_.add_layer(below, "hidden", shape.hidden, Function::identity);
}

Tensor RelationClassifier::compose_paths(Encoding& encoding, Places places,
                                         View<const BinaryTree> trees) const {
  Tape& tape = encoding.tape();
  const Levels levels(tape, trees);
  const View<int32_t> enclosed = tape.host_array<int32_t>(levels.leaves);
  for (size_t i = 0; i < trees.size(); ++i) {
    std::iota(&enclosed[levels.row(i, 0)], &enclosed[levels.row(i, 0)] + trees[i].leaves,
              static_cast<int32_t>(places[i].enclosed().begin));
  }
  const View<const int32_t> ids = encoding.feature_ids();
  const View<int32_t> words = tape.host_array<int32_t>(enclosed.size());
  std::transform(enclosed.begin(), enclosed.end(), words.begin(),
                 [&](int32_t word) { return ids[word * lexicon().slots()]; });

  const Tensor leaves = tanh(take_rows(encoding[hidden_], enclosed));
  const Tensor states = cell_->compose_all(levels, cell_->leaves(leaves, words));
  const Tensor vectors = slice_cols(states, 0, leaves.cols());
  const Tensor maxima = max_pool(take_rows(vectors, levels.rows), levels.first_nodes);
  return concatenate(take_rows(vectors, levels.roots(tape)), maxima);
}

Tensor RelationClassifier::scores(Encoding& encoding, const Passages& passages,
                                  View<const int32_t> chosen, double rate) const {
  Tape& tape = encoding.tape();
  const View<const int32_t> offsets = encoding.offsets();
  const View<Passages::Places> places = tape.host_array<Passages::Places>(chosen.size());
  const View<BinaryTree> trees = tape.host_array<BinaryTree>(chosen.size());
  for (size_t i = 0; i < chosen.size(); ++i) {
    places[i] = passages.places[chosen[i]].shifted(offsets[i]);
    if (cell_) trees[i] = passages.tree(chosen[i]);
  }
  encoding.set_positions(distance_rows(tape, offsets, places));

  const Tensor h =
      cell_ ? compose_paths(encoding, places, trees) : tanh(max_pool(encoding[hidden_], offsets));
  const Tensor means = span_means(encoding[SequenceEncoder::word_floor], offsets, places);
  return output_(dropout(concatenate(h, means), rate));
}

std::vector<float> RelationClassifier::probabilities(const Passages& passages, int threads) const {
  constexpr int64_t block = 32;
  std::vector<float> out(int64_t{passages.words.size()} * labels_.size());
  interruptible_for(threads, passages.words.size(), block, [&](Range share, int) {
    workspaces().use<EncoderWorkspace>(*this, [&](EncoderWorkspace& workspace) {
      Tape& tape = workspace.tape();
      const int64_t step = block * tape.backend().block_scale();
      for (int64_t first = share.begin; first < share.end; first += step) {
        const int64_t count = std::min(step, share.end - first);
        Encoding encoding = workspace.encode(passages.words, {first, first + count});
        const View<int32_t> chosen = tape.host_array<int32_t>(count);
        std::iota(chosen.begin(), chosen.end(), static_cast<int32_t>(first));
        const Tensor p = softmax(scores(encoding, passages, chosen, /*dropout=*/0));
        tape.backend().download(p.value(), &out[first * labels_.size()]);
      }
    });
  });
  return out;
}

std::vector<float> RelationClassifier::probabilities(View<const Mentions> examples,
                                                     int threads) const {
  Passages passages;
  reader_.read(tokenizer_, examples, threads, passages);
  return probabilities(passages, threads);
}

}  // namespace deepnlp::core
