#include "bindings/phrases.h"
#include "models/classes.h"
#include "models/paraphrase/detector.h"

namespace deepnlp::bindings {
namespace {

/// `paired` has two sentences for each pair.
SentencePairs make_pairs(const py::list& paired, const py::list& labels, const py::list& others) {
  SentencePairs data;
  for (size_t i = 0; i < paired.size(); ++i) {
    if (i % 2 == 0) data.pairs.push_back(data.sentences.size());
    add_example(paired[i], false, data.sentences);
  }
  for (const py::handle label : labels) {
    data.labels.add(utf8(label));
  }
  for (size_t i = 0; i < others.size(); ++i) {
    add_example(others[i], false, data.sentences);
  }
  return data;
}

Forest forest_of(const ParaphraseDetector& model, const SentencePairs& data) {
  return data.sentences.encode(model.shape().tokenizer, {}).forest;
}

Array<float> pair_probabilities(const ParaphraseDetector& model, const SentencePairs& data,
                                int threads) {
  const std::vector<float> found = without_gil([&] {
    Forest forest = forest_of(model, data);
    return model.probabilities(forest, data.pairs, threads);
  });
  return to_matrix(found, static_cast<int64_t>(data.pairs.size()), model.labels().size());
}

/// For one pair: the words, each node's place among them, the distances, and the pooled ones.
py::tuple compare_pair(const ParaphraseDetector& model, const SentencePairs& data) {
  Forest forest = forest_of(model, data);
  const NodeDistances found = without_gil([&] {
    model.check_lengths(forest, data.pairs);
    model.supply_trees(forest, {0, forest.size()}, 1);
    const auto backend = make_backend(model.device(), 1);
    Tape tape(*backend);
    return model.compare(tape, forest, data.pairs).at(0);
  });
  std::vector<std::pair<int64_t, int64_t>> nodes;
  for (const int side : {0, 1}) {
    const int64_t first = forest.words().offsets()[side];
    for (const Range& words : found.nodes[side]) {
      nodes.emplace_back(first + words.begin, first + words.end);
    }
  }
  const int64_t pool = model.shape().pool;
  return py::make_tuple(
      to_python(forest.words().tokens()), nodes,
      to_matrix(found.values, found.rows(), found.cols()),
      to_matrix(pool > 0 ? found.pooled(pool) : std::vector<float>(), pool, pool));
}

std::unique_ptr<Training> begin_paraphrase_training(
    const Session& session, std::string_view options, const SentencePairs& data,
    const SentencePairs* validation, const ParaphraseDetector* earlier,
    std::shared_ptr<FixedVectors> vectors, std::shared_ptr<Parser> parser) {
  const ParaphraseTask task = {data, validation, earlier, {parser, vectors}};
  return without_gil([&] { return train_paraphrase_detector(session, options, task); });
}

}  // namespace

void bind_paraphrase(py::module_& module) {
  using Detector = ParaphraseDetector;
  py::class_<SentencePairs>(module, "SentencePairs")
      .def(py::init(&make_pairs))
      .def_property_readonly("classes",
                             [](const SentencePairs& self) { return Classes(self.labels); });
  py::class_<Detector, Model, std::shared_ptr<Detector>>(module, "ParaphraseDetector")
      .def_property_readonly("labels",
                             [](const Detector& self) { return to_python(self.labels().keys()); })
      .def_property_readonly("has_vectors",
                             [](const Detector& self) { return self.parts().vectors != nullptr; })
      .def_property_readonly("has_parser",
                             [](const Detector& self) { return self.parts().parser != nullptr; })
      .def("probabilities", &pair_probabilities)
      .def("compare", &compare_pair);
  module.def("train_paraphrase_detector", &begin_paraphrase_training, py::keep_alive<0, 1>());
}

}  // namespace deepnlp::bindings
