#include "models/tagging/prediction.h"

#include "base/interruption.h"
#include "models/words/windows.h"

namespace deepnlp::core {
namespace {

/// Tokens scored at a time: enough to fill the product's tiles, few enough to stay in cache.
constexpr int64_t block_tokens = 256;

/// The first of the sentences in `which` that starts at or after a token.
int64_t sentence_from(const Sentences& sentences, Range which, int64_t token) {
  const int32_t* offsets = sentences.offsets().data();
  return std::lower_bound(offsets + which.begin, offsets + which.end, token) - offsets;
}

/// Counted from the first token of `which`, and without the empty sentences.
View<const int32_t> sentence_starts(Tape& tape, const Sentences& sentences, Range which) {
  const View<int32_t> starts = tape.host_array<int32_t>(which.end - which.begin + 1);
  for (size_t i = 0; i < starts.size(); ++i) {
    starts[i] = sentences.offsets()[which.begin + i] - sentences.offsets()[which.begin];
  }
  return starts.slice(0, std::unique(starts.begin(), starts.end()) - starts.begin());
}

}  // namespace

TaggerWorkspace::TaggerWorkspace(const Tagger& tagger)
    : tagger_(tagger),
      backend_(make_backend(tagger.device(), 1)),
      block_tokens_(block_tokens * backend_->block_scale()),
      block_(*backend_),
      group_(*backend_),
      cache_(tagger, block_, block_tokens_ + tagger.shape().window) {
  for (int32_t task = 0; task < tagger.tasks().size(); ++task) {
    moves_.push_back(tagger.head(task).chain.upload_moves(block_));
  }
}

void TaggerWorkspace::predict(const Sentences& sentences, Range which, View<Tagging> out) {
  const std::vector<int32_t>& offsets = sentences.offsets();
  for (int64_t first = which.begin, last = 0; first < which.end; first = last) {
    // As many whole sentences as fit in a block, or one that takes several blocks.
    const int64_t begin = offsets[first];
    last = first + 1;
    while (last < which.end && offsets[last + 1] - begin <= block_tokens_) {
      ++last;
    }
    if (begin == offsets[last]) continue;

    if (tagger_.lists().columns() == 0) {
      tag_group(sentences, {first, last}, out, begin);
    } else {
      marked_.clear();
      tagger_.lists().mark(sentences, {first, last}, list_scratch_, marked_);
      tag_group(marked_, {0, marked_.size()}, out, begin);
    }
  }
}

void TaggerWorkspace::tag_group(const Sentences& sentences, Range which, View<Tagging> out,
                                int64_t first_token) {
  group_.reset();
  const Matrix layers = read_group(sentences, which);
  const View<const int32_t> starts = sentence_starts(group_, sentences, which);
  Tensor hidden;
  for (size_t task = 0; task < out.size(); ++task) {
    if (out[task].states.empty()) continue;
    if (!hidden || !tagger_.shape().shares_trunk) {
      const size_t trunk = tagger_.head(task).trunk;
      hidden = group_.constant(cache_.part_of(layers, trunk));
      if (const auto& lstm = tagger_.trunks()[trunk].recurrent) {
        hidden = (*lstm)(group_, hidden, starts, 0);
      }
    }
    const Matrix scores = tagger_.scores(group_, task, hidden).value();
    TagChain::decode(group_, scores, moves_[task].matrix, starts, out[task], first_token,
                     tagger_.head(task).temperature);
  }
}

/// The first layers of all the trunks, side by side.
Matrix TaggerWorkspace::read_group(const Sentences& sentences, Range which) {
  const Range tokens = {sentences.offsets()[which.begin], sentences.offsets()[which.end]};
  if (tokens.end - tokens.begin <= block_tokens_) return read_block(sentences, which.begin, tokens);
  const Matrix layers = group_.matrix(tokens.end - tokens.begin, cache_.bias().cols);
  for (int64_t t = tokens.begin; t < tokens.end; t += block_tokens_) {
    const int64_t count = std::min(block_tokens_, tokens.end - t);
    backend_->copy(read_block(sentences, which.begin, {t, t + count}),
                   layers.slice_rows(t - tokens.begin, count));
  }
  return layers;
}

Matrix TaggerWorkspace::read_block(const Sentences& sentences, int64_t sentence, Range tokens) {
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
  const Tensor layers = bag_sum(block_.constant(cache_.products()), {rows, window},
                                block_.constant(cache_.bias()), tagger_.trunks()[0].layer.function);
  return layers.value();
}

std::vector<Tagging> predict_tasks(const Tagger& tagger, WorkspacePool& pool,
                                   const Sentences& sentences,
                                   const std::vector<Tagging::Detail>& wanted, int threads) {
  tagger.check(sentences);
  std::vector<Tagging> out(wanted.size());
  for (size_t task = 0; task < out.size(); ++task) {
    out[task].resize(sentences.token_count(), wanted[task]);
  }
  const Range all = {0, sentences.size()};
  interruptible_for(threads, sentences.token_count(), 4 * block_tokens, [&](Range tokens, int) {
    const Range share = {sentence_from(sentences, all, tokens.begin),
                         sentence_from(sentences, all, tokens.end)};
    pool.use<TaggerWorkspace>(
        tagger, [&](TaggerWorkspace& workspace) { workspace.predict(sentences, share, out); });
  });
  return out;
}

Tagging predict(const Tagger& tagger, WorkspacePool& pool, const Sentences& sentences,
                Tagging::Detail detail, int threads, size_t task) {
  std::vector<Tagging::Detail> wanted(tagger.tasks().size(), Tagging::Detail::none);
  wanted[task] = detail;
  return std::move(predict_tasks(tagger, pool, sentences, wanted, threads)[task]);
}

}  // namespace deepnlp::core
