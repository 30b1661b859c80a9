#include <cmath>
#include <numeric>
#include <queue>

#include "models/language/outputs.h"

namespace deepnlp::core {
namespace {

/// log P(branch | z) = -softplus(-z) for branch 1, and -softplus(z) for branch 0.
double log_branch(double z, bool branch) {
  const double against = branch ? -z : z;
  return -std::max(against, 0.0) - std::log1p(std::exp(-std::abs(against)));
}

}  // namespace

TreeOutput::Links TreeOutput::extend(Links links, View<const double> counts) {
  const auto words = static_cast<int32_t>(counts.size());
  const auto linked = static_cast<int32_t>(links.of_words.size());
  // A count, and a word or else `words` + a node.
  using Subtree = std::pair<double, int32_t>;
  std::priority_queue<Subtree, std::vector<Subtree>, std::greater<>> rarest;
  int32_t nodes = std::max(linked - 1, 0);
  if (linked > 0) {
    rarest.emplace(std::accumulate(counts.begin(), counts.begin() + linked, 0.0),
                   words + nodes - 1);
  }
  for (int32_t word = linked; word < words; ++word) {
    rarest.emplace(counts[word], word);
  }
  links.of_words.resize(words);
  links.of_nodes.resize(words - 2);
  for (; rarest.size() > 1; ++nodes) {
    double total = 0;
    for (const int32_t branch : {0, 1}) {
      const auto [count, child] = rarest.top();
      rarest.pop();
      (child < words ? links.of_words[child] : links.of_nodes[child - words]) = 2 * nodes + branch;
      total += count;
    }
    rarest.emplace(total, words + nodes);
  }
  return links;
}

TreeOutput::Links TreeOutput::read(const Archive& file, int32_t words) {
  const View<const int32_t> all = file.array<int32_t>("tree.links");
  bool is_tree = all.size() == 2 * static_cast<size_t>(words) - 2;
  for (int32_t at = 0; is_tree && at < 2 * words - 2; ++at) {
    is_tree = all[at] >= 0 && all[at] / 2 > at - words && all[at] / 2 < words - 1;
  }
  if (!is_tree) file.damaged("its tree does not fit its words");
  return {{all.begin(), all.begin() + words}, {all.begin() + words, all.end()}};
}

void TreeOutput::write(ArchiveWriter& file) const {
  std::vector<int32_t> all = links_.of_words;
  all.insert(all.end(), links_.of_nodes.begin(), links_.of_nodes.end());
  file.add<int32_t>("tree.links", all);
}

TreeOutput::TreeOutput(Parameters& parameters, int64_t width, Links links)
    : links_(std::move(links)),
      nodes_(parameters, "tree", static_cast<int64_t>(links_.of_nodes.size()) + 1, width) {}

/// Calls `visit(node, branch)` from the word up to the root.
template <class Visit>
void TreeOutput::climb(int32_t word, Visit visit) const {
  const auto root = static_cast<int32_t>(links_.of_nodes.size());
  for (int32_t link = links_.of_words[word];; link = links_.of_nodes[link / 2]) {
    visit(link / 2, link % 2);
    if (link / 2 == root) return;
  }
}

TreeOutput::Paths TreeOutput::paths_to(Tape& tape, View<const int32_t> words) const {
  const View<int32_t> offsets = tape.host_array<int32_t>(words.size() + 1);
  int32_t count = offsets[0] = 0;
  for (size_t row = 0; row < words.size(); offsets[++row] = count) {
    climb(words[row], [&](int32_t, int32_t) { ++count; });
  }
  const Paths paths = {tape.host_array<int32_t>(count), offsets, tape.host_array<float>(count)};
  size_t at = 0;
  for (const int32_t word : words) {
    climb(word, [&](int32_t node, int32_t branch) {
      paths.nodes[at] = node;
      paths.branches[at++] = static_cast<float>(branch);
    });
  }
  return paths;
}

Tensor TreeOutput::loss(Tensor h, View<const int32_t> words) const {
  Tape& tape = h.tape();
  const Paths paths = paths_to(tape, words);
  const View<float> ones = tape.host_array<float>(paths.nodes.size(), 1.0f);
  const Tensor Q = tape.parameter(nodes_.vectors), b = tape.parameter(nodes_.bias);
  const HostBags nodes = {paths.nodes, 0, paths.offsets, ones};
  return sampled_loss(LossKind::cross_entropy, h, Q, b, nodes, paths.branches);
}

void TreeOutput::score(Tensor h, View<const int32_t> words, float* out) const {
  Tape& tape = h.tape();
  const Paths paths = paths_to(tape, words);
  const View<int32_t> rows = tape.host_array<int32_t>(paths.nodes.size());
  for (int32_t row = 0; row < h.rows(); ++row) {
    std::fill(rows.begin() + paths.offsets[row], rows.begin() + paths.offsets[row + 1], row);
  }
  const Tensor q = gather(tape.parameter(nodes_.vectors), paths.nodes);
  const Tensor b = gather(tape.parameter(nodes_.bias), paths.nodes);
  const Tensor scores = small_products(q, gather(h, rows), h.cols()) + b;
  const View<float> z = tape.host_array<float>(rows.size());
  tape.backend().download(scores.value(), z.data());
  std::fill_n(out, words.size(), 0.0f);
  for (size_t at = 0; at < z.size(); ++at) {
    out[rows[at]] += static_cast<float>(log_branch(z[at], paths.branches[at] > 0));
  }
}

void TreeOutput::distribution(Tensor h, float* probabilities) const {
  Tape& tape = h.tape();
  const size_t root = links_.of_nodes.size();
  const Tensor z = nodes_.score_all(h);
  const View<float> branches[] = {tape.host_array<float>(root + 1),
                                  tape.host_array<float>(root + 1)};
  tape.backend().download(sigmoid(-z).value(), branches[0].data());
  tape.backend().download(sigmoid(z).value(), branches[1].data());
  const View<float> reached = tape.host_array<float>(root + 1);
  const auto follow = [&](int32_t link) {
    return reached[link / 2] * branches[link % 2][link / 2];
  };
  reached[root] = 1;
  for (size_t node = root; node-- > 0;) {
    reached[node] = follow(links_.of_nodes[node]);
  }
  std::transform(links_.of_words.begin(), links_.of_words.end(), probabilities, follow);
}

void TreeOutput::start_from_counts(View<const double> counts) {
  std::vector<double> by_link(2 * nodes_.bias.rows);
  for (size_t word = 0; word < counts.size(); ++word) {
    by_link[links_.of_words[word]] = counts[word];
  }
  for (size_t node = 0; 2 * node < by_link.size(); ++node) {
    const double first = by_link[2 * node], second = by_link[2 * node + 1];
    nodes_.bias.initial_values.push_back(static_cast<float>(std::log(second / first)));
    if (node < links_.of_nodes.size()) by_link[links_.of_nodes[node]] = first + second;
  }
}

}  // namespace deepnlp::core
