#include "models/tagging/prediction.h"
#include "models/tagging/scores.h"
#include "models/tagging/training.h"
#include "models/tagging/whole_texts.h"

namespace deepnlp::core {
namespace {

/// Spans that do not fit the tokens are treated as they were in training.
double score_spans(const Tagger& tagger, const MarkedTexts& texts, const Session& session) {
  if (!tagger.tag_set().marks_spans()) {
    reject("the model's tags do not mark spans, so it finds none in texts");
  }
  const auto noted = tagger.notes().find("options");
  Options options(noted == tagger.notes().end() ? "{}" : noted->second, tagger_kind.options);
  const AlignedTexts gold(texts, tagger.splitter(), read_bad_spans(options), session.on_warning);
  const std::vector<Span> found = predict_spans(tagger, gold.documents(), session.threads);

  const auto precedes = [](const Span& a, const Span& b) {
    return std::tie(a.begin, a.end, a.type) < std::tie(b.begin, b.end, b.type);
  };
  const auto right = std::count_if(found.begin(), found.end(), [&](const Span& span) {
    return std::binary_search(gold.spans().begin(), gold.spans().end(), span, precedes);
  });
  return 2.0 * right / std::max<size_t>(1, found.size() + gold.spans().size());
}

}  // namespace

std::vector<Span> predict_spans(const Tagger& tagger, const Documents& documents, int threads) {
  Sentences scratch;
  const Sentences& sentences = sequences_for(tagger, documents, scratch);
  const Tagging found = predict(tagger, sentences, Tagging::Detail::tags, threads);
  std::vector<Span> spans;
  for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
    found.find_spans(tagger.tag_set(), sentences.tokens_of(sentence), spans);
  }
  return spans;
}

double score_task(const Tagger& tagger, const TaggedSentences& data, size_t task, int threads) {
  if (data.tokens.token_count() == 0) reject("there are no examples to score");
  const TagSet& tags = tagger.tag_set(task);
  const Tagging found = predict(tagger, data.tokens, Tagging::Detail::tags, threads, task);
  return score_tags(data.tags, found.names(tags, data.tokens), tags.marks_spans()).score();
}

double Tagger::score(const Session& session, AnyData data) const {
  const auto& [sentences, texts, written] = data.as<TaggerData>();
  if (texts.size() > 0) return score_spans(*this, texts, session);
  return score_task(*this, sentences, 0, session.threads);
}

double MultiTaskTagger::score(const Session& session, AnyData data) const {
  const auto& given = data.as<MultiTaskData>();
  if (given.tasks.size() == 0) reject("there are no examples with tags to score");
  double sum = 0;
  for (int32_t corpus = 0; corpus < given.tasks.size(); ++corpus) {
    const int32_t task = tasks().find(given.tasks[corpus]);
    if (task == Vocabulary::absent) reject("the model has no task ", given.tasks[corpus]);
    sum += score_task(*this, given.corpora[corpus].sentences, task, session.threads);
  }
  return sum / given.tasks.size();
}

}  // namespace deepnlp::core
