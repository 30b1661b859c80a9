#include "bindings/conversions.h"
#include "models/classes.h"
#include "models/relations/classifier.h"
#include "models/relations/marks.h"
#include "models/relations/relation_scores.h"

namespace deepnlp::bindings {
namespace {

/// A marked text, or a text and four offsets in bytes.
Mentions to_mentions(py::handle item) {
  if (py::isinstance<py::str>(item)) return read_marks(utf8(item));
  const auto fields = item.cast<py::tuple>();
  const auto offset = [&](size_t field) { return fields[field].cast<size_t>(); };
  Mentions mentions = {
      std::string(utf8(fields[0])), {offset(1), offset(2)}, {offset(3), offset(4)}};
  check_mentions(mentions);
  return mentions;
}

LabeledMentions make_mentions(const py::list& items, const py::list& labels) {
  LabeledMentions data;
  for (const py::handle item : items) {
    try {
      data.examples.push_back(to_mentions(item));
    } catch (const Error& error) {
      reject("example ", data.examples.size(), ": ", error.what());
    }
  }
  for (const py::handle label : labels) {
    data.labels.add(utf8(label));
  }
  return data;
}

Array<float> relation_probabilities(const RelationClassifier& model, const LabeledMentions& data,
                                    int threads) {
  const auto found = without_gil([&] { return model.probabilities(data.examples, threads); });
  return to_matrix(found, static_cast<int64_t>(data.examples.size()), model.labels().size());
}

/// `classes` has a tuple for each word, of it and its classes.
std::unique_ptr<Training> begin_relation_training(
    const Session& session, std::string_view options, const LabeledMentions& data,
    const LabeledMentions* validation, const RelationClassifier* earlier,
    std::shared_ptr<FixedVectors> vectors, std::shared_ptr<Parser> parser,
    const std::vector<std::shared_ptr<Tagger>>& taggers, const py::list& classes) {
  PassageReader reader = {parser, {taggers.begin(), taggers.end()}, nullptr};
  if (!classes.empty()) {
    reader.classes = std::make_shared<WordClasses>(to_sentences(py::make_tuple(classes)));
  }
  const RelationTask task = {data, validation, earlier, vectors, reader};
  return without_gil([&] { return train_relation_classifier(session, options, task); });
}

}  // namespace

void bind_relations(py::module_& module) {
  using Classifier = RelationClassifier;
  py::class_<LabeledMentions>(module, "LabeledMentions")
      .def(py::init(&make_mentions))
      .def_property_readonly("classes",
                             [](const LabeledMentions& self) { return Classes(self.labels); });
  py::class_<Classifier, Model, std::shared_ptr<Classifier>>(module, "RelationClassifier")
      .def_property_readonly("labels",
                             [](const Classifier& self) { return to_python(self.labels().keys()); })
      .def_property_readonly(
          "has_vectors", [](const Classifier& self) { return self.lexicon().vectors() != nullptr; })
      .def_property_readonly("has_parser",
                             [](const Classifier& self) { return self.reader().parser != nullptr; })
      .def_property_readonly(
          "has_classes", [](const Classifier& self) { return self.reader().classes != nullptr; })
      .def_property_readonly("tagger_count",
                             [](const Classifier& self) { return self.reader().taggers.size(); })
      .def("probabilities", &relation_probabilities);
  module.def("train_relation_classifier", &begin_relation_training, py::keep_alive<0, 1>());
  module.def("check_marks", [](const py::str& text) { read_marks(utf8(text)); });
  module.def("score_relations", [](py::handle gold, py::handle predicted) {
    return to_python(score_relations(to_strings(gold, "gold"), to_strings(predicted, "predicted")));
  });
}

}  // namespace deepnlp::bindings
