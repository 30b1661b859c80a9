#pragma once

#include "models/tagging/window_cache.h"

namespace deepnlp::core {

class TaggerWorkspace final : public Workspace {
 public:
  explicit TaggerWorkspace(const Tagger& tagger);

  /// Tags the sentences in `which`, for each task whose `Tagging` has room for them.
  void predict(const Sentences& sentences, Range which, View<Tagging> out);

  size_t scratch_bytes() const override { return group_.capacity(); }

 private:
  void tag_group(const Sentences& sentences, Range which, View<Tagging> out, int64_t first_token);
  Matrix read_group(const Sentences& sentences, Range which);
  Matrix read_block(const Sentences& sentences, int64_t first_sentence, Range tokens);

  const Tagger& tagger_;
  std::unique_ptr<Backend> backend_;
  int64_t block_tokens_;
  Tape block_;  ///< Lasts for a block of tokens.
  Tape group_;  ///< Lasts for a group of whole sentences.
  WindowCache cache_;
  std::vector<Storage> moves_;
  WordLists::Scratch list_scratch_;
  Sentences marked_;
};

/// Tags all the sentences in one pass, sharing them among threads. `wanted` and the result have an
/// element for each task.
std::vector<Tagging> predict_tasks(const Tagger& tagger, WorkspacePool& pool,
                                   const Sentences& sentences,
                                   const std::vector<Tagging::Detail>& wanted, int threads);

/// The same for one task.
Tagging predict(const Tagger& tagger, WorkspacePool& pool, const Sentences& sentences,
                Tagging::Detail detail, int threads, size_t task = 0);

}  // namespace deepnlp::core
