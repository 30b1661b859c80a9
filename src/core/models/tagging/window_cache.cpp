#include "models/tagging/window_cache.h"

#include <utility>

namespace deepnlp::core {
namespace {

constexpr int64_t cache_bytes = 20 << 20;

/// The cache also counts as full when its keys are this long, for text made of enormous tokens.
constexpr size_t most_key_bytes = 4 << 20;
constexpr size_t usual_key_bytes = 16;
constexpr size_t longest_kept_key = 32;

/// Where each trunk's first layer starts among them all, and where the last one ends.
std::vector<int64_t> trunk_starts(const Tagger& tagger) {
  std::vector<int64_t> starts = {0};
  for (const Tagger::Trunk& trunk : tagger.trunks()) {
    starts.push_back(starts.back() + trunk.layer.bias.cols);
  }
  return starts;
}

}  // namespace

/// Makes [W_1 ... W_w] from each first layer's [W_1; ...; W_w].
void WindowCache::join_layers() {
  Backend& backend = tape_.backend();
  const int64_t inputs = tagger_.shape().token_width(), outputs = starts_.back();
  weights_ = backend.matrix(inputs, tagger_.shape().window * outputs);
  bias_ = backend.matrix(1, outputs);
  for (size_t trunk = 0; trunk < tagger_.trunks().size(); ++trunk) {
    const Layer& layer = tagger_.trunks()[trunk].layer;
    backend.copy(layer.bias.value(), part_of(bias_.matrix, trunk));
    for (int64_t place = 0; place < tagger_.shape().window; ++place) {
      backend.copy(layer.weights.value().slice_rows(place * inputs, inputs),
                   part_of(weights_.matrix.slice_cols(place * outputs, outputs), trunk));
    }
  }
  packed_weights_ = backend.pack(weights_.matrix);
}

WindowCache::WindowCache(const Tagger& tagger, Tape& tape, int64_t tokens_per_call)
    : tagger_(tagger),
      tape_(tape),
      starts_(trunk_starts(tagger)),
      tokens_per_call_(tokens_per_call) {
  join_layers();
  Backend& backend = tape.backend();
  const int64_t entry_size = weights_.matrix.cols;
  const int64_t entries =
      std::min<int64_t>(cache_bytes / (entry_size * backend.element_size()), 1 << 16);
  products_ = backend.matrix(std::max(entries, 1 + tokens_per_call), entry_size);
  for (Vocabulary* keys : {&tokens_, &survivors_}) {
    keys->reserve(products_.matrix.rows, products_.matrix.rows * usual_key_bytes);
  }
  extractor_.reserve(tagger.lexicon().features(), tokens_per_call);
  uses_.resize(products_.matrix.rows);

  const std::vector<float> no_vector(tagger.lexicon().vector_dim());
  fill_entries(padding_entry, tagger.lexicon().padding(), no_vector);
}

Matrix WindowCache::products() const {
  const int64_t window = tagger_.shape().window;
  return products_.matrix.reshape(products_.matrix.rows * window, products_.matrix.cols / window);
}

void WindowCache::look_up(const Sentences& sentences, Range tokens, View<int32_t> entries) {
  const bool may_overflow =
      1 + tokens_.size() + (tokens.end - tokens.begin) > products_.matrix.rows;
  if (may_overflow || tokens_.keys().bytes().size() > most_key_bytes) evict();

  const int32_t known = tokens_.size();
  tokens_.find_all(sentences.tokens(), static_cast<int32_t>(tokens.begin), entries);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (entries[i] == Vocabulary::absent) {
      entries[i] = tokens_.add(sentences.token(tokens.begin + i));
    }
    uint8_t& uses = uses_[entries[i]++];
    uses += uses < UINT8_MAX;
  }
  if (tokens_.size() > known) compute_from(known);
}

/// Tokens used more than once move to the front, where the commonest words soon settle. They may
/// fill three quarters of the cache, and the least used give way if there are more.
void WindowCache::evict() {
  const int64_t room = (products_.matrix.rows - 1 - tokens_per_call_) * 3 / 4;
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
    tape_.backend().copy(products_.matrix.slice_rows(1 + token, 1),
                         products_.matrix.slice_rows(1 + place, 1));
  }
  std::swap(tokens_, survivors_);
}

void WindowCache::compute_from(int32_t first_token) {
  const Lexicon& lexicon = tagger_.lexicon();
  const int32_t count = tokens_.size() - first_token;
  const View<int32_t> ids = tape_.host_array<int32_t>(count * lexicon.slots());
  const View<float> vectors = tape_.host_array<float>(count * lexicon.vector_dim());
  lexicon.look_up(tokens_.keys(), first_token, extractor_, ids);
  for (int32_t i = 0; lexicon.vectors() && i < count; ++i) {
    lexicon.look_up_vector(tokens_[first_token + i], &vectors[i * lexicon.vector_dim()], scratch_);
  }
  fill_entries(1 + first_token, ids, vectors);
}

void WindowCache::fill_entries(int32_t first_entry, View<const int32_t> ids,
                               View<const float> vectors) {
  const Lexicon& lexicon = tagger_.lexicon();
  const int64_t count = static_cast<int64_t>(ids.size()) / lexicon.slots();
  const Tensor pretrained =
      lexicon.vectors() ? tape_.input(vectors.data(), count, lexicon.vector_dim()) : Tensor();
  const Matrix embedded = tagger_.embed(tape_, ids, pretrained).value();
  Product product = {embedded, weights_.matrix, products_.matrix.slice_rows(first_entry, count)};
  product.packed_b = packed_weights_.get();
  tape_.backend().run(product);
}

}  // namespace deepnlp::core
