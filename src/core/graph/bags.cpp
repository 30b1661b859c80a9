#include "graph/bags.h"

#include <algorithm>
#include <numeric>

namespace deepnlp::core {

void BagTransposer::start(int64_t table_rows) {
  for (const int32_t row : rows()) {
    position_[row] = unseen;
  }
  row_count_ = 0;
  if (position_.size() < static_cast<size_t>(table_rows)) position_.resize(table_rows, unseen);
}

void BagTransposer::add(const HostBags& bags) {
  if (rows_.size() < row_count_ + bags.ids.size()) rows_.resize(2 * (row_count_ + bags.ids.size()));
  for (const int32_t id : bags.ids) {
    __builtin_prefetch(&position_[id], 1);
  }
  // Written without a branch, because whether a row is new cannot be predicted.
  auto count = static_cast<int32_t>(row_count_);
  for (const int32_t id : bags.ids) {
    const bool is_new = position_[id] == unseen;
    position_[id] += (count - unseen) & -static_cast<int32_t>(is_new);
    rows_[count] = id;
    count += is_new;
  }
  row_count_ = count;
}

void BagTransposer::order_by_residue(Arena& arena) {
  constexpr uint32_t residues = 16;
  const View<uint32_t> unordered = arena.array<uint32_t>(row_count_);
  std::copy_n(rows_.begin(), row_count_, unordered.begin());
  int32_t starts[residues + 1] = {};
  for (const uint32_t row : unordered) {
    ++starts[row % residues + 1];
  }
  std::partial_sum(std::begin(starts), std::end(starts), starts);
  for (const uint32_t row : unordered) {
    position_[row] = starts[row % residues]++;
    rows_[position_[row]] = static_cast<int32_t>(row);
  }
}

HostBags BagTransposer::transpose(const HostBags& bags, Arena& arena, View<int32_t> origins) const {
  // A counting sort. Counts sit two places on, so that filling moves each offset into its own.
  const View<int32_t> offsets = arena.array<int32_t>(row_count_ + 2);
  std::fill(offsets.begin(), offsets.end(), 0);
  for (const int32_t id : bags.ids) {
    ++offsets[position_[id] + 2];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  const View<int32_t> readers = arena.array<int32_t>(bags.ids.size());
  const View<float> weights = arena.array<float>(bags.weights.size());
  const int64_t count = bags.count();
  for (int32_t bag = 0; bag < count; ++bag) {
    const int64_t end = bags.begin(bag + 1);
    for (int64_t entry = bags.begin(bag); entry < end; ++entry) {
      const int32_t target = offsets[position_[bags.ids[entry]] + 1]++;
      readers[target] = bag;
      if (!weights.empty()) weights[target] = bags.weights[entry];
      if (!origins.empty()) origins[target] = static_cast<int32_t>(entry);
    }
  }
  return {readers, 0, offsets.slice(0, row_count_ + 1), weights};
}

}  // namespace deepnlp::core
