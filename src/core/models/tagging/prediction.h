#pragma once

#include "models/tagging/marked_texts.h"
#include "models/tagging/tagger.h"

namespace deepnlp::core {

class TaggerWorkspace final : public EncoderWorkspace {
 public:
  explicit TaggerWorkspace(const Tagger& tagger);

  /// Tags the sentences in `which`, for each task whose `Tagging` has room for them.
  void predict(const Sentences& sentences, Range which, View<Tagging> out);

 private:
  const Tagger& tagger_;
  std::vector<Storage> transitions_;
  WordLists::Scratch list_scratch_;
  Sentences marked_;
};

/// Tags all the sentences in one pass, sharing them among threads. `wanted` and the result have an
/// element for each task.
std::vector<Tagging> predict_tasks(const Tagger& tagger, const Sentences& sentences,
                                   const std::vector<Tagging::Detail>& wanted, int threads);

/// The same for one task.
Tagging predict(const Tagger& tagger, const Sentences& sentences, Tagging::Detail detail,
                int threads, size_t task = 0);

/// The spans of the first task, in order.
std::vector<Span> predict_spans(const Tagger& tagger, const Documents& documents, int threads);

/// Span F1 if the task's tags mark spans, and otherwise accuracy.
double score_task(const Tagger& tagger, const TaggedSentences& data, size_t task, int threads);

}  // namespace deepnlp::core
