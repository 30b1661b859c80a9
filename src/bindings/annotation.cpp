#include "bindings/documents.h"
#include "bindings/registry.h"
#include "models/annotation/annotator.h"

namespace deepnlp::bindings {
namespace {

/// Builds the named tuples of deepnlp._data.annotation.
class AnnotationBuilder {
 public:
  AnnotationBuilder(const Annotator& model, const Layers& layers, const Documents& documents,
                    const Annotator::Results& found)
      : model_(model), layers_(layers), found_(found), builder_(documents) {}

  py::list build() {
    return builder_.build(types_.attr("Annotation"),
                          [this](int64_t index, Range tokens) { return sentence(index, tokens); });
  }

 private:
  py::handle tag(Annotator::Task task, const py::list& names, int64_t t, Range tokens) const {
    if (!layers_.tags) return Py_None;
    const Tagging& tagging = found_.taggings[task];
    return PyList_GET_ITEM(names.ptr(), tagging.name_at(model_.tag_set(task), t, tokens.begin));
  }

  py::object spans(bool is_asked, Annotator::Task task, Range tokens) {
    if (!is_asked) return py::none();
    return builder_.spans(model_.tag_set(task), found_.taggings[task], tokens);
  }

  py::object propositions(int64_t index, int64_t first) {
    if (!layers_.roles) return py::none();
    const auto span = [&](size_t start, size_t end, std::string_view label, float confidence) {
      return builder_.span({first + int64_t(start), first + int64_t(end)}, label, confidence);
    };
    py::list result;
    for (const auto& [predicate, arguments, confidence] : found_.frames[index]) {
      py::list spans;
      for (const Argument& item : arguments) {
        spans.append(span(item.start, item.end, item.label, item.confidence));
      }
      const py::object verb = span(predicate, predicate + 1, predicate_label, confidence);
      result.append(make_named(proposition_type_, verb, spans));
    }
    return result;
  }

  py::object sentence(int64_t index, Range tokens) {
    py::list words(tokens.end - tokens.begin);
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      py::object word =
          builder_.span_as(word_type_, {t, t + 1}, tag(Annotator::upos, upos_, t, tokens),
                           tag(Annotator::xpos, xpos_, t, tokens));
      PyList_SET_ITEM(words.ptr(), t - tokens.begin, word.release().ptr());
    }
    const py::object tree = layers_.trees ? wrap_tree(found_.trees[index]) : py::none();
    return builder_.span_as(
        sentence_type_, tokens, words, spans(layers_.chunks, Annotator::chunks, tokens),
        spans(layers_.names, Annotator::names, tokens), propositions(index, tokens.begin), tree);
  }

  py::object wrap_tree(const Tree& tree) const { return types_.attr("Tree").attr("_wrap")(tree); }

  const Annotator& model_;
  const Layers& layers_;
  const Annotator::Results& found_;
  DocumentBuilder builder_;
  const py::module_ types_ = py::module_::import("deepnlp");
  const py::object word_type_ = types_.attr(layers_.tags ? "Word" : "UntaggedWord"),
                   proposition_type_ = types_.attr("Proposition"),
                   sentence_type_ = types_.attr("AnnotatedSentence");
  const py::list upos_ = to_python(model_.tag_set(Annotator::upos).names()),
                 xpos_ = to_python(model_.tag_set(Annotator::xpos).names());
};

py::list annotate_all(const Annotator& model, py::handle input, bool are_texts,
                      const std::array<bool, 5>& wanted, int threads) {
  Documents documents = are_texts ? to_documents(input, model.tokenizer()) : Documents();
  if (!are_texts) documents.assign(to_sentences(input));
  const auto [tags, chunks, names, roles, trees] = wanted;
  const Layers layers = {tags, chunks, names, roles, trees};
  const auto found =
      without_gil([&] { return model.annotate(documents.sentences(), layers, threads); });
  return AnnotationBuilder(model, layers, documents, found).build();
}

}  // namespace

void bind_annotation(py::module_& module) {
  bind_model<Annotator>(module, "Annotator")
      .def(py::init([](std::shared_ptr<MultiTaskTagger> tagger, std::shared_ptr<RoleLabeler> roles,
                       std::shared_ptr<Parser> parser) {
        return std::make_shared<Annotator>(Annotator::Parts{tagger, roles, parser});
      }))
      .def_property_readonly("parts",
                             [](const Annotator& self) {
                               const auto& [tagger, roles, parser] = self.parts();
                               return std::tuple(tagger, roles, parser);
                             })
      .def("annotate", &annotate_all);
}

}  // namespace deepnlp::bindings
