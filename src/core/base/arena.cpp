#include "base/arena.h"

#include <algorithm>

#include "base/poison.h"

namespace deepnlp::core {

std::byte* Arena::allocate(size_t bytes) {
  constexpr size_t smallest_block = 64 << 10;
  const size_t wanted = bytes;
  bytes = round_up(bytes + checks_addresses * cache_line, cache_line);
  if (bytes > room_ || blocks_.empty()) add_block(std::max({bytes, capacity_ / 2, smallest_block}));
  std::byte* start = next_;
  next_ += bytes;
  room_ -= bytes;
  unpoison(start, wanted);
  return start;
}

void Arena::reset() {
  if (blocks_.size() == 1) {
    next_ = blocks_.front().get();
    room_ = capacity_;
    poison(next_, room_);
  } else if (!blocks_.empty()) {
    const size_t total = capacity_;
    blocks_.clear();
    capacity_ = 0;
    add_block(total);
  }
}

void Arena::add_block(size_t bytes) {
  blocks_.push_back(allocator_(bytes));
  next_ = blocks_.back().get();
  room_ = bytes;
  capacity_ += bytes;
  poison(next_, room_);
}

}  // namespace deepnlp::core
