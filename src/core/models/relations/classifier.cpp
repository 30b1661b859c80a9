#include "models/relations/classifier.h"

#include "models/tape_workspace.h"
#include "models/words/windows.h"

namespace deepnlp::core {
namespace {

constexpr int64_t filter_window = 3, averaged_stretches = 5;

/// Words that are further from a mention count as this far.
constexpr int64_t farthest = 12, distance_count = 2 * farthest + 1;

int32_t distance_row(int64_t word, Range mention) {
  const int64_t nearest = std::clamp(word, mention.begin, mention.end - 1);
  return static_cast<int32_t>(farthest + std::clamp(word - nearest, -farthest, farthest));
}

}  // namespace

RelationShape::RelationShape(Options& options, const PassageReader& reader)
    : dim(options.integer("dim", 128, 1, 4096)),
      tokenizer(reader.parser ? reader.parser->tokenizer() : read_tokenizer(options)) {
  const bool by_path = options.choice<bool>("encoder", reader.parser ? "path" : "convolution",
                                            {{"convolution", false}, {"path", true}});
  if (by_path && !reader.parser) reject("the path encoder needs a parser");
  if (!by_path && reader.parser) reject("a parser does not apply to the convolution");
  if (by_path) cell.emplace(options, "hidden");
  hidden = by_path ? cell->dim : options.integer("hidden", 256, 1, 4096);
}

RelationClassifier::RelationClassifier(const RelationShape& shape, PassageReader reader,
                                       Lexicon lexicon, Vocabulary labels)
    : tokenizer_(shape.tokenizer),
      reader_(std::move(reader)),
      labels_(std::move(labels)),
      words_(parameters_, std::move(lexicon), shape.dim),
      distances_(parameters_.add_table("distances", 2 * distance_count, shape.dim, 0.01)),
      hidden_(parameters_, "hidden", (shape.cell ? 1 : filter_window) * shape.dim, shape.hidden),
      cell_(shape.cell ? make_cell(*shape.cell, parameters_, this->lexicon().rows(0)) : nullptr),
      output_(parameters_, "output",
              (cell_ ? 2 : 1) * shape.hidden + averaged_stretches * shape.dim, labels_.size()) {}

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

Tensor RelationClassifier::distances(Tape& tape, const Layout& layout) const {
  const size_t passages = layout.places.size();
  const View<int32_t> rows = tape.host_array<int32_t>(2 * layout.offsets[passages]);
  for (size_t i = 0; i < passages; ++i) {
    for (int32_t word = layout.offsets[i]; word < layout.offsets[i + 1]; ++word) {
      rows[2 * word] = distance_row(word, layout.places[i].first);
      rows[2 * word + 1] = distance_count + distance_row(word, layout.places[i].second);
    }
  }
  return bag_sum(tape.parameter(distances_), {rows, 2});
}

Tensor RelationClassifier::convolve(Tape& tape, const Layout& layout, Tensor x) const {
  const View<int32_t> windows = tape.host_array<int32_t>(filter_window * x.rows());
  const auto row_at = [&](int64_t word, int64_t) { return word < 0 ? x.rows() : word; };
  for (size_t i = 0; i < layout.places.size(); ++i) {
    const Range passage = {layout.offsets[i], layout.offsets[i + 1]};
    for (int64_t word = passage.begin; word < passage.end; ++word) {
      fill_window(word, passage, filter_window, &windows[filter_window * word], row_at);
    }
  }
  const Tensor filtered = hidden_(gather(with_zero_row(x), windows, filter_window));
  return tanh(max_pool(filtered, layout.offsets));
}

Tensor RelationClassifier::compose(Tape& tape, const Layout& layout, View<const BinaryTree> trees,
                                   Tensor x, View<const int32_t> ids) const {
  const Levels levels(tape, trees);
  const View<int32_t> enclosed = tape.host_array<int32_t>(levels.leaves);
  for (size_t i = 0; i < trees.size(); ++i) {
    std::iota(&enclosed[levels.row(i, 0)], &enclosed[levels.row(i, 0)] + trees[i].leaves,
              static_cast<int32_t>(layout.places[i].enclosed().begin));
  }
  const View<int32_t> words = tape.host_array<int32_t>(enclosed.size());
  std::transform(enclosed.begin(), enclosed.end(), words.begin(),
                 [&](int32_t word) { return ids[word * lexicon().slots()]; });

  const Tensor leaves = tanh(hidden_(take_rows(x, enclosed)));
  const Tensor states = cell_->compose_all(levels, cell_->leaves(leaves, words));
  const Tensor vectors = slice_cols(states, 0, leaves.cols());
  const Tensor maxima = max_pool(take_rows(vectors, levels.rows), levels.first_nodes);
  return concatenate(take_rows(vectors, levels.roots(tape)), maxima);
}

Tensor RelationClassifier::means(Tape& tape, const Layout& layout, Tensor x) {
  const size_t passages = layout.places.size();
  const View<int32_t> rows = tape.host_array<int32_t>(2 * x.rows());  // Mentions may overlap.
  const View<float> shares = tape.host_array<float>(rows.size());
  const View<int32_t> ends = tape.host_array<int32_t>(averaged_stretches * passages + 1);
  int32_t listed = 0, *next_end = ends.begin();
  *next_end++ = 0;
  for (size_t i = 0; i < passages; ++i) {
    const Passages::Places& places = layout.places[i];
    const Range before = {layout.offsets[i], places.enclosed().begin};
    const Range after = {places.enclosed().end, layout.offsets[i + 1]};
    for (const Range& stretch : {places.first, places.second, before, places.between(), after}) {
      for (int64_t word = stretch.begin; word < stretch.end; ++word, ++listed) {
        rows[listed] = static_cast<int32_t>(word);
        shares[listed] = 1 / static_cast<float>(stretch.end - stretch.begin);
      }
      *next_end++ = listed;
    }
  }
  const Tensor all = bag_sum(x, {rows.slice(0, listed), 0, ends, shares.slice(0, listed)});
  return reshape(all, static_cast<int64_t>(passages), averaged_stretches * x.cols());
}

Tensor RelationClassifier::scores(Tape& tape, const Passages& passages, View<const int32_t> chosen,
                                  const WordInputs& inputs, double rate) const {
  const Layout layout = {tape.host_array<int32_t>(chosen.size() + 1),
                         tape.host_array<Passages::Places>(chosen.size())};
  const View<BinaryTree> trees = tape.host_array<BinaryTree>(chosen.size());
  layout.offsets[0] = 0;
  for (size_t i = 0; i < chosen.size(); ++i) {
    const Range words = passages.words.tokens_of(chosen[i]);
    layout.places[i] = passages.places[chosen[i]].shifted(layout.offsets[i]);
    layout.offsets[i + 1] = layout.offsets[i] + static_cast<int32_t>(words.end - words.begin);
    if (cell_) trees[i] = passages.tree(chosen[i]);
  }

  const Tensor x = dropout(words_.embed(tape, inputs) + distances(tape, layout), rate);
  const Tensor encoded =
      cell_ ? compose(tape, layout, trees, x, inputs.ids) : convolve(tape, layout, x);
  return output_(dropout(concatenate(encoded, means(tape, layout, x)), rate));
}

std::vector<float> RelationClassifier::probabilities(const Passages& passages, int threads) const {
  const int64_t count = passages.words.size();
  std::vector<float> out(count * labels_.size());
  predict_in_blocks(*this, threads, count, 32, [&](Tape& tape, View<const int32_t> chosen) {
    const std::vector<int32_t>& offsets = passages.words.offsets();
    const Range tokens = {offsets[chosen[0]], offsets[chosen[0] + chosen.size()]};
    WordEncoder::Scratch scratch;
    const WordInputs inputs = words_.look_up(tape, passages.words, tokens, scratch);
    tape.backend().download(softmax(scores(tape, passages, chosen, inputs, 0)).value(),
                            &out[int64_t{chosen[0]} * labels_.size()]);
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
