#include "models/rewriting/sealed_dictionary.h"

#include <algorithm>

namespace deepnlp::core {
namespace {

/// It is its own inverse. The stream depends on the 32 bits of the hash that are not stored too.
void mask(uint64_t hash, std::string& value) {
  for (size_t at = 0; at < value.size(); ++at) {
    value[at] ^= static_cast<char>(RandomKey{hash}.split(at).value);
  }
}

}  // namespace

SealedDictionary::SealedDictionary(const Archive& file, const std::string& name)
    : hashes_(file.vector<uint32_t>(name + ".hashes")),
      offsets_(file.vector<uint32_t>(name + ".offsets")),
      bytes_(file.vector<char>(name + ".bytes")) {
  const bool fits = offsets_.size() == hashes_.size() + 1 && offsets_.back() == bytes_.size() &&
                    std::is_sorted(offsets_.begin(), offsets_.end()) &&
                    std::is_sorted(hashes_.begin(), hashes_.end());
  if (!fits) file.damaged("dictionary ", name, " is inconsistent");
}

void SealedDictionary::write(ArchiveWriter& file, const std::string& name) const {
  file.add<uint32_t>(name + ".hashes", hashes_);
  file.add<uint32_t>(name + ".offsets", offsets_);
  file.add<char>(name + ".bytes", bytes_);
}

void SealedDictionary::update(const Changes& changes) {
  std::map<uint32_t, std::string> entries;
  for (size_t entry = 0; entry < hashes_.size(); ++entry) {
    entries[hashes_[entry]] = sealed_value(entry);
  }
  for (const auto& [key, value] : changes) {
    const uint64_t hash = hash_key(key);
    mask(hash, entries[static_cast<uint32_t>(hash)] = value);
  }
  *this = {};
  for (const auto& [hash, value] : entries) {
    if (value.empty()) continue;
    hashes_.push_back(hash);
    bytes_.insert(bytes_.end(), value.begin(), value.end());
    offsets_.push_back(static_cast<uint32_t>(bytes_.size()));
  }
}

bool SealedDictionary::find(std::string_view key, std::string& value) const {
  const uint64_t hash = hash_key(key);
  const auto found = std::lower_bound(hashes_.begin(), hashes_.end(), static_cast<uint32_t>(hash));
  if (found == hashes_.end() || *found != static_cast<uint32_t>(hash)) return false;
  value = sealed_value(found - hashes_.begin());
  mask(hash, value);
  return true;
}

}  // namespace deepnlp::core
