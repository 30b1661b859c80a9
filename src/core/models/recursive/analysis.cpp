#include "models/recursive/analysis.h"

#include "base/interruption.h"

namespace deepnlp::core {
namespace {

/// Enough for tall trees' levels to fill a product's tiles, and few enough to stay in cache.
constexpr int64_t block_nodes = 1024;

/// A parser needs some 25 KB for each word that it reads at once.
constexpr int32_t piece_words = 4096;

void copy_merges(View<const BinaryTree> trees, Merge* out) {
  for (const BinaryTree& tree : trees) {
    out = std::copy_n(tree.merges, tree.leaves - 1, out);
  }
}

}  // namespace

void Analysis::resize(const PhraseModel& model, const Forest& forest, Detail wanted) {
  detail = wanted;
  const bool of_parses = detail == Detail::parses;
  const int64_t texts = forest.size(), labels = model.labels().size();
  const int64_t nodes = detail == Detail::nodes ? forest.first_node(texts) : 0;
  probabilities.resize(of_parses ? 0 : texts * labels);
  summaries.resize(of_parses ? 0 : texts * model.summary_width());
  merges.resize(of_parses || detail == Detail::nodes ? forest.first_merge(texts) : 0);
  node_labels.resize(of_parses ? forest.first_node(texts) : 0);
  tags.resize(of_parses ? forest.words().token_count() : 0);
  node_probabilities.resize(nodes * labels);
  node_vectors.resize(nodes * model.dim());
  errors.resize(detail == Detail::errors ? texts : 0);
}

void PhraseWorkspace::analyze(const Forest& forest, Range which, Analysis& out) {
  // A block has only a total error, so errors are found a text at a time.
  const int64_t most_nodes =
      out.detail == Analysis::Detail::errors ? 0 : block_nodes * tape().backend().block_scale();
  for (int64_t first = which.begin, last = 0; first < which.end; first = last) {
    last = first + 1;
    while (last < which.end &&
           forest.first_node(last + 1) - forest.first_node(first) <= most_nodes) {
      ++last;
    }
    const bool is_too_long = forest.binary_tree(static_cast<int32_t>(first)).leaves > piece_words;
    if (out.detail == Analysis::Detail::parses && is_too_long && last == first + 1) {
      parse_in_pieces(forest, static_cast<int32_t>(first), out);
    } else {
      analyze_block(forest, {first, last}, out);
    }
  }
}

void PhraseWorkspace::download_softmax(Tensor scores, float* out) {
  tape().backend().download(softmax(scores).value(), out);
}

void PhraseWorkspace::download_best(Tensor scores, int32_t* out) {
  auto* best = tape().device_array<int32_t>(scores.rows());
  tape().backend().run(ArgMax{scores.value(), best});
  tape().backend().copy_to_host(best, out, scores.rows() * sizeof(int32_t));
}

void PhraseWorkspace::download_labels(const Phrases& phrases, int32_t* nodes, int32_t* tags) {
  const Tensor vectors = take_rows(phrases.vectors, phrases.levels.rows);
  download_best(model_.node_scores(vectors), nodes);
  download_best(model_.tag_scores(phrases), tags);
}

/// Each piece's tree joins those before it under a node without a label.
void PhraseWorkspace::parse_in_pieces(const Forest& forest, int32_t text, Analysis& out) {
  const int32_t words = forest.binary_tree(text).leaves,
                first_token = forest.words().offsets()[text];
  Merge* merges = &out.merges[forest.first_merge(text)];
  int32_t* labels = &out.node_labels[forest.first_node(text)];
  int32_t next = words;
  const auto add_node = [&](Merge children, int32_t label) {
    merges[next - words] = children;
    labels[next++] = label;
  };
  for (int32_t first = 0; first < words; first += piece_words) {
    BinaryTree piece = {std::min(piece_words, words - first), nullptr};
    const int32_t bounds[] = {first_token + first, first_token + first + piece.leaves};
    Encoding encoding = encode(forest.words().tokens(), {bounds, 2});
    const View<int32_t> own = tape().host_array<int32_t>(piece.nodes());
    download_labels(model_.compose(encoding, {&piece, 1}), own.data(), &out.tags[bounds[0]]);

    const int32_t first_parent = next;
    const auto in_text = [&](int32_t node) {
      return node < piece.leaves ? first + node : first_parent + node - piece.leaves;
    };
    std::copy_n(own.begin(), piece.leaves, labels + first);
    for (int32_t k = 0; k + 1 < piece.leaves; ++k) {
      add_node({in_text(piece.merges[k].left), in_text(piece.merges[k].right)},
               own[piece.leaves + k]);
    }
    if (first > 0) add_node({first_parent - 1, in_text(piece.nodes() - 1)}, 0);
  }
}

void PhraseWorkspace::analyze_block(const Forest& forest, Range which, Analysis& out) {
  Encoding encoding = encode(forest.words(), which);
  const View<BinaryTree> trees = tape().host_array<BinaryTree>(which.end - which.begin);
  for (size_t i = 0; i < trees.size(); ++i) {
    trees[i] = forest.binary_tree(static_cast<int32_t>(which.begin + i));
  }
  const Phrases phrases = model_.compose(encoding, trees);

  const int64_t first_node = forest.first_node(which.begin);
  if (out.detail == Analysis::Detail::parses) {
    copy_merges(trees, out.merges.data() + forest.first_merge(which.begin));
    download_labels(phrases, &out.node_labels[first_node],
                    &out.tags[forest.words().offsets()[which.begin]]);
    return;
  }

  const int64_t labels = model_.labels().size();
  const Tensor summaries = model_.summaries(phrases);
  tape().backend().download(summaries.value(), &out.summaries[which.begin * summaries.cols()]);
  if (labels > 0) {
    download_softmax(model_.text_scores(summaries), &out.probabilities[which.begin * labels]);
  }
  if (out.detail == Analysis::Detail::errors) {
    const Tensor error = model_.reconstruction_error(phrases);
    out.errors[which.begin] = error ? tape().backend().dot(error.value()) : 0;
  }
  if (out.detail != Analysis::Detail::nodes) return;

  copy_merges(trees, out.merges.data() + forest.first_merge(which.begin));
  const Tensor vectors = take_rows(phrases.vectors, phrases.levels.rows);
  tape().backend().download(vectors.value(), &out.node_vectors[first_node * model_.dim()]);
  if (labels > 0) {
    download_softmax(model_.node_scores(vectors), &out.node_probabilities[first_node * labels]);
  }
}

Analysis analyze(const PhraseModel& model, const Forest& forest, Analysis::Detail detail,
                 int threads) {
  Analysis out;
  out.resize(model, forest, detail);
  interruptible_for(threads, forest.size(), 32, [&](Range share, int) {
    model.workspaces().use<PhraseWorkspace>(
        model, [&](PhraseWorkspace& workspace) { workspace.analyze(forest, share, out); });
  });
  return out;
}

}  // namespace deepnlp::core
