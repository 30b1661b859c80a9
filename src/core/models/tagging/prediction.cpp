#include "models/tagging/prediction.h"

#include "base/interruption.h"

namespace deepnlp::core {
namespace {

/// Tokens tagged at a time: enough to fill the product's tiles, few enough to stay in cache.
constexpr int64_t tagged_at_once = 256;

/// The first sentence that starts at or after a token.
int64_t sentence_from(const Sentences& sentences, int64_t token) {
  const std::vector<int32_t>& offsets = sentences.offsets();
  return std::lower_bound(offsets.begin(), offsets.end() - 1, token) - offsets.begin();
}

}  // namespace

TaggerWorkspace::TaggerWorkspace(const Tagger& tagger)
    : EncoderWorkspace(tagger, tagged_at_once), tagger_(tagger) {
  for (int32_t task = 0; task < tagger.tasks().size(); ++task) {
    transitions_.push_back(tagger.head(task).crf().upload_transitions(tape()));
  }
}

void TaggerWorkspace::predict(const Sentences& sentences, Range which, View<Tagging> out) {
  const std::vector<int32_t>& offsets = sentences.offsets();
  const bool has_lists = tagger_.lists().columns() > 0;
  for (int64_t first = which.begin, last = 0; first < which.end; first = last) {
    // A batch has as many whole sentences as fit in a block, or one that is longer.
    last = first + 1;
    while (last < which.end && offsets[last + 1] - offsets[first] <= block_tokens()) {
      ++last;
    }
    if (offsets[first] == offsets[last]) continue;

    if (has_lists) {
      marked_.clear();
      tagger_.lists().mark(sentences, {first, last}, list_scratch_, marked_);
    }
    Encoding encoding =
        has_lists ? encode(marked_, {0, marked_.size()}) : encode(sentences, {first, last});
    for (size_t task = 0; task < out.size(); ++task) {
      if (out[task].states.empty()) continue;
      tagger_.head(task).decode(encoding, transitions_[task].matrix, out[task], offsets[first]);
    }
  }
}

std::vector<Tagging> predict_tasks(const Tagger& tagger, const Sentences& sentences,
                                   const std::vector<Tagging::Detail>& wanted, int threads) {
  tagger.check(sentences);
  std::vector<Tagging> out(wanted.size());
  for (size_t task = 0; task < out.size(); ++task) {
    out[task].resize(sentences.token_count(), wanted[task]);
  }
  interruptible_for(threads, sentences.token_count(), 4 * tagged_at_once, [&](Range tokens, int) {
    const Range share = {sentence_from(sentences, tokens.begin),
                         sentence_from(sentences, tokens.end)};
    tagger.workspaces().use<TaggerWorkspace>(
        tagger, [&](TaggerWorkspace& workspace) { workspace.predict(sentences, share, out); });
  });
  return out;
}

Tagging predict(const Tagger& tagger, const Sentences& sentences, Tagging::Detail detail,
                int threads, size_t task) {
  std::vector<Tagging::Detail> wanted(tagger.tasks().size(), Tagging::Detail::none);
  wanted[task] = detail;
  return std::move(predict_tasks(tagger, sentences, wanted, threads)[task]);
}

}  // namespace deepnlp::core
