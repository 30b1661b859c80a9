#include "models/paraphrase/distances.h"

#include <algorithm>
#include <cmath>

namespace deepnlp::core {
namespace {

/// An axis that is too short has its entries doubled until it is long enough. It is then cut into
/// equal bands, of which the last ones each take one of the remainder.
std::vector<Range> cut_into_bands(int64_t length, int64_t bands) {
  int64_t copies = 1;
  while (length * copies < bands) {
    copies *= 2;
  }
  const int64_t width = length * copies / bands, narrow = bands - length * copies % bands;
  std::vector<Range> cut;
  for (int64_t band = 0, begin = 0; band < bands; ++band) {
    const int64_t end = begin + width + (band >= narrow);
    cut.push_back({begin / copies, (end - 1) / copies + 1});
    begin = end;
  }
  return cut;
}

}  // namespace

std::vector<float> NodeDistances::pooled(int64_t size) const {
  const std::vector<Range> columns = cut_into_bands(cols(), size);
  std::vector<float> cells;
  for (const Range& band : cut_into_bands(rows(), size)) {
    const std::vector<float> least = nearest(1, {0, cols()}, band);
    for (const Range& column : columns) {
      cells.push_back(*std::min_element(least.begin() + column.begin, least.begin() + column.end));
    }
  }
  return cells;
}

std::vector<float> NodeDistances::nearest(int side, Range own, Range others) const {
  std::vector<float> least(own.end - own.begin, INFINITY);
  for (int64_t other = others.begin; other < others.end; ++other) {
    for (int64_t node = own.begin; node < own.end; ++node) {
      const float distance = side == 0 ? at(node, other) : at(other, node);
      least[node - own.begin] = std::min(least[node - own.begin], distance);
    }
  }
  return least;
}

}  // namespace deepnlp::core
