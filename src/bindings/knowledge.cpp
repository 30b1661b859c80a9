#include "bindings/conversions.h"
#include "bindings/registry.h"
#include "models/knowledge/knowledge_embedding.h"

namespace deepnlp::bindings {
namespace {

bool is_sequence(py::handle object) {
  return PyTuple_Check(object.ptr()) || PyList_Check(object.ptr());
}

/// A name, None, or several names.
void add_slot(py::handle slot, NamedTriples& triples) {
  const auto add_name = [&](py::handle name) {
    if (!PyUnicode_Check(name.ptr())) {
      reject("triple ", triples.size(), " holds ", Py_TYPE(name.ptr())->tp_name,
             ", but a name must be a string");
    }
    triples.add_name(utf8(name));
  };
  if (is_sequence(slot)) {
    for (const py::handle name : slot) {
      add_name(name);
    }
  } else if (!slot.is_none()) {
    add_name(slot);
  }
  triples.end_slot();
}

NamedTriples to_triples(const py::list& items) {
  NamedTriples triples;
  for (const py::handle item : items) {
    if (!is_sequence(item) || PySequence_Fast_GET_SIZE(item.ptr()) != 3) {
      reject("triple ", triples.size(), " must be (head, relation, tail), not ",
             utf8(py::repr(item)[py::slice(0, 60, 1)]));
    }
    for (int slot = 0; slot < 3; ++slot) {
      add_slot(PySequence_Fast_GET_ITEM(item.ptr(), slot), triples);
    }
  }
  return triples;
}

py::list candidate_names(const KnowledgeEmbedding& model, int slot) {
  return to_python(model.base().candidate_names(static_cast<Slot>(slot)));
}

py::list complete_triples(const KnowledgeEmbedding& model, const NamedTriples& queries,
                          size_t count, bool new_only, const Session& session) {
  Monitor monitor(session.on_progress);
  const auto found = without_gil(
      [&] { return model.complete(queries, count, new_only, session.threads, &monitor); });
  py::list lists;
  for (const std::vector<Completion>& own : found) {
    lists.append(to_pairs(own));
  }
  return lists;
}

/// Triples by slots by (raw, filtered).
Array<double> rank_triples(const KnowledgeEmbedding& model, const NamedTriples& triples,
                           const std::vector<int>& slot_numbers, const NamedTriples& known,
                           const Session& session) {
  std::vector<Slot> slots;
  for (const int number : slot_numbers) {
    slots.push_back(static_cast<Slot>(number));
  }
  Monitor monitor(session.on_progress);
  const std::vector<Rank> ranks =
      without_gil([&] { return model.rank(triples, slots, known, session.threads, &monitor); });
  const std::vector<int64_t> shape = {triples.size(), static_cast<int64_t>(slots.size()), 2};
  return Array<double>(shape, reinterpret_cast<const double*>(ranks.data()));
}

}  // namespace

void bind_knowledge(py::module_& module) {
  using Knowledge = KnowledgeEmbedding;
  bind_data<NamedTriples>(module, "NamedTriples").def(py::init(&to_triples));
  bind_model<Knowledge>(module, "KnowledgeEmbedding")
      .def("names", &candidate_names)
      .def("knows",
           [](const Knowledge& self, int slot, const py::str& name) {
             return self.base().names(static_cast<Slot>(slot)).find(utf8(name)) >= 0;
           })
      .def("entity_vectors",
           [](const Knowledge& self) {
             const std::vector<float> values = without_gil([&] { return self.entity_vectors(); });
             const int64_t dim = self.network().shape().dim;
             return to_matrix(values, static_cast<int64_t>(values.size()) / dim, dim);
           })
      .def("energies",
           [](const Knowledge& self, const NamedTriples& triples, int threads) {
             const auto found = without_gil([&] { return self.energies(triples, threads); });
             return Array<float>(triples.size(), found.data());
           })
      .def("complete", &complete_triples)
      .def("rank", &rank_triples)
      .def("nearest", [](const Knowledge& self, const py::str& entity, size_t count) {
        const std::string_view name = utf8(entity);
        return to_pairs(without_gil([&] { return self.nearest(name, count); }));
      });
}

}  // namespace deepnlp::bindings
