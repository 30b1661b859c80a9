#include "bindings/phrases.h"
#include "bindings/registry.h"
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

}  // namespace

void bind_paraphrase(py::module_& module) {
  bind_data<SentencePairs>(module, "SentencePairs").def(py::init(&make_pairs));
  bind_model<ParaphraseDetector>(module, "ParaphraseDetector")
      .def("probabilities", &pair_probabilities)
      .def("compare", &compare_pair);
}

}  // namespace deepnlp::bindings
