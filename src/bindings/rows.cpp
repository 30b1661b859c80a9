#include "bindings/registry.h"
#include "models/boltzmann/dbn.h"
#include "models/boltzmann/rbm.h"

namespace deepnlp::bindings {
namespace {

/// Keeps alive the arrays that the rows borrow.
struct OwnedRows : Rows {
  Array<float> kept_values;
  Array<int32_t> kept_columns = {}, kept_offsets = {};
};

OwnedRows dense_rows(const Array<float>& values) {
  return {{values.shape(0), values.shape(1), view(values)}, values};
}

OwnedRows sparse_rows(const Array<float>& values, const Array<int32_t>& columns,
                      const Array<int32_t>& offsets, int64_t cols) {
  const Rows rows = {offsets.size() - 1, cols, view(values), view(columns), view(offsets)};
  return {rows, values, columns, offsets};
}

LabeledRows label_rows(const OwnedRows& rows, const Array<int32_t>& labels, py::handle names) {
  return {rows, {labels.data(), labels.data() + labels.size()}, to_strings(names, "labels")};
}

/// A new array, which `write` fills without the GIL.
template <class Write>
Array<float> filled(int64_t rows, int64_t cols, Write write) {
  Array<float> result({rows, cols});
  float* out = result.mutable_data();
  without_gil([&] { write(out); });
  return result;
}

template <Output output>
Array<float> evaluate(const RowModel& model, const OwnedRows& x, int threads) {
  return filled(x.count, model.width(output), [&](float* out) {
    model.check(x);
    model.evaluate(output, x, {0, x.count}, threads, out);
  });
}

template <class Machine>
Array<float> sample(const Machine& model, const Session& session, std::string_view options) {
  Options given(options, sampling_options);
  const int64_t count = given.integer("n_samples");
  const Chain chain(given);
  return filled(count, model.inputs(),
                [&](float* out) { model.sample(session, count, chain, out); });
}

Array<float> gibbs(const Rbm& rbm, const Session& session, std::string_view options,
                   const OwnedRows& x) {
  Options given(options, sampling_options);
  const Chain chain(given);
  return filled(x.count, rbm.inputs(), [&](float* out) { rbm.gibbs(session, x, chain, out); });
}

}  // namespace

void bind_rows(py::module_& module) {
  bind_data<OwnedRows, Rows>(module, "Rows")
      .def(py::init(&dense_rows))
      .def(py::init(&sparse_rows))
      .def("__len__", [](const OwnedRows& self) { return self.count; });
  bind_data<LabeledRows>(module, "LabeledRows").def(py::init(&label_rows), py::keep_alive<1, 2>());

  bind_model<RowModel>(module, "RowModel")
      .def_property_readonly("inputs", &RowModel::inputs)
      .def("codes", &evaluate<Output::codes>)
      .def("reconstructions", &evaluate<Output::reconstruction>)
      .def("reconstruction_errors", &evaluate<Output::reconstruction_error>);
  bind_model<RowClassifier, RowModel>(module, "RowClassifier")
      .def("probabilities", &evaluate<Output::probabilities>);
  bind_model<Dbn, RowClassifier>(module, "Dbn").def("sample", &sample<Dbn>);

  bind_model<Rbm, RowModel>(module, "Rbm")
      .def(py::init([](const Array<float>& weights, const Array<float>& visible_bias,
                       const Array<float>& hidden_bias) {
        return std::make_shared<Rbm>(view(weights), view(visible_bias), view(hidden_bias));
      }))
      .def("free_energies", &evaluate<Output::free_energy>)
      .def("pseudo_likelihoods", &evaluate<Output::pseudo_likelihood>)
      .def("sample", &sample<Rbm>)
      .def("gibbs", &gibbs)
      .def("log_partition", [](const Rbm& self, const Session& session, std::string_view options,
                               const OwnedRows& x) {
        Options given(options, sampling_options);
        return without_gil([&] { return self.log_partition(session, x, Annealing(given)); });
      });
}

}  // namespace deepnlp::bindings
