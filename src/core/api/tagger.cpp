#include "deepnlp/tagger.h"

#include "api/tagged_data.h"
#include "api/training.h"
#include "models/tagging/prediction.h"
#include "models/tagging/whole_texts.h"
#include "text/unicode.h"

namespace deepnlp {
namespace {

using api::checked_text;
using api::read_sentence;

void check_span(std::string_view text, const LabeledSpan& span) {
  if (checked_text(span.label, "a label").empty()) core::reject("a span's label is empty");
  const auto is_boundary = [&](size_t at) {
    return at == text.size() || (at < text.size() && !core::is_continuation(text[at]));
  };
  if (span.start > span.end || !is_boundary(span.start) || !is_boundary(span.end)) {
    core::reject("bytes ", span.start, " to ", span.end, " are not whole characters of a text of ",
                 text.size(), " bytes");
  }
}

class TaggerScratch {
 public:
  explicit TaggerScratch(const Model& model)
      : tagger_(api::unwrap<core::Tagger>(model)), engine_(tagger_) {}

  View<const std::string_view> predict(Tokens tokens) {
    read_sentence(tokens, sentence_);
    tag(sentence_, core::Tagging::Detail::tags);
    tags_.resize(tokens.size());
    for (size_t t = 0; t < tags_.size(); ++t) {
      tags_[t] = tag_at(static_cast<int64_t>(t), 0);
    }
    return tags_;
  }

  Document annotate(std::string_view text) {
    text_ = checked_text(text, "the text");  // It may be a part of the last result.
    documents_.clear();
    tagger_.splitter().add(text_, documents_);
    return describe();
  }

  Document annotate(Tokens tokens) {
    read_sentence(tokens, sentence_);
    documents_.assign(sentence_);
    return describe();
  }

 private:
  void tag(const core::Sentences& sentences, core::Tagging::Detail detail) {
    tagger_.check(sentences);
    found_.resize(sentences.token_count(), detail);
    engine_.predict(sentences, {0, sentences.size()}, {&found_, 1});
  }

  std::string_view tag_at(int64_t t, int64_t first) const {
    return tagger_.tag_set().names()[found_.name_at(tagger_.tag_set(), t, first)];
  }

  template <class Item, class... Fields>
  Item span_as(int64_t first, int64_t last, Fields... fields) const {
    return api::span_as<Item>(documents_, {first, last}, fields...);
  }

  Document describe() {
    const core::Sentences& sentences = documents_.sentences();
    tag(core::sequences_for(tagger_, documents_, whole_text_), core::Tagging::Detail::confidences);
    sentences_.clear();
    tokens_.clear();
    spans_.clear();
    // Sentences point into these two, which therefore must not move.
    tokens_.reserve(sentences.token_count());
    spans_.reserve(sentences.token_count());
    for (int32_t index = 0; index < sentences.size(); ++index) {
      core::Range range = sentences.tokens_of(index);
      while (index + 1 < sentences.size() && core::joins_sentences(tagger_, found_, range.end)) {
        range.end = sentences.tokens_of(++index).end;
      }
      if (range.begin < range.end) describe_sentence(range);
    }
    return {documents_.text(0), sentences_, tokens_, spans_};
  }

  void describe_sentence(core::Range range) {
    for (int64_t t = range.begin; t < range.end; ++t) {
      tokens_.push_back(
          api::word_as<Token>(documents_, t, tag_at(t, range.begin), found_.confidence(t, t + 1)));
    }
    found_spans_.clear();
    found_.find_spans(tagger_.tag_set(), range, found_spans_);
    const View<const Span> spans = {spans_.data() + spans_.size(), found_spans_.size()};
    for (const core::Span& span : found_spans_) {
      spans_.push_back(
          span_as<Span>(span.begin, span.end, span.type, found_.confidence(span.begin, span.end)));
    }
    const auto tokens = View<const Token>(tokens_).slice(range.begin, range.end - range.begin);
    sentences_.push_back(span_as<Sentence>(range.begin, range.end, tokens, spans));
  }

  const core::Tagger& tagger_;
  core::TaggerWorkspace engine_;
  core::Sentences sentence_, whole_text_;
  std::string text_;
  core::Documents documents_;
  core::Tagging found_;
  std::vector<core::Span> found_spans_;

  std::vector<std::string_view> tags_;
  std::vector<Sentence> sentences_;
  std::vector<Token> tokens_;
  std::vector<Span> spans_;
};

}  // namespace

Tagger::Data::Data() : state_(std::make_unique<core::TaggerData>()) {}
Tagger::Data::Data(const Data& other) : state_(std::make_unique<core::TaggerData>(*other.state_)) {}
Tagger::Data::~Data() = default;

Tagger::Data& Tagger::Data::operator=(const Data& other) {
  *state_ = *other.state_;
  return *this;
}

void Tagger::Data::add(Tokens tokens, Strings tags, std::string_view text) {
  if (state_->texts.size() > 0) core::reject("data that holds texts cannot take sentences too");
  api::add_written(tokens, tags, text, *state_);
}

void Tagger::Data::add_text(std::string_view text, List<LabeledSpan> spans,
                            std::string_view origin) {
  if (state_->sentences.tokens.size() > 0) {
    core::reject("data that holds sentences cannot take texts too");
  }
  checked_text(text, "the text");
  for (size_t i = 0; i < spans.size(); ++i) {
    check_span(text, spans[i]);
  }
  state_->texts.add_text(text, origin);
  for (size_t i = 0; i < spans.size(); ++i) {
    state_->texts.add_mark(spans[i].start, spans[i].end, spans[i].label);
  }
}

DEEPNLP_DEFINE_ESTIMATOR(Tagger, core::tagger_kind, nullptr, labels)

Options& Options::add_tagger(const Tagger& tagger) {
  state_->resources.taggers.push_back(api::Access::shared<core::Tagger>(tagger));
  return *this;
}

View<const std::string_view> Tagger::predict(Tokens sentence, Workspace& workspace) const {
  return api::with_scratch<TaggerScratch>(
      workspace, *this, [&](TaggerScratch& scratch) { return scratch.predict(sentence); });
}

Document Tagger::annotate(std::string_view text, Workspace& workspace) const {
  return api::with_scratch<TaggerScratch>(
      workspace, *this, [&](TaggerScratch& scratch) { return scratch.annotate(text); });
}

Document Tagger::annotate_tokens(Tokens sentence, Workspace& workspace) const {
  return api::with_scratch<TaggerScratch>(
      workspace, *this, [&](TaggerScratch& scratch) { return scratch.annotate(sentence); });
}

}  // namespace deepnlp
