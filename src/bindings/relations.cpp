#include "bindings/registry.h"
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

}  // namespace

void bind_relations(py::module_& module) {
  bind_data<LabeledMentions>(module, "LabeledMentions").def(py::init(&make_mentions));
  bind_model<RelationClassifier>(module, "RelationClassifier")
      .def("probabilities", &relation_probabilities);
  module.def("check_marks", [](const py::str& text) { read_marks(utf8(text)); });
  module.def("score_relations", [](py::handle gold, py::handle predicted) {
    return to_python(score_relations(to_strings(gold, "gold"), to_strings(predicted, "predicted")));
  });
}

}  // namespace deepnlp::bindings
