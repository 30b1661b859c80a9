#include "models/encoder/window_cache.h"

#include <utility>

namespace deepnlp::core {
namespace {

constexpr int64_t cache_bytes = 20 << 20, most_entries = 1 << 16;

/// The cache also counts as full when its keys are this long, for text made of enormous tokens.
constexpr size_t most_key_bytes = 4 << 20;
constexpr size_t usual_key_bytes = 16;
constexpr size_t longest_kept_key = 32;

}  // namespace

WindowCache::WindowCache(const SequenceEncoder& encoder, Backend& backend, int64_t block_tokens)
    : encoder_(encoder), tape_(backend), block_tokens_(block_tokens) {
  join_layers();
  const Parameter* positions = encoder.positions().table;
  first_token_entry_ = first_position_entry + static_cast<int32_t>(positions ? positions->rows : 0);

  const int64_t entry_size = weights_.matrix.cols;
  const int64_t block_reach = block_tokens + encoder.window().size;
  const int64_t affordable = cache_bytes / (entry_size * backend.element_size());
  const int64_t capacity = std::max(std::min(affordable, most_entries), block_reach);
  products_ = backend.matrix(first_token_entry_ + capacity, entry_size);
  for (Vocabulary* keys : {&tokens_, &survivors_}) {
    keys->reserve(capacity, capacity * usual_key_bytes);
  }
  scratch_.extractor.reserve(encoder.lexicon().features(), block_reach);
  uses_.resize(capacity);
  fill_fixed_entries();
}

/// Makes [W_1 ... W_w] from each layer's [W_1; ...; W_w].
void WindowCache::join_layers() {
  const size_t floors = encoder_.floors().size();
  first_columns_ = {0};
  for (Floor floor = 0; floor < floors; ++floor) {
    const int64_t width = encoder_.is_cached(floor) ? encoder_.width(floor) : 0;
    first_columns_.push_back(first_columns_.back() + width);
  }

  Backend& backend = tape_.backend();
  const int64_t inputs = encoder_.words().width(), outputs = first_columns_.back();
  weights_ = backend.matrix(inputs, encoder_.window().size * outputs);
  for (Floor floor = 0; floor < floors; ++floor) {
    if (!encoder_.is_cached(floor)) continue;
    const Matrix& own = encoder_.floors()[floor].weights->value();
    for (int64_t place = 0; place < encoder_.window().size; ++place) {
      backend.copy(own.slice_rows(place * inputs, inputs),
                   weights_.matrix.slice_cols(place * outputs + first_columns_[floor], own.cols));
    }
  }
  packed_weights_ = backend.pack(weights_.matrix);
}

void WindowCache::fill_fixed_entries() {
  tape_.backend().fill(products_.matrix.slice_rows(0, first_position_entry), 0);
  if (encoder_.window().learns_padding) {
    const WordEncoder& words = encoder_.words();
    const WordInputs padding = words.look_up(tape_, tokens_.keys(), {0, 0}, true, scratch_);
    fill_entries(padding_entry, words.embed(tape_, padding));
  }
  if (const Parameter* positions = encoder_.positions().table) {
    fill_entries(first_position_entry, tape_.parameter(*positions));
  }
}

void WindowCache::fill_entries(int32_t first_entry, Tensor embeddings) {
  Product product = {embeddings.value(), weights_.matrix,
                     products_.matrix.slice_rows(first_entry, embeddings.rows())};
  product.packed_b = packed_weights_.get();
  tape_.backend().run(product);
}

void WindowCache::compute(const TokenBatch& batch, Floor floor, const Matrix& out) {
  // Row entry * window + p of this table holds that entry's e W_p.
  const int64_t rows = products_.matrix.rows * encoder_.window().size;
  const Matrix table = products_.matrix.reshape(rows, first_columns_.back())
                           .slice_cols(first_columns_[floor], out.cols);
  const SequenceEncoder::Step& layer = encoder_.floors()[floor];
  const Matrix bias = layer.bias ? layer.bias->value() : Matrix();
  for (int64_t first = 0; first < out.rows; first += block_tokens_) {
    const Range block = {first, std::min(first + block_tokens_, out.rows)};
    if (block.begin != block_.begin || block.end != block_.end) list_products(batch, block);
    const Matrix own = out.slice_rows(first, block.end - first);
    tape_.backend().run(BagSum{table, windows_, own, /*accumulate=*/false, bias, layer.function});
  }
}

void WindowCache::list_products(const TokenBatch& batch, Range block) {
  tape_.reset();
  const int64_t window = encoder_.window().size, radius = window / 2;
  const int64_t first = std::max<int64_t>(block.begin - radius, 0);
  const int64_t end = std::min<int64_t>(block.end + radius, batch.token_count());
  const View<int32_t> entries = tape_.host_array<int32_t>(end - first);
  look_up(*batch.tokens, static_cast<int32_t>(batch.first + first), entries);

  const int64_t positions = encoder_.positions().per_token, width = window * (1 + positions);
  const View<int32_t> rows = tape_.host_array<int32_t>((block.end - block.begin) * width);
  int32_t* next = rows.begin();
  const int32_t* sentence_end =
      std::upper_bound(batch.offsets.begin(), batch.offsets.end(), block.begin);
  for (int64_t t = block.begin; t < block.end; ++t) {
    if (t == *sentence_end) ++sentence_end;
    const Range sentence = {sentence_end[-1], sentence_end[0]};
    const auto list = [&](int32_t beyond, auto entry_at) {
      for (int64_t place = 0, at = t - radius; place < window; ++place, ++at) {
        const bool is_inside = at >= sentence.begin && at < sentence.end;
        *next++ = static_cast<int32_t>((is_inside ? entry_at(at) : beyond) * window + place);
      }
    };
    list(padding_entry, [&](int64_t at) { return entries[at - first]; });
    for (int64_t k = 0; k < positions; ++k) {
      list(zero_entry,
           [&](int64_t at) { return first_position_entry + batch.positions[at * positions + k]; });
    }
  }
  windows_ = tape_.to_device(HostBags{rows, width});
  block_ = block;
}

void WindowCache::look_up(const StringList& tokens, int32_t first, View<int32_t> entries) {
  const bool may_overflow = tokens_.size() + entries.size() > uses_.size();
  if (may_overflow || tokens_.keys().bytes().size() > most_key_bytes) evict();

  const int32_t known = tokens_.size();
  tokens_.find_all(tokens, first, entries);
  for (int32_t i = 0; i < static_cast<int32_t>(entries.size()); ++i) {
    if (entries[i] == Vocabulary::absent) entries[i] = tokens_.add(tokens[first + i]);
    uint8_t& uses = uses_[entries[i]];
    uses += uses < UINT8_MAX;
    entries[i] += first_token_entry_;
  }
  if (tokens_.size() == known) return;

  const WordEncoder& words = encoder_.words();
  const Range added = {known, tokens_.size()};
  const WordInputs inputs = words.look_up(tape_, tokens_.keys(), added, false, scratch_);
  fill_entries(first_token_entry_ + known, words.embed(tape_, inputs));
}

/// Tokens used more than once move to the front, where the commonest words soon settle. They may
/// fill three quarters of the cache, and the least used give way if there are more.
void WindowCache::evict() {
  const auto capacity = static_cast<int64_t>(uses_.size());
  const int64_t room = (capacity - block_tokens_ - encoder_.window().size) * 3 / 4;
  const auto used_more_than = [&](int uses) {
    return std::count_if(uses_.begin(), uses_.end(), [=](uint8_t own) { return own > uses; });
  };
  int threshold = 1;
  while (used_more_than(threshold) > room) {
    threshold *= 2;
  }

  survivors_.clear();
  for (int32_t token = 0; token < tokens_.size(); ++token) {
    const uint8_t uses = std::exchange(uses_[token], 0);
    if (uses <= threshold || tokens_[token].size() > longest_kept_key) continue;
    const int32_t place = survivors_.add(tokens_[token]);
    uses_[place] = uses / 2 + 1;
    if (place == token) continue;
    tape_.backend().copy(products_.matrix.slice_rows(first_token_entry_ + token, 1),
                         products_.matrix.slice_rows(first_token_entry_ + place, 1));
  }
  std::swap(tokens_, survivors_);
}

}  // namespace deepnlp::core
