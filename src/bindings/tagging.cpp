#include "bindings/conversions.h"
#include "models/tagging/prediction.h"
#include "models/tagging/scores.h"
#include "models/tagging/training.h"
#include "text/documents.h"

namespace deepnlp::bindings {
namespace {

struct PythonTaggerData : TaggerData {
  bool integer_tags;
};

PythonTaggerData data_from_tags(py::handle sentences, py::handle tags) {
  Sentences tokens = to_sentences(sentences);
  Tags converted = to_tags(tags);
  return {{{std::move(tokens), std::move(converted.sentences)}, {}}, converted.integers > 0};
}

PythonTaggerData data_from_spans(const MarkedTexts& texts) {
  return {{{}, texts}, false};
}

Tagging tag(const Tagger& tagger, const Sentences& sentences, bool with_confidence, int threads) {
  return without_gil(
      [&] { return predict(tagger, tagger.workspaces(), sentences, with_confidence, threads); });
}

/// `names` holds the Python object for each of the tag set's names.
py::list predict_tags(const Tagger& tagger, py::handle input, const py::tuple& names, int threads) {
  const Sentences sentences = to_sentences(input);
  const Tagging found = tag(tagger, sentences, false, threads);
  py::list result(sentences.size());
  for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
    const Range tokens = sentences.tokens_of(sentence);
    py::list tags(tokens.end - tokens.begin);
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      const py::handle name =
          PyTuple_GET_ITEM(names.ptr(), found.name_at(tagger.tag_set(), t, tokens.begin));
      PyList_SET_ITEM(tags.ptr(), t - tokens.begin, name.inc_ref().ptr());
    }
    PyList_SET_ITEM(result.ptr(), sentence, tags.release().ptr());
  }
  return result;
}

/// Builds the named tuples of deepnlp._document, with offsets in code points.
class DocumentBuilder {
 public:
  DocumentBuilder(const Tagger& tagger, const Documents& documents, const py::tuple& names,
                  int threads)
      : tag_set_(tagger.tag_set()),
        documents_(documents),
        names_(names),
        found_(tag(tagger, documents.sentences(), true, threads)) {}

  py::list build() {
    py::list result;
    for (int32_t document = 0; document < documents_.size(); ++document) {
      text_ = documents_.text(document);
      counter_ = CodePointCounter(text_);
      const Range range = documents_.sentences_of(document);
      py::list sentences;
      for (int64_t index = range.begin; index < range.end; ++index) {
        const Range tokens = documents_.sentences().tokens_of(index);
        if (tokens.end > tokens.begin) sentences.append(sentence(tokens));
      }
      result.append(make(document_type_, to_python(text_), sentences));
    }
    return result;
  }

 private:
  /// Skips the named tuple's constructor, which is Python code.
  template <class... Fields>
  static py::object make(const py::object& type, Fields&&... fields) {
    const py::tuple arguments = py::make_tuple(py::make_tuple(std::forward<Fields>(fields)...));
    PyObject* made =
        PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(type.ptr()), arguments.ptr(), nullptr);
    if (made == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(made);
  }

  /// The text, start and end of some tokens, followed by the other fields.
  template <class... Fields>
  py::object stretch(const py::object& type, Range tokens, Fields&&... fields) {
    const size_t begin = documents_.position(tokens.begin).begin;
    const size_t end = documents_.position(tokens.end - 1).end;
    const size_t start = counter_.at(begin);
    return make(type, to_python(text_.substr(begin, end - begin)), start, counter_.at(end),
                std::forward<Fields>(fields)...);
  }

  py::object sentence(Range range) {
    py::list tokens, spans;
    for (int64_t t = range.begin; t < range.end; ++t) {
      const py::object name = names_[found_.name_at(tag_set_, t, range.begin)];
      tokens.append(stretch(token_type_, {t, t + 1}, name, found_.confidence(t, t + 1)));
    }
    spans_.clear();
    found_.find_spans(tag_set_, range, spans_);
    for (const Span& span : spans_) {
      spans.append(stretch(span_type_, {span.begin, span.end}, to_python(span.type),
                           found_.confidence(span.begin, span.end)));
    }
    return stretch(sentence_type_, range, tokens, spans);
  }

  const py::module_ types_ = py::module_::import("deepnlp._document");
  const py::object token_type_ = types_.attr("Token"), span_type_ = types_.attr("Span"),
                   sentence_type_ = types_.attr("Sentence"),
                   document_type_ = types_.attr("Document");
  const TagSet& tag_set_;
  const Documents& documents_;
  const py::tuple& names_;
  const Tagging found_;
  std::string_view text_;
  CodePointCounter counter_{{}};
  std::vector<Span> spans_;
};

py::list annotate_texts(const Tagger& tagger, py::handle input, const py::tuple& names,
                        int threads) {
  const Documents documents = to_documents(input, tagger.shape().tokenizer);
  return DocumentBuilder(tagger, documents, names, threads).build();
}

py::list annotate_tokens(const Tagger& tagger, py::handle input, const py::tuple& names,
                         int threads) {
  Documents documents;
  documents.assign(to_sentences(input));
  return DocumentBuilder(tagger, documents, names, threads).build();
}

py::tuple score(py::handle gold, py::handle predicted, std::optional<bool> by_spans) {
  const Tags wanted = to_tags(gold), found = to_tags(predicted);
  return to_python(
      without_gil([&] { return score_tags(wanted.sentences, found.sentences, by_spans); }));
}

}  // namespace

void bind_tagging(py::module_& module) {
  py::class_<PythonTaggerData>(module, "TaggerData")
      .def(py::init(&data_from_tags))
      .def(py::init(&data_from_spans))
      .def_readonly("integer_tags", &PythonTaggerData::integer_tags);

  py::class_<Tagger, Model, std::shared_ptr<Tagger>>(module, "Tagger")
      .def_property_readonly(
          "tags", [](const Tagger& self) { return to_python(self.tag_set().tags().keys()); })
      .def_property_readonly("names",
                             [](const Tagger& self) { return to_python(self.tag_set().names()); })
      .def_property_readonly("scheme", [](const Tagger& self) { return self.tag_set().scheme(); })
      .def_property_readonly("extra_columns",
                             [](const Tagger& self) { return self.shape().features.extra_columns; })
      .def_property_readonly("has_vectors",
                             [](const Tagger& self) { return self.lexicon().vectors() != nullptr; })
      .def("predict", &predict_tags)
      .def("annotate_texts", &annotate_texts)
      .def("annotate_tokens", &annotate_tokens);

  module.def(
      "train_tagger",
      [](const Session& session, std::string_view options, const PythonTaggerData& data,
         const PythonTaggerData* validation, std::shared_ptr<FixedVectors> vectors,
         const Tagger* earlier) {
        return without_gil([&] {
          return train_tagger(session, options, data, validation, std::move(vectors), earlier);
        });
      },
      py::keep_alive<0, 1>(), py::keep_alive<0, 4>());
  module.def("score_tags", &score);
}

}  // namespace deepnlp::bindings
