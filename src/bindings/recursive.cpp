#include "bindings/phrases.h"
#include "bindings/registry.h"
#include "models/parsing/parser.h"
#include "models/recursive/analysis.h"
#include "models/recursive/tree_classifier.h"

namespace deepnlp::bindings {
namespace {

/// Each of the `labels` is None, a class, or pairs of a class and a weight. Without them, a tree's
/// own labels count if `from_nodes`.
PhraseData make_phrase_data(const py::list& items, const std::optional<py::list>& labels,
                            bool from_nodes) {
  PhraseData data;
  for (size_t i = 0; i < items.size(); ++i) {
    add_example(items[i], from_nodes && !labels, data);
    std::vector<WeightedLabel> distribution;
    if (labels) read_target((*labels)[i], distribution);
    data.label_root(distribution);
  }
  return data;
}

/// A forest and what a model found in it.
class PythonAnalysis {
 public:
  PythonAnalysis(const PhraseModel& model, const PhraseData& data, Analysis::Detail detail,
                 int threads, const Parser* borrowed)
      : forest_(data.encode(model.tokenizer(), {}).forest),
        labels_(model.labels().size()),
        dim_(model.dim()),
        summary_width_(model.summary_width()) {
    if (borrowed) parse_missing(*borrowed, forest_, {0, texts()}, threads);
    model.supply_trees(forest_, {0, texts()}, threads);
    found_ = analyze(model, forest_, detail, threads);
  }

  Array<float> probabilities() const { return to_matrix(found_.probabilities, texts(), labels_); }
  Array<float> summaries() const { return to_matrix(found_.summaries, texts(), summary_width_); }
  std::vector<double> errors() const { return found_.errors; }

  Array<float> node_probabilities() const {
    return to_matrix(found_.node_probabilities, nodes(), labels_);
  }

  Array<float> node_vectors() const { return to_matrix(found_.node_vectors, nodes(), dim_); }
  py::list words() const { return to_python(forest_.words().tokens()); }

  /// Where each node's words start and end among `words()`.
  Array<int64_t> node_ranges() const {
    std::vector<Range> ranges(nodes());
    std::vector<int64_t> flat;
    for (int32_t text = 0; text < texts(); ++text) {
      const BinaryTree tree = {forest_.binary_tree(text).leaves, merges_of(text)};
      const int64_t first = forest_.words().offsets()[text];
      find_word_ranges(tree, ranges.data());
      for (int32_t node = 0; node < tree.nodes(); ++node) {
        flat.insert(flat.end(), {first + ranges[node].begin, first + ranges[node].end});
      }
    }
    return to_matrix(flat, nodes(), 2);
  }

  /// The given tree or else the one found, with the likeliest label on each node; and each node's
  /// row in the matrices of nodes, or -1.
  py::tuple labeled_tree(int32_t text, const Tree* given, const py::tuple& names) const {
    std::vector<int32_t> node_of;
    const Tree shape = given ? *given : to_tree(forest_, text, merges_of(text), node_of);
    if (given) {
      Forest own;
      const View<const int32_t> nodes = own.add(shape);
      node_of.assign(nodes.begin(), nodes.end());
    }
    std::vector<int64_t> rows;
    for (const int32_t node : node_of) {
      rows.push_back(node < 0 ? -1 : forest_.first_node(text) + node);
    }
    const auto label_of = [&](int32_t node) {
      if (labels_ == 0 || rows[node] < 0) return std::string_view();
      const float* row = &found_.node_probabilities[rows[node] * labels_];
      return utf8(names[std::max_element(row, row + labels_) - row]);
    };
    TreeBuilder builder;
    shape.walk([&](int32_t node) { builder.open(label_of(node)); },
               [&](int32_t node) { builder.add_word(shape.text(node)); },
               [&](int32_t) { builder.close(); });
    return py::make_tuple(builder.finish(),
                          Array<int64_t>(static_cast<py::ssize_t>(rows.size()), rows.data()));
  }

 private:
  int32_t texts() const { return forest_.size(); }
  int64_t nodes() const { return forest_.first_node(texts()); }
  const Merge* merges_of(int32_t text) const {
    return found_.merges.data() + forest_.first_merge(text);
  }

  Forest forest_;
  Analysis found_;
  int64_t labels_, dim_, summary_width_;
};

std::unique_ptr<PythonAnalysis> analyze_in_detail(const PhraseModel& model, const PhraseData& data,
                                                  const std::string& wanted, int threads,
                                                  const Parser* borrowed) {
  using Detail = Analysis::Detail;
  const Detail detail =
      wanted == "nodes" ? Detail::nodes : (wanted == "errors" ? Detail::errors : Detail::texts);
  return std::make_unique<PythonAnalysis>(model, data, detail, threads, borrowed);
}

py::list label_weights(py::handle label) {
  py::list pairs;
  for (const WeightedLabel& item : parse_label(utf8(label))) {
    pairs.append(py::make_tuple(to_python(item.label), item.weight));
  }
  return pairs;
}

}  // namespace

void bind_recursive(py::module_& module) {
  bind_data<PhraseData>(module, "PhraseData")
      .def(py::init(&make_phrase_data))
      .def_property_readonly("has_texts", &PhraseData::has_texts);

  py::class_<PythonAnalysis>(module, "Analysis")
      .def("probabilities", &PythonAnalysis::probabilities)
      .def("summaries", &PythonAnalysis::summaries)
      .def("errors", &PythonAnalysis::errors)
      .def("node_probabilities", &PythonAnalysis::node_probabilities)
      .def("node_vectors", &PythonAnalysis::node_vectors)
      .def("node_ranges", &PythonAnalysis::node_ranges)
      .def("words", &PythonAnalysis::words)
      .def("labeled_tree", &PythonAnalysis::labeled_tree);

  bind_model<PhraseModel>(module, "PhraseModel")
      .def("analyze", &analyze_in_detail, py::call_guard<Interruptible>());
  bind_model<TreeClassifier, PhraseModel>(module, "TreeClassifier")
      .def_property_readonly("has_parser",
                             [](const TreeClassifier& self) { return self.parser() != nullptr; });

  module.def("parse_label", &label_weights);
  module.attr("default_traced_dim") = default_traced_dim;
}

}  // namespace deepnlp::bindings
