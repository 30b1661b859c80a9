#pragma once

#include <optional>
#include <vector>

#include "base/random.h"
#include "deepnlp/view.h"
#include "store/descriptor.h"

namespace deepnlp::core {

/// Records that are written once and read many times, in bounded memory. What outgrows one part
/// goes to a temporary file.
class Spool {
 public:
  /// DEEPNLP_PART_BYTES overrides the size of a part.
  explicit Spool(size_t part_bytes = size_t{32} << 20, size_t runs_in_part = 1024);

  /// Adds one record, which is these pieces and then zeros up to a multiple of 4 bytes.
  void add(std::initializer_list<std::string_view> pieces);

  size_t bytes() const { return spilled_ + recent_.size(); }
  int32_t part_count() const;

  /// Replaces `out` with a part's records. With a key, a part is short runs of records from all
  /// over the data, which may therefore be sorted. Either way, the parts hold each record once.
  void read(int32_t part, std::optional<RandomKey> key, std::vector<char>& out) const;

 private:
  void spill();

  size_t part_bytes_, run_bytes_;
  std::vector<size_t> run_starts_;
  std::vector<char> recent_;
  size_t spilled_ = 0;
  std::optional<TemporaryFile> spill_;
};

}  // namespace deepnlp::core
