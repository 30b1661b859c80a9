#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/memory.h"

namespace deepnlp::core {

using ByteSink = std::function<void(std::string_view)>;

/// Bytes, aligned for any number, and whatever keeps them alive.
struct Bytes {
  static constexpr size_t block_size = 1 << 20;  ///< Model files' checksums depend on it.

  Buffer owner;
  size_t size = 0;
  bool is_mapped = false;

  /// Lets a mapped file's pages leave this process until they are next read.
  void release(std::string_view part) const;

  /// Visits a part a block at a time, and releases each.
  void for_each_block(std::string_view part, const ByteSink& visit) const;

  std::string_view view() const { return {reinterpret_cast<const char*>(owner.get()), size}; }
};

Bytes copy_bytes(std::string_view bytes);
Bytes map_file(const std::string& path);

/// Writable zeros in a `TemporaryFile`, so that they need not all be in memory.
Bytes map_temporary(size_t size);

bool file_exists(const std::string& path);

/// Writes beside `path` and renames, so that a failure or a kill leaves any earlier file intact.
void replace_file(const std::string& path, std::string_view contents);

/// The same for contents that `produce` hands over piece by piece.
void replace_file_from(const std::string& path,
                       const std::function<void(const ByteSink&)>& produce);

/// Fails as `replace_file` would, for a caller who would rather know before the work than after.
void require_writable(const std::string& path);

}  // namespace deepnlp::core
