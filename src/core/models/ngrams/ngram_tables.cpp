#include "models/ngrams/ngram_tables.h"

namespace deepnlp::core {
namespace {

size_t stride_for(bool is_highest) {
  return is_highest ? offsetof(NgramTable::Entry, backoff) : sizeof(NgramTable::Entry);
}

/// Half the slots of a small table are for overflow, which is more than it has n-grams.
constexpr uint64_t most_overflow = 1024;

uint64_t homes_among(uint64_t slots) {
  return slots - std::min(slots / 2, most_overflow);
}

uint64_t slots_for(int64_t count) {
  constexpr double load = 0.7;
  if (count > NgramTable::most_ngrams) {
    reject("there are ", count, " n-grams of one order; the most is ", NgramTable::most_ngrams);
  }
  const auto homes = 1 + static_cast<uint64_t>(static_cast<double>(count) / load);
  return homes + std::min(homes, most_overflow);
}

NgramTables::Context context_in(const std::byte* state, size_t k) {
  using Context = NgramTables::Context;
  return load_unaligned<Context>(reinterpret_cast<const char*>(state) + k * sizeof(Context));
}

Bytes zeroed_bytes(size_t size, NgramTable::Memory memory) {
  if (memory == NgramTable::Memory::temporary_file) return map_temporary(size);
  const Bytes bytes = {allocate_host(size), size};
  std::memset(bytes.owner.get(), 0, size);
  return bytes;
}

}  // namespace

NgramTable::NgramTable(int64_t count, bool is_highest, Memory memory)
    : stride_(stride_for(is_highest)),
      bytes_(zeroed_bytes(slots_for(count) * stride_, memory)),
      homes_(homes_among(slots())) {}

NgramTable::NgramTable(const Archive& file, const std::string& name, bool is_highest)
    : stride_(stride_for(is_highest)),
      bytes_(file.share_bytes<uint32_t>(name)),
      homes_(homes_among(slots())) {
  const bool is_whole = size_t{slots()} * stride_ == bytes_.size && slots() >= 2;
  if (!is_whole || load_unaligned<uint64_t>(at(slots())) != 0) {
    file.damaged("tensor ", name, " is not a table of n-grams");
  }
}

void NgramTable::write(ArchiveWriter& file, const std::string& name) const {
  file.share<uint32_t>(name, bytes_, {slots(), static_cast<int64_t>(stride_ / sizeof(uint32_t))});
}

NgramId NgramTable::insert(const Entry& entry) {
  NgramId id = home(entry.context, entry.word);
  for (; load_unaligned<uint64_t>(at(id)) != 0; ++id) {
    if (load_unaligned<uint64_t>(at(id)) == key_of(entry.context, entry.word)) return no_ngram;
  }
  if (id == slots()) reject("too many n-grams have the same hash");
  std::memcpy(const_cast<char*>(at(id)), &entry, stride_);
  return id;
}

NgramTables::NgramTables(const Archive& file, int32_t words, int64_t order) : unigrams(words) {
  std::memcpy(unigrams.data(), file.share<float>("ngrams.1", {words, 2}).get(),
              words * sizeof(Unigram));
  for (int64_t n = 2; n <= order; ++n) {
    tables.emplace_back(file, join("ngrams.", n), n == order);
  }
}

void NgramTables::write(ArchiveWriter& file) const {
  file.share<float>("ngrams.1", copy_bytes(as_bytes(unigrams)),
                    {static_cast<int64_t>(unigrams.size()), 2});
  for (int64_t n = 2; n <= order(); ++n) {
    tables[n - 2].write(file, join("ngrams.", n));
  }
}

void NgramTables::begin(std::byte* state) const {
  const Context start = {LanguageWords::boundary + 1, unigrams[LanguageWords::boundary].backoff};
  std::memset(state, 0, state_bytes());
  if (!tables.empty()) std::memcpy(state, &start, sizeof start);
}

void NgramTables::prefetch(const std::byte* state, int32_t word) const {
  for (size_t k = 0; k < tables.size(); ++k) {
    const NgramId context = context_in(state, k).id;
    if (context != no_ngram) tables[k].prefetch(tables[k].home(context, word));
  }
}

/// No order's search depends on another's, so all their cache misses overlap.
float NgramTables::advance(const std::byte* state, int32_t word, std::byte* next) const {
  prefetch(state, word);
  const size_t count = tables.size();
  float score = unigrams[word].score;
  Context shorter = {static_cast<NgramId>(word + 1), unigrams[word].backoff};
  for (size_t k = 0; k < count; ++k) {
    const Context context = context_in(state, k);
    std::memcpy(next + k * sizeof shorter, &shorter, sizeof shorter);
    shorter = {};
    if (context.id == no_ngram) continue;
    const NgramId found = tables[k].find(context.id, word);
    if (found == no_ngram) {
      score += context.backoff;
    } else {
      const NgramTable::Entry entry = tables[k][found];
      score = entry.score;
      shorter = {found, entry.backoff};
    }
  }
  if (word == LanguageWords::boundary || count == 0) begin(next);
  return score;
}

}  // namespace deepnlp::core
