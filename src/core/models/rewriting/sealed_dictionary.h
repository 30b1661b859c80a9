#pragma once

#include <map>

#include "store/archive.h"

namespace deepnlp::core {

/// A dictionary that cannot be listed. It keeps a 32-bit hash of each key, and the value masked by
/// a stream of bytes that the key seeds, so only someone who has a key can read its entry.
class SealedDictionary {
 public:
  /// An empty value removes the key.
  using Changes = std::map<std::string, std::string>;

  SealedDictionary() = default;
  SealedDictionary(const Archive& file, const std::string& name);
  void write(ArchiveWriter& file, const std::string& name) const;

  bool empty() const { return hashes_.empty(); }
  void update(const Changes& changes);

  /// Replaces `value`. A rare key shares another's hash, and then gets noise.
  bool find(std::string_view key, std::string& value) const;

 private:
  std::string_view sealed_value(size_t entry) const {
    return as_bytes(bytes_).substr(offsets_[entry], offsets_[entry + 1] - offsets_[entry]);
  }

  std::vector<uint32_t> hashes_;  ///< Sorted.
  std::vector<uint32_t> offsets_ = {0};
  std::vector<char> bytes_;
};

}  // namespace deepnlp::core
