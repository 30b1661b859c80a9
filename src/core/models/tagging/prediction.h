#pragma once

#include "models/tagging/window_cache.h"

namespace deepnlp::core {

/// The tags found for some sentences, token by token.
struct Tagging {
  /// Makes room, keeping any memory.
  void resize(const Sentences& sentences, bool with_confidence);

  /// The position in `tag_set.names()` of the tag of token `t`, whose sentence starts at `first`.
  int32_t name_at(const TagSet& tag_set, int64_t t, int64_t first) const {
    return tag_set.name_of(states[t], t > first ? states[t - 1] : TagSet::boundary);
  }

  Sentences names(const TagSet& tag_set, const Sentences& sentences) const;

  /// Appends the spans among one sentence's tokens, if the tags mark any.
  void find_spans(const TagSet& tag_set, Range tokens, std::vector<Span>& spans) const;

  /// The probability that all the given tokens have the states found for them.
  float confidence(int64_t begin, int64_t end) const;

  std::vector<int32_t> states;
  std::vector<float> probabilities;  ///< Two for each token, as `ChainConfidence` writes them.
};

class TaggerWorkspace final : public Workspace {
 public:
  explicit TaggerWorkspace(const Tagger& tagger);

  /// Tags the sentences in `which`, into a `Tagging` that has room for them.
  void predict(const Sentences& sentences, Range which, Tagging& out);

  size_t scratch_bytes() const override { return group_.capacity(); }

 private:
  Matrix score_group(const Sentences& sentences, int64_t first_sentence, Range tokens);
  Matrix score_block(const Sentences& sentences, int64_t first_sentence, Range tokens);
  void decode(const Sentences& sentences, Range which, const Matrix& scores, Tagging& out);

  const Tagger& tagger_;
  std::unique_ptr<Backend> backend_;
  int64_t block_tokens_;
  Tape block_;  ///< Lasts for a block of tokens.
  Tape group_;  ///< Lasts for a group of whole sentences.
  WindowCache cache_;
  Storage transitions_;
};

/// Tags all the sentences, sharing them among threads.
Tagging predict(const Tagger& tagger, WorkspacePool& pool, const Sentences& sentences,
                bool with_confidence, int threads);

}  // namespace deepnlp::core
