#pragma once

#include <string>
#include <string_view>

#include "base/memory.h"

namespace deepnlp::core {

/// Read-only bytes, aligned for any number, and whatever keeps them alive.
struct Bytes {
  Buffer owner;
  size_t size = 0;
  bool is_mapped = false;

  /// Lets a mapped file's pages leave this process until they are next read.
  void release(std::string_view part) const;

  std::string_view view() const { return {reinterpret_cast<const char*>(owner.get()), size}; }
};

Bytes copy_bytes(std::string_view bytes);
Bytes map_file(const std::string& path);
bool file_exists(const std::string& path);

/// Writes beside `path` and renames, so that a failure or a kill leaves any earlier file intact.
void replace_file(const std::string& path, std::string_view contents);

/// Fails as `replace_file` would, for a caller who would rather know before the work than after.
void require_writable(const std::string& path);

}  // namespace deepnlp::core
