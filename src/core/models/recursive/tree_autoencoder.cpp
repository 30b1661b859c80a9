#include "models/recursive/tree_autoencoder.h"

#include <optional>

#include "models/recursive/search.h"

namespace deepnlp::core {
namespace {

/// How many words lie below each row.
View<int32_t> count_words(Tape& tape, const Levels& levels) {
  const View<int32_t> counts = tape.host_array<int32_t>(levels.nodes);
  std::fill_n(counts.begin(), levels.leaves, 1);
  for (int32_t k = 0; k < levels.merges(); ++k) {
    counts[levels.leaves + k] = counts[levels.children[2 * k]] + counts[levels.children[2 * k + 1]];
  }
  return counts;
}

/// Pairs of a decoded row and the node that it should match.
struct Matches {
  Matches(Tape& tape, size_t capacity)
      : rows(tape.host_array<int32_t>(capacity).data()),
        nodes(tape.host_array<int32_t>(capacity).data()) {}

  void add(int32_t row, int32_t node) {
    rows[count] = row;
    nodes[count++] = node;
  }

  int32_t* rows;
  int32_t* nodes;
  size_t count = 0;
};

/// The best merge is the one with the least error. Scoring a candidate takes several times the
/// memory of its vector, so a long text's are scored in blocks, on a tape that is used again.
class ReconstructionScorer final : public MergeScorer {
 public:
  ReconstructionScorer(const TreeAutoencoder& model, Tensor leaves, bool in_blocks)
      : tape_(leaves.tape()),
        model_(model),
        vectors_(buffer(tape_, 4 * leaves.rows(), leaves.cols())),
        rows_used_(static_cast<int32_t>(leaves.rows())) {
    write_rows(vectors_, 0, leaves);
    if (in_blocks) scratch_.emplace(tape_.backend());
  }

  void score(View<Proposal> proposals) override {
    if (!scratch_) return score_on(tape_, proposals);
    for (size_t first = 0; first < proposals.size(); first += block) {
      const size_t count = std::min(block, proposals.size() - first);
      // The first block is on the caller's tape, whose observer must hear that weights are read.
      score_on(scored_ == 0 ? tape_ : *scratch_, proposals.slice(first, count));
      if ((scored_ + count) / block > scored_ / block) scratch_->reset();
      scored_ += count;
    }
  }

 private:
  static constexpr size_t block = 1024;

  void score_on(Tape& tape, View<Proposal> proposals) {
    const View<int32_t> rows = tape.host_array<int32_t>(2 * proposals.size());
    const View<int32_t> words = tape.host_array<int32_t>(rows.size());
    for (size_t i = 0; i < proposals.size(); ++i) {
      const Proposal& proposal = proposals[i];
      rows[2 * i] = proposal.rows.left;
      rows[2 * i + 1] = proposal.rows.right;
      words[2 * i] = proposal.middle - proposal.begin;
      words[2 * i + 1] = proposal.end - proposal.middle;
    }
    const Tensor children = gather(tape.constant(vectors_.value()), rows, 2);
    const Tensor parents = model_.compose(children);
    write_rows(vectors_, rows_used_, tape_.constant(parents.value()));
    const View<float> errors = tape.host_array<float>(proposals.size());
    tape.backend().download(model_.merge_errors(children, parents, words).value(), errors.data());
    for (size_t i = 0; i < proposals.size(); ++i) {
      proposals[i].score = -errors[i];
      proposals[i].row = rows_used_++;
    }
  }

  Tape& tape_;
  std::optional<Tape> scratch_;
  size_t scored_ = 0;
  const TreeAutoencoder& model_;
  Tensor vectors_;  ///< The words, then every candidate: fewer than three for each word.
  int32_t rows_used_;
};

}  // namespace

TreeAutoencoder::TreeAutoencoder(Parameters& parameters, int64_t dim, bool weighted, bool unfolding)
    : dim_(dim),
      weighted_(weighted),
      unfolding_(unfolding),
      encoder_(parameters, "encoder", 2 * dim, dim, Function::tanh),
      decoder_(parameters, "decoder", dim, 2 * dim) {
  start_as_mean(encoder_.weights);
}

Tensor TreeAutoencoder::compose(Tensor children) const {
  return normalize_rows(encoder_(children));
}

Phrases TreeAutoencoder::encode(View<BinaryTree> trees, Tensor words) const {
  Tape& tape = words.tape();
  const Tensor leaves = normalize_rows(words);
  if (std::any_of(trees.begin(), trees.end(),
                  [](const BinaryTree& tree) { return !tree.merges; })) {
    tape.without_recording([&] {
      const auto is_long = [](const BinaryTree& tree) { return tree.leaves > 4096; };
      ReconstructionScorer scorer(*this, leaves, std::any_of(trees.begin(), trees.end(), is_long));
      search_greedily(tape, scorer, trees);
    });
  }
  const Levels levels(tape, trees);
  return {levels,
          compose_trees(levels, leaves, [&](Tensor children) { return compose(children); })};
}

Tensor TreeAutoencoder::merge_errors(Tensor children, Tensor parents,
                                     View<const int32_t> words) const {
  Tape& tape = parents.tape();
  const int64_t count = parents.rows();
  const View<float> shares = tape.host_array<float>(2 * count);
  for (int64_t i = 0; i < 2 * count; ++i) {
    const auto both = static_cast<float>(words[i] + words[i ^ 1]);
    shares[i] = weighted_ ? static_cast<float>(words[i]) / both : 0.5f;
  }
  // A row for each child: a, b and their reconstructions a', b'.
  const Tensor c = reshape(children, 2 * count, dim_);
  const Tensor reconstructed = reshape(decoder_(parents), 2 * count, dim_);
  const Tensor errors = reshape(squared_distances(reconstructed, c), count, 2);
  return sum_of_cols(errors * tape.input(shares.data(), count, 2));
}

Tensor TreeAutoencoder::error(const Phrases& phrases) const {
  Tape& tape = phrases.vectors.tape();
  const Levels& levels = phrases.levels;
  if (levels.merges() == 0) return {};
  const View<const int32_t> counts = count_words(tape, levels);
  if (unfolding_) return unfolding_error(phrases, counts);

  const View<int32_t> words = tape.host_array<int32_t>(levels.children.size());
  std::transform(levels.children.begin(), levels.children.end(), words.begin(),
                 [&](int32_t row) { return counts[row]; });
  return merge_errors(take_rows(phrases.vectors, levels.children, 2),
                      slice_rows(phrases.vectors, levels.leaves, levels.merges()), words);
}

/// All nodes unfold together, one step of depth at a time.
Tensor TreeAutoencoder::unfolding_error(const Phrases& phrases, View<const int32_t> words) const {
  Tape& tape = phrases.vectors.tape();
  const Levels& levels = phrases.levels;
  Matches open(tape, levels.merges());
  for (int32_t row = levels.leaves; row < levels.nodes; ++row) {
    if (words[row] <= longest_unfolded) open.add(row, row);
  }
  Tensor parents = take_rows(phrases.vectors, {open.rows, open.count});
  Tensor error;
  while (open.count > 0) {
    const Tensor decoded = reshape(decoder_(parents), 2 * parents.rows(), dim_);
    Matches leaves(tape, decoded.rows()), inner(tape, decoded.rows());
    for (int32_t row = 0; row < decoded.rows(); ++row) {
      const int32_t node = levels.children[2 * (open.nodes[row / 2] - levels.leaves) + row % 2];
      (node < levels.leaves ? leaves : inner).add(row, node);
    }
    if (leaves.count > 0) {
      const Tensor originals = gather(phrases.vectors, {leaves.nodes, leaves.count});
      const Tensor unfolded = take_rows(decoded, {leaves.rows, leaves.count});
      error += sum_of_rows(squared_distances(unfolded, originals));
    }
    open = inner;
    if (open.count == 0) break;
    parents = normalize_rows(take_rows(decoded, {open.rows, open.count}));
  }
  return error;
}

}  // namespace deepnlp::core
