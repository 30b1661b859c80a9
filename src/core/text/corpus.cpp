#include "text/corpus.h"

#include "base/parallel.h"
#include "text/folded_words.h"

namespace deepnlp::core {
namespace {

/// The words follow it.
struct SegmentHeader {
  uint8_t before, size, after, unused;
};

}  // namespace

Corpus::Corpus(Tokenizer tokenizer) : tokenizer_(tokenizer), counts_(1), spool_(2 << 20, 64) {
  words_.add("");
}

void Corpus::add(View<const std::string_view> texts, int threads) {
  end_text();
  add_pieces(texts, false, threads);
}

void Corpus::add_lines(std::string_view lines, int threads) {
  std::vector<std::string_view> texts;
  for (size_t begin = 0, end = 0; begin <= lines.size(); begin = end + 1) {
    end = std::min(lines.size(), lines.find('\n', begin));
    texts.push_back(lines.substr(begin, end - begin));
  }
  add_pieces(texts, true, threads);
}

/// Threads find the known words, and one numbers the new ones, so that their order is fixed.
void Corpus::add_pieces(View<const std::string_view> texts, bool last_goes_on, int threads) {
  const size_t count = std::clamp<size_t>(texts.size() / 16, 1, threads);
  if (shares_.size() < count) shares_.resize(count);
  parallel_for(threads, static_cast<int64_t>(count), 1, [&](Range range, int) {
    for (int64_t s = range.begin; s < range.end; ++s) {
      const size_t first = texts.size() * s / count, end = texts.size() * (s + 1) / count;
      look_up(texts.slice(first, end - first), shares_[s]);
    }
  });
  size_t remaining = texts.size();
  for (const Share& share : View<const Share>(shares_.data(), count)) {
    int32_t token = 0;
    for (const int32_t end : share.ends) {
      for (; token < end; ++token) {
        append(share.ids[token], share.tokens[token]);
      }
      if (--remaining > 0 || !last_goes_on) end_text();
    }
  }
}

void Corpus::look_up(View<const std::string_view> texts, Share& share) const {
  share.tokens.clear();
  share.ends.clear();
  for (const std::string_view text : texts) {
    find_words(tokenizer_, text, share.spans);
    for (const TokenSpan& span : share.spans) {
      share.tokens.push_back(text.substr(span.begin, span.end - span.begin));
    }
    share.ends.push_back(share.tokens.size());
  }
  share.ids.resize(share.tokens.size());
  words_.find_all(share.tokens, 0, share.ids);
}

int32_t Corpus::number_of(std::string_view word) {
  const int32_t id = words_.size() < most_words ? words_.add(word) : std::max(0, words_.find(word));
  counts_.resize(words_.size());
  return id;
}

inline void Corpus::append(int32_t id, std::string_view word) {
  if (id == Vocabulary::absent) id = number_of(word);
  ++counts_[id];
  pending_.push_back(id);
  if (pending_.size() == size_t{segment_tokens + margin} + written_) write_segment(segment_tokens);
}

void Corpus::write_segment(int32_t size) {
  const int32_t end = written_ + size;
  const SegmentHeader header = {static_cast<uint8_t>(written_), static_cast<uint8_t>(size),
                                static_cast<uint8_t>(pending_.size() - end), 0};
  spool_.add({as_bytes(View<const SegmentHeader>(&header, 1)), as_bytes(pending_)});
  fingerprint_ = checksum(as_bytes(pending_), fingerprint_);
  token_count_ += size;
  written_ = std::min(end, margin);
  pending_.erase(pending_.begin(), pending_.begin() + end - written_);
}

void Corpus::end_text() {
  const int32_t size = static_cast<int32_t>(pending_.size()) - written_;
  if (size > 0) write_segment(size);
  pending_.clear();
  written_ = 0;
}

void Corpus::join(Cluster& cluster) {
  end_text();
  const auto spellings = cluster.gather(as_bytes(words_.keys().bytes()));
  const auto offsets = cluster.gather_lists<int32_t>(words_.keys().offsets());
  const auto counts = cluster.gather_lists<int64_t>(counts_);
  const uint64_t own = fingerprint();
  fingerprint_ = 0;
  for (const std::string& bytes : cluster.gather(as_bytes(View<const uint64_t>(&own, 1)))) {
    fingerprint_ = checksum(bytes, fingerprint_);
  }
  words_.clear();
  counts_.clear();
  token_count_ = 0;
  for (int rank = 0; rank < cluster.size; ++rank) {
    for (size_t word = 0; word < counts[rank].size(); ++word) {
      const int32_t begin = offsets[rank][word], end = offsets[rank][word + 1];
      const int32_t id = number_of(std::string_view(spellings[rank]).substr(begin, end - begin));
      counts_[id] += counts[rank][word];
      token_count_ += counts[rank][word];
      if (rank == cluster.rank) joined_numbers_.push_back(id);
    }
  }
}

void Corpus::require_whole(const char* what) const {
  if (is_share()) reject(what, " needs all the text in each process");
}

void Corpus::read(int32_t part, std::optional<RandomKey> key, View<const int32_t> numbers,
                  Part& out) const {
  spool_.read(part, key, out.bytes);
  out.segments.clear();
  for (size_t at = 0; at < out.bytes.size();) {
    const auto header = load_unaligned<SegmentHeader>(&out.bytes[at]);
    const View<int32_t> words = {reinterpret_cast<int32_t*>(&out.bytes[at + sizeof header]),
                                 static_cast<size_t>(header.before + header.size + header.after)};
    for (int32_t& word : words) {
      word = numbers[is_share() ? joined_numbers_[word] : word];
    }
    out.segments.push_back({words, header.before, header.before + header.size});
    at += sizeof header + words.bytes();
  }
}

}  // namespace deepnlp::core
