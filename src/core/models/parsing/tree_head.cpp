#include "models/parsing/tree_head.h"

namespace deepnlp::core {

ParserShape::ParserShape(Options& options)
    : by_spans(options.choice("method") == "span"),
      max_length(static_cast<int32_t>(options.integer("max_length"))),
      dim(options.integer("dim", by_spans ? 128 : 96)),
      tokenizer(read_tokenizer(options)) {
  if (by_spans) {
    recurrent.width = options.integer("hidden");
    recurrent.layers = options.integer("layers");
    return;
  }
  greedy = options.choice("search") == "greedy";
  context = options.flag("context");
  if (!greedy) beam = static_cast<int32_t>(options.integer("beam"));
}

View<Range> find_spans(Tape& tape, const Levels& levels) {
  const View<Range> spans = tape.host_array<Range>(levels.nodes);
  int64_t row = 0;
  for (size_t text = 0; text < levels.trees.size(); ++text) {
    for (int32_t leaf = 0; leaf < levels.trees[text].leaves; ++leaf, ++row) {
      const int64_t boundary = row + static_cast<int64_t>(text);
      spans[row] = {boundary, boundary + 1};
    }
  }
  for (const int32_t* pair = levels.children.data(); row < levels.nodes; ++row, pair += 2) {
    spans[row] = {spans[pair[0]].begin, spans[pair[1]].end};
  }
  return spans;
}

View<int32_t> words_beside(Tape& tape, View<const int32_t> offsets) {
  const size_t texts = offsets.size() - 1;
  const int32_t beyond = offsets[texts];
  const View<int32_t> words = tape.host_array<int32_t>(2 * (beyond + texts));
  int32_t* next = words.begin();
  for (size_t text = 0; text < texts; ++text) {
    for (int32_t word = offsets[text]; word <= offsets[text + 1]; ++word) {
      *next++ = word > offsets[text] ? word - 1 : beyond;
      *next++ = word < offsets[text + 1] ? word : beyond;
    }
  }
  return words;
}

Gold::Gold(Tape& tape, const Levels& levels, View<const int32_t> row_labels, double wanted_margin)
    : margin(static_cast<float>(wanted_margin)),
      labels(row_labels),
      ending_(tape.host_array<Node>(levels.leaves + levels.trees.size())),
      starting_(tape.host_array<Node>(ending_.size())) {
  std::fill(ending_.begin(), ending_.end(), Node{absent, absent});
  std::fill(starting_.begin(), starting_.end(), Node{absent, absent});
  const View<Range> spans = find_spans(tape, levels);
  const auto enter_by_end = [&](int32_t row) {
    ending_[spans[row].end] = {static_cast<int32_t>(spans[row].begin), labels[row]};
  };
  for (size_t at = 0; at < levels.children.size(); at += 2) {
    enter_by_end(levels.children[at]);
    const int32_t right = levels.children[at + 1];
    starting_[spans[right].begin] = {static_cast<int32_t>(spans[right].end), labels[right]};
  }
  for (size_t text = 0; text < levels.trees.size(); ++text) {
    enter_by_end(levels.root(text));
  }
}

Phrases TreeHead::decode(const SpanFeatures& features, const Gold* gold,
                         View<BinaryTree> trees) const {
  Tape& tape = features.words.tape();
  const auto is_missing = [](const BinaryTree& tree) { return !tree.merges; };
  if (std::any_of(trees.begin(), trees.end(), is_missing)) {
    tape.without_recording([&] { search(features, gold, trees); });
  }
  const Levels levels(tape, trees);
  return {levels, compose(features, levels), features};
}

Phrases TreeHead::decode_with_margin(const Phrases& right, const Gold& gold) const {
  const View<const BinaryTree> known = right.levels.trees;
  const View<BinaryTree> unknown = right.vectors.tape().host_array<BinaryTree>(known.size());
  for (size_t tree = 0; tree < known.size(); ++tree) {
    unknown[tree] = {known[tree].leaves, nullptr};
  }
  return decode(right.features, &gold, unknown);
}

Tensor TreeHead::loss(const Phrases& right, const Gold& gold) const {
  const auto tree_scores = [&](const Phrases& trees, bool are_gold) {
    const HostBags nodes = {trees.levels.rows, 0, trees.levels.first_nodes};
    return bag_sum(node_scores(trees, gold, are_gold), nodes);
  };
  const Tensor of_found = tree_scores(decode_with_margin(right, gold), false);
  return relu(of_found - tree_scores(right, true));
}

}  // namespace deepnlp::core
