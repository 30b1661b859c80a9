#include "models/paraphrase/overlap.h"

#include <cmath>
#include <numeric>

#include "text/invisible.h"

namespace deepnlp::core {
namespace {

using Hashes = std::vector<uint64_t>;

float scaled_flag(bool flag) {
  return flag ? 1 : -1;
}

float scaled_share(double part, size_t whole) {
  return static_cast<float>(6 * (part / static_cast<double>(std::max<size_t>(whole, 1)) - 0.5));
}

float scaled_amount(double amount) {
  return static_cast<float>(2 * (std::log1p(amount) - 1));
}

/// Appends the less and then the greater of the two sides' values.
template <class OfSide>
void add_both(std::vector<float>& out, OfSide value_of) {
  const float a = value_of(0), b = value_of(1);
  out.insert(out.end(), {std::min(a, b), std::max(a, b)});
}

void make_set(Hashes& hashes) {
  std::sort(hashes.begin(), hashes.end());
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
}

/// Of two sorted lists.
size_t count_common(const Hashes& a, const Hashes& b) {
  Hashes both;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  return both.size();
}

Hashes sorted_ngrams(const Hashes& items, size_t n) {
  Hashes ngrams;
  for (size_t first = 0; first + n <= items.size(); ++first) {
    const auto extend = [](uint64_t hash, uint64_t item) { return mix64(hash + item); };
    ngrams.push_back(std::accumulate(&items[first], &items[first] + n, uint64_t{n}, extend));
  }
  std::sort(ngrams.begin(), ngrams.end());
  return ngrams;
}

void add_ngram_overlap(std::vector<float>& out, const Hashes& a, const Hashes& b, size_t n) {
  const Hashes ngrams[] = {sorted_ngrams(a, n), sorted_ngrams(b, n)};
  const auto common = static_cast<double>(count_common(ngrams[0], ngrams[1]));
  add_both(out, [&](int side) { return scaled_share(common, ngrams[side].size()); });
}

int32_t longest_common_subsequence(const Hashes& a, const Hashes& b) {
  std::vector<int32_t> above(b.size() + 1), row(b.size() + 1);
  for (const uint64_t item : a) {
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = item == b[j] ? above[j] + 1 : std::max(above[j + 1], row[j]);
    }
    above.swap(row);
  }
  return above.back();
}

/// How much the worst span of words lacks a counterpart: a clause that one sentence adds.
float worst_span(const std::vector<float>& nearest) {
  constexpr float near_enough = 0.4f;
  float worst = 0, current = 0;
  for (const float distance : nearest) {
    current = std::max(0.0f, current + distance - near_enough);
    worst = std::max(worst, current);
  }
  return worst;
}

void describe_matches(const NodeDistances& distances, std::vector<float>& out) {
  const int64_t nodes[] = {distances.rows(), distances.cols()};
  std::vector<float> words[2], phrases[2];
  for (const int side : {0, 1}) {
    const int64_t own = (nodes[side] + 1) / 2, others = (nodes[1 - side] + 1) / 2;
    words[side] = distances.nearest(side, {0, own}, {0, others});
    phrases[side] = distances.nearest(side, {own, nodes[side]}, {others, nodes[1 - side]});
  }
  add_both(out, [&](int side) {
    const double sum = std::accumulate(words[side].begin(), words[side].end(), 0.0);
    return scaled_share(sum, words[side].size());
  });
  add_both(out, [&](int side) {
    const std::vector<float>& own = words[side];
    return scaled_amount(std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
  });
  add_both(out, [&](int side) { return scaled_amount(worst_span(words[side])); });
  add_both(out, [&](int side) {
    const auto exact = std::count(phrases[side].begin(), phrases[side].end(), 0.0f);
    return scaled_share(static_cast<double>(exact), phrases[side].size());
  });
}

}  // namespace

bool has_digit(std::string_view word) {
  for (size_t at = 0; at < word.size(); at += decode(word, at).size) {
    if (decode(word, at).kind == CharClass::digit) return true;
  }
  return false;
}

Overlap::Overlap(const Sentences& sentences, int32_t first) {
  for (const int index : {0, 1}) {
    Side& side = sides_[index];
    const Range tokens = sentences.tokens_of(first + index);
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      std::string& word = side.words.emplace_back();
      fold(sentences.token(t), word);
      side.hashes.push_back(hash_key(word));
      if (t > tokens.begin) side.bytes.push_back(' ');
      side.bytes.insert(side.bytes.end(), word.begin(), word.end());
      if (has_digit(word)) side.numbers.push_back(side.hashes.back());
      const bool is_name =
          t > tokens.begin && decode(visible_word(sentences.token(t)), 0).kind == CharClass::upper;
      if (is_name) side.names.push_back(side.hashes.back());
    }
    side.vocabulary = side.hashes;
    for (Hashes* set : {&side.vocabulary, &side.numbers, &side.names}) {
      make_set(*set);
    }
  }
}

/// The flags: the same numbers or none, some in common, and one side's strictly among the other's.
void Overlap::describe_numbers(std::vector<float>& out) const {
  const Hashes &a = sides_[0].numbers, &b = sides_[1].numbers;
  const size_t common = count_common(a, b);
  const bool is_inside = a != b && common == std::min(a.size(), b.size());
  out.insert(out.end(), {scaled_flag(a == b), scaled_flag(common > 0), scaled_flag(is_inside)});
  add_both(out, [&](int side) {
    return scaled_amount(static_cast<double>(sides_[side].numbers.size() - common));
  });
}

void Overlap::describe_sequences(std::vector<float>& out) const {
  const Side &a = sides_[0], &b = sides_[1];
  const size_t shorter = std::min(a.words.size(), b.words.size());
  const size_t longer = std::max(a.words.size(), b.words.size());
  out.push_back(scaled_amount(static_cast<double>(longer - shorter)));
  out.push_back(scaled_share(static_cast<double>(shorter), longer));
  out.push_back(scaled_amount(static_cast<double>(shorter + longer) / 25));
  for (const size_t n : {1, 2, 3}) {
    add_ngram_overlap(out, a.hashes, b.hashes, n);
  }
  for (const size_t n : {1, 2, 3, 5}) {
    add_ngram_overlap(out, a.bytes, b.bytes, n);
  }
  const int32_t in_order = longest_common_subsequence(a.hashes, b.hashes);
  add_both(out, [&](int side) { return scaled_share(in_order, sides_[side].words.size()); });
}

void Overlap::describe(const NodeDistances& distances, std::vector<float>& out) const {
  describe_numbers(out);
  describe_sequences(out);
  add_both(out, [&](int side) {
    const Hashes& names = sides_[side].names;
    const size_t found = count_common(names, sides_[1 - side].vocabulary);
    return scaled_amount(static_cast<double>(names.size() - found));
  });
  describe_matches(distances, out);
}

StringList Overlap::word_keys() const {
  std::vector<std::pair<std::string_view, bool>> words;
  for (const int index : {0, 1}) {
    const Side &own = sides_[index], &other = sides_[1 - index];
    for (size_t t = 0; t < own.words.size(); ++t) {
      words.emplace_back(own.words[t], std::binary_search(other.vocabulary.begin(),
                                                          other.vocabulary.end(), own.hashes[t]));
    }
  }
  std::sort(words.begin(), words.end());
  words.erase(std::unique(words.begin(), words.end()), words.end());
  StringList keys;
  for (const auto& [word, is_shared] : words) {
    keys.push_back(is_shared ? '=' : '-', word);
  }
  return keys;
}

}  // namespace deepnlp::core
