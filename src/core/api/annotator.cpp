#include "deepnlp/annotator.h"

#include "api/access.h"
#include "models/annotation/assembled_annotator.h"
#include "text/documents.h"

namespace deepnlp {
namespace {

template <class Make, class Result = Requested<std::invoke_result_t<Make>>>
Result if_asked(bool is_asked, const char* layer, Make make) {
  return is_asked ? Result(make()) : Result::left_out(layer);
}

const core::AssembledAnnotator::Parts& parts_of(const Model& model) {
  return core::AssembledAnnotator::parts_of(api::unwrap<core::Annotator>(model));
}

class AnnotatorScratch {
 public:
  explicit AnnotatorScratch(const Model& model) : model_(api::unwrap<core::Annotator>(model)) {}

  View<const AnnotatedSentence> annotate(std::string_view text, const Layers& layers) {
    text_ = api::checked_text(text, "the text");  // It may be a part of the last result.
    documents_.clear();
    model_.splitter().add(text_, documents_);
    found_ = model_.annotate(documents_.sentences(), layers, 1);
    sentences_.clear();
    for (int32_t index = 0; index < documents_.sentences().size(); ++index) {
      sentences_.push_back(describe(index, found_.layers));
    }
    return sentences_;
  }

 private:
  template <class Item, class... Fields>
  Item span_as(int64_t first, int64_t last, Fields... fields) const {
    return api::span_as<Item>(documents_, {first, last}, fields...);
  }

  std::vector<Span> spans(core::SpanLayer layer, core::Range tokens) const {
    const auto& [tags, found] = found_.spans[layer];
    std::vector<core::Span> by_tokens;
    found.find_spans(*tags, tokens, by_tokens);
    std::vector<Span> by_bytes;
    for (const auto& [begin, end, label] : by_tokens) {
      by_bytes.push_back(span_as<Span>(begin, end, label, found.confidence(begin, end)));
    }
    return by_bytes;
  }

  Proposition proposition(const Frame& frame, int64_t first) const {
    const int64_t v = first + static_cast<int64_t>(frame.predicate);
    Proposition found = {span_as<Span>(v, v + 1, core::predicate_label, frame.confidence), {}};
    for (const auto& [start, end, label, confidence] : frame.arguments) {
      found.arguments.push_back(span_as<Span>(first + int64_t(start), first + int64_t(end),
                                              std::string_view(label), confidence));
    }
    return found;
  }

  std::vector<Proposition> propositions(int32_t index, int64_t first) const {
    std::vector<Proposition> all;
    for (const Frame& frame : found_.frames[index]) {
      all.push_back(proposition(frame, first));
    }
    return all;
  }

  AnnotatedSentence describe(int32_t index, const Layers& layers) const {
    const core::Range tokens = documents_.sentences().tokens_of(index);
    auto sentence = span_as<AnnotatedSentence>(tokens.begin, tokens.end);
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      const auto tag_of = [&](const core::Annotations::Labels& tags) {
        return if_asked(layers.tags, "tags", [&] { return tags ? tags[t] : std::string_view(""); });
      };
      sentence.tokens.push_back(api::word_as<Word>(documents_, t, tag_of(found_.upos), tag_of(found_.xpos)));
    }
    sentence.chunks =
        if_asked(layers.chunks, "chunks", [&] { return spans(core::chunk_layer, tokens); });
    sentence.names = if_asked(layers.names, "names", [&] { return spans(core::name_layer, tokens); });
    sentence.roles =
        if_asked(layers.roles, "roles", [&] { return propositions(index, tokens.begin); });
    sentence.tree =
        if_asked(layers.trees, "trees", [&] { return api::Access::wrap(found_.trees[index]); });
    return sentence;
  }

  const core::Annotator& model_;
  std::string text_;
  core::Documents documents_;
  core::Annotations found_;
  std::vector<AnnotatedSentence> sentences_;
};

}  // namespace

Annotator::Annotator(const Model& model)
    : Model(api::require_family(model, core::annotator_kind)) {}

MultiTaskTagger Annotator::tagger() const {
  return MultiTaskTagger(api::Access::wrap(parts_of(*this).tagger));
}

RoleLabeler Annotator::roles() const {
  return RoleLabeler(api::Access::wrap(parts_of(*this).roles));
}

Parser Annotator::parser() const {
  return Parser(api::Access::wrap(parts_of(*this).parser));
}

View<const AnnotatedSentence> Annotator::annotate(std::string_view text, Workspace& workspace,
                                                  const Layers& layers) const {
  return api::with_scratch<AnnotatorScratch>(
      workspace, *this, [&](AnnotatorScratch& scratch) { return scratch.annotate(text, layers); });
}

}  // namespace deepnlp
