#include "models/scenes/scenes.h"

#include "base/disjoint_sets.h"

namespace deepnlp::core {
namespace {

/// Sorted, distinct, and with the lower segment first.
std::vector<std::pair<int32_t, int32_t>> connected_edges(int32_t segments,
                                                         View<const int32_t> pairs) {
  std::vector<std::pair<int32_t, int32_t>> edges;
  DisjointSets parts(segments);
  const auto link = [&](int32_t a, int32_t b) {
    edges.push_back(std::minmax(a, b));
    parts.add_to(a, b);
  };
  for (size_t at = 0; at + 1 < pairs.size(); at += 2) {
    if (pairs[at] != pairs[at + 1]) link(pairs[at], pairs[at + 1]);
  }
  for (int32_t segment = 1; segment < segments; ++segment) {
    if (parts.find(segment) != parts.find(0)) link(segment - 1, segment);
  }
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

}  // namespace

void Scenes::add(const Rows& features, View<const int32_t> pairs) {
  if (features.sparse()) reject("a scene's features must be dense");
  if (features.count < 1 || features.count > most_segments || features.cols < 1) {
    reject("scene ", size(), " has ", features.count, " segments of ", features.cols,
           " features; a scene has from 1 to ", most_segments, " segments, and some features");
  }
  if (size() > 0 && features.cols != cols_) {
    reject("scene ", size(), " has ", features.cols, " features, but the first has ", cols_);
  }
  try {
    features.validate();
  } catch (const Error& error) {
    reject("scene ", size(), ": ", error.what());
  }
  const auto count = static_cast<int32_t>(features.count);
  for (const int32_t segment : pairs) {
    if (segment >= 0 && segment < count) continue;
    reject("an edge of scene ", size(), " names segment ", segment, ", but they are numbered 0 to ",
           count - 1);
  }
  for (const auto& [first, second] : connected_edges(count, pairs)) {
    edges_.push_back({first, second});
  }
  cols_ = features.cols;
  values_.insert(values_.end(), features.values.begin(), features.values.end());
  offsets_.push_back(offsets_.back() + count);
  edge_offsets_.push_back(edges_.size());
}

uint64_t Scenes::fingerprint(uint64_t seed) const {
  seed = checksum(as_bytes(edges_), checksum(as_bytes(offsets_), seed));
  return labels.fingerprint(checksum(as_bytes(values_), seed));
}

}  // namespace deepnlp::core
