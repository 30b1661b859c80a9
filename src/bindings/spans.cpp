// Texts with spans. Python counts code points, and the engine bytes.
#include "bindings/conversions.h"
#include "models/tagging/marked_texts.h"
#include "models/tagging/prediction.h"
#include "text/unicode.h"

namespace deepnlp::bindings {
namespace {

/// Where each code point starts, and where the last one ends.
std::vector<size_t> character_starts(std::string_view text) {
  std::vector<size_t> starts;
  for (size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || !is_continuation(text[at])) starts.push_back(at);
  }
  return starts;
}

/// `spans` come from deepnlp._data.spans.checked_spans, so they lie within their texts.
MarkedTexts mark_texts(py::handle texts, py::handle origins, const py::list& spans) {
  const StringList bodies = to_strings(texts, "texts"), places = to_strings(origins, "origins");
  MarkedTexts marked;
  for (int32_t i = 0; i < bodies.size(); ++i) {
    marked.add_text(bodies[i], places[i]);
    const std::vector<size_t> starts = character_starts(bodies[i]);
    for (const py::handle span : spans[i]) {
      const auto [start, end, label] = span.cast<std::tuple<size_t, size_t, py::str>>();
      marked.add_mark(starts.at(start), starts.at(end), utf8(label));
    }
  }
  return marked;
}

/// A list of (start, end, label) for each document.
py::list by_document(const Documents& documents, const std::vector<Span>& spans) {
  py::list result;
  auto span = spans.begin();
  for (int32_t document = 0; document < documents.size(); ++document) {
    CodePointCounter counter(documents.text(document));
    py::list own;
    for (; span != spans.end() && span->begin < documents.tokens_of(document).end; ++span) {
      const size_t start = counter.at(documents.position(span->begin).begin);
      const size_t end = counter.at(documents.position(span->end - 1).end);
      own.append(py::make_tuple(start, end, to_python(span->type)));
    }
    result.append(own);
  }
  return result;
}

py::list align_spans(const MarkedTexts& texts, std::string_view options_json,
                     const Tagger* tagger) {
  Options options(options_json, tagger_kind.options);
  const Splitter splitter = tagger ? tagger->splitter() : Splitter{read_tokenizer(options)};
  const BadSpans policy = read_bad_spans(options);
  const AlignedTexts aligned =
      without_gil([&] { return AlignedTexts(texts, splitter, policy, warn_in_python); });
  return by_document(aligned.documents(), aligned.spans());
}

py::list predict_spans(const Tagger& tagger, py::handle input, int threads) {
  const Documents documents = to_documents(input, tagger.splitter(), threads);
  const auto spans = without_gil([&] { return core::predict_spans(tagger, documents, threads); });
  return by_document(documents, spans);
}

}  // namespace

void bind_spans(py::module_& module) {
  py::class_<MarkedTexts>(module, "MarkedTexts").def(py::init(&mark_texts));
  module.def("align_spans", &align_spans);
  module.def("predict_spans", &predict_spans);
}

}  // namespace deepnlp::bindings
