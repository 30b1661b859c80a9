#include "models/tagging/prediction.h"

namespace deepnlp::core {
namespace {

/// Tokens scored at a time: enough to fill the product's tiles, few enough to stay in cache.
constexpr int64_t block_tokens = 256;

/// The first of the sentences in `which` that starts at or after a token.
int64_t sentence_from(const Sentences& sentences, Range which, int64_t token) {
  const int32_t* offsets = sentences.offsets().data();
  return std::lower_bound(offsets + which.begin, offsets + which.end, token) - offsets;
}

}  // namespace

void Tagging::resize(const Sentences& sentences, bool with_confidence) {
  states.resize(sentences.token_count());
  probabilities.resize(with_confidence ? 2 * states.size() : 0);
}

Sentences Tagging::names(const TagSet& tag_set, const Sentences& sentences) const {
  Sentences tags;
  for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
    const Range tokens = sentences.tokens_of(sentence);
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      tags.add_token(tag_set.names()[name_at(tag_set, t, tokens.begin)]);
    }
    tags.end_sentence();
  }
  return tags;
}

void Tagging::find_spans(const TagSet& tag_set, Range tokens, std::vector<Span>& spans) const {
  if (!tag_set.marks_spans()) return;
  core::find_spans(tokens, [&](int64_t t) { return tag_set.span_tag(states[t]); }, spans);
}

float Tagging::confidence(int64_t begin, int64_t end) const {
  float probability = probabilities[2 * (end - 1)];
  for (int64_t t = begin; t + 1 < end; ++t) {
    probability *= probabilities[2 * t + 1];
  }
  return std::min(probability, 1.0f);
}

TaggerWorkspace::TaggerWorkspace(const Tagger& tagger)
    : tagger_(tagger),
      backend_(make_backend(tagger.device(), 1)),
      block_tokens_(block_tokens * backend_->block_scale()),
      block_(*backend_),
      group_(*backend_),
      cache_(tagger, block_, block_tokens_ + tagger.shape().window) {
  if (tagger.independent_tags()) return;
  transitions_ = tagger.upload_mask(*backend_);
  backend_->copy(tagger.transitions(block_, transitions_.matrix).value(), transitions_.matrix);
}

void TaggerWorkspace::predict(const Sentences& sentences, Range which, Tagging& out) {
  const std::vector<int32_t>& offsets = sentences.offsets();
  for (int64_t first = which.begin, last = 0; first < which.end; first = last) {
    // As many whole sentences as fit in a block, or one that takes several blocks.
    const int64_t begin = offsets[first];
    last = first + 1;
    while (last < which.end && offsets[last + 1] - begin <= block_tokens_) {
      ++last;
    }
    const int64_t end = offsets[last];
    if (begin == end) continue;

    group_.reset();
    decode(sentences, {first, last}, score_group(sentences, first, {begin, end}), out);
  }
}

Matrix TaggerWorkspace::score_group(const Sentences& sentences, int64_t sentence, Range tokens) {
  if (tokens.end - tokens.begin <= block_tokens_) return score_block(sentences, sentence, tokens);
  const Matrix scores = group_.matrix(tokens.end - tokens.begin, tagger_.tag_set().state_count());
  for (int64_t t = tokens.begin; t < tokens.end; t += block_tokens_) {
    const int64_t count = std::min(block_tokens_, tokens.end - t);
    backend_->copy(score_block(sentences, sentence, {t, t + count}),
                   scores.slice_rows(t - tokens.begin, count));
  }
  return scores;
}

Matrix TaggerWorkspace::score_block(const Sentences& sentences, int64_t sentence, Range tokens) {
  const int64_t window = tagger_.shape().window;
  block_.reset();

  // Only a sentence that takes several blocks has neighbours outside this one.
  const Range own = sentences.tokens_of(sentence);
  const Range reach = {std::max(own.begin, tokens.begin - window / 2),
                       std::max(tokens.end, std::min(own.end, tokens.end + window / 2))};
  const View<int32_t> entries = block_.host_array<int32_t>(reach.end - reach.begin);
  cache_.look_up(sentences, reach, entries);

  const View<int32_t> rows = block_.host_array<int32_t>((tokens.end - tokens.begin) * window);
  const auto product_row = [&](int64_t position, int64_t place) {
    const int32_t entry =
        position < 0 ? WindowCache::padding_entry : entries[position - reach.begin];
    return entry * window + place;
  };
  for (int64_t t = tokens.begin; t < tokens.end; ++t) {
    while (sentences.tokens_of(sentence).end <= t) {
      ++sentence;
    }
    fill_window(t, sentences.tokens_of(sentence), window, &rows[(t - tokens.begin) * window],
                product_row);
  }

  const Layer& layer = tagger_.network().first_layer();
  const Tensor hidden = bag_sum(block_, block_.constant(cache_.products()), {rows, window},
                                block_.parameter(layer.bias), layer.function);
  return tagger_.network().after_first_layer(block_, hidden, 0).value();
}

void TaggerWorkspace::decode(const Sentences& sentences, Range which, const Matrix& scores,
                             Tagging& out) {
  const int32_t first_token = sentences.offsets()[which.begin];
  auto* states = group_.device_array<int32_t>(scores.rows);
  const Matrix probabilities = out.probabilities.empty() ? Matrix() : group_.matrix(scores.rows, 2);

  if (tagger_.independent_tags()) {
    backend_->run(ArgMax{scores, states});
    if (probabilities) {
      backend_->run(Softmax{scores, scores});
      backend_->run(ArgMax{scores, group_.device_array<int32_t>(scores.rows),
                           probabilities.slice_cols(0, 1)});
      backend_->copy(probabilities.slice_cols(0, 1), probabilities.slice_cols(1, 1));
    }
  } else {
    const View<int32_t> starts = group_.host_array<int32_t>(which.end - which.begin + 1);
    for (size_t i = 0; i < starts.size(); ++i) {
      starts[i] = sentences.offsets()[which.begin + i] - first_token;
    }
    const int64_t non_empty = std::unique(starts.begin(), starts.end()) - starts.begin() - 1;
    const Chains chains = {scores, transitions_.matrix, non_empty, group_.to_device(starts)};
    backend_->run(ChainDecode{chains, states});
    if (probabilities) backend_->run(ChainConfidence{chains, states, probabilities});
  }
  backend_->copy_to_host(states, &out.states[first_token], scores.rows * sizeof(int32_t));
  if (probabilities) backend_->download(probabilities, &out.probabilities[2 * size_t(first_token)]);
}

Tagging predict(const Tagger& tagger, WorkspacePool& pool, const Sentences& sentences,
                bool with_confidence, int threads) {
  tagger.lexicon().check(sentences);
  Tagging out;
  out.resize(sentences, with_confidence);
  const Range all = {0, sentences.size()};
  parallel_for(threads, sentences.token_count(), 4 * block_tokens, [&](Range tokens, int) {
    const Range share = {sentence_from(sentences, all, tokens.begin),
                         sentence_from(sentences, all, tokens.end)};
    pool.use<TaggerWorkspace>(
        tagger, [&](TaggerWorkspace& workspace) { workspace.predict(sentences, share, out); });
  });
  return out;
}

}  // namespace deepnlp::core
