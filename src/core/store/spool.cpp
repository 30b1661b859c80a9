#include "store/spool.h"

#include <cstdlib>

#include "base/memory.h"

namespace deepnlp::core {
namespace {

size_t chosen_part_bytes(size_t usual) {
  const char* text = std::getenv("DEEPNLP_PART_BYTES");
  if (!text) return usual;
  char* end = nullptr;
  const long long bytes = std::strtoll(text, &end, 10);
  if (*end != '\0' || bytes < 1024 || bytes > 1 << 28) {
    reject("DEEPNLP_PART_BYTES must be an integer from 1024 to ", 1 << 28, ", not '", text, "'");
  }
  return bytes;
}

}  // namespace

Spool::Spool(size_t part_bytes, size_t runs_in_part)
    : part_bytes_(chosen_part_bytes(part_bytes)), run_bytes_(part_bytes_ / runs_in_part) {}

void Spool::add(std::initializer_list<std::string_view> pieces) {
  if (recent_.size() >= part_bytes_) spill();
  size_t size = 0;
  for (const std::string_view piece : pieces) {
    size += piece.size();
  }
  const size_t start = bytes();
  size_t end = recent_.size();
  recent_.resize(end + round_up(size, 4));
  if (run_starts_.empty() || start - run_starts_.back() >= run_bytes_) {
    run_starts_.push_back(start);
  }
  for (const std::string_view piece : pieces) {
    end += piece.copy(recent_.data() + end, piece.size());
  }
}

void Spool::spill() {
  if (!spill_) spill_.emplace();
  spill_->file.write_at(spilled_, {recent_.data(), recent_.size()}, spill_->name);
  spilled_ += recent_.size();
  recent_.clear();
}

int32_t Spool::part_count() const {
  const size_t wanted = (bytes() + part_bytes_ - 1) / part_bytes_;
  return static_cast<int32_t>(std::max<size_t>(1, std::min(wanted, run_starts_.size())));
}

void Spool::read(int32_t part, std::optional<RandomKey> key, std::vector<char>& out) const {
  const size_t runs = run_starts_.size(), parts = part_count();
  std::vector<size_t> chosen;
  if (key) {
    // Each stripe of as many runs as there are parts gives one to each, from a random start.
    for (uint32_t stripe = 0; stripe * parts < runs; ++stripe) {
      const size_t size = std::min(parts, runs - stripe * parts);
      const size_t place = (part + key->below(static_cast<uint32_t>(parts), stripe)) % parts;
      if (place < size) chosen.push_back(stripe * parts + place);
    }
  } else {
    for (size_t run = runs * part / parts; run < runs * (part + 1) / parts; ++run) {
      chosen.push_back(run);
    }
  }

  out.clear();
  out.reserve(std::min(bytes(), part_bytes_));
  for (const size_t run : chosen) {
    const size_t begin = run_starts_[run], end = run + 1 < runs ? run_starts_[run + 1] : bytes();
    const size_t on_disk = std::clamp(spilled_, begin, end) - begin, at = out.size();
    out.resize(at + end - begin);
    if (on_disk > 0) spill_->file.read_at(begin, on_disk, &out[at], spill_->name);
    if (end > spilled_) {
      std::copy_n(&recent_[begin + on_disk - spilled_], end - begin - on_disk, &out[at + on_disk]);
    }
  }
}

}  // namespace deepnlp::core
