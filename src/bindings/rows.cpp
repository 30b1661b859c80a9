#include "bindings/conversions.h"
#include "models/autoencoders/autoencoder.h"
#include "models/autoencoders/sparse_coder.h"
#include "models/autoencoders/stacked.h"
#include "models/boltzmann/dbn.h"
#include "models/boltzmann/rbm.h"
#include "models/classes.h"
#include "models/row_kinds.h"

namespace deepnlp::bindings {
namespace {

/// Keeps alive the arrays that the rows borrow.
struct OwnedRows {
  Array<float> values;
  Array<int32_t> columns, offsets;
  Rows rows;
};

struct MlpData {
  OwnedRows rows;
  Array<int32_t> labels;
  LabeledRows data;
};

OwnedRows dense_rows(const Array<float>& values) {
  return {values, {}, {}, {values.shape(0), values.shape(1), view(values)}};
}

OwnedRows sparse_rows(const Array<float>& values, const Array<int32_t>& columns,
                      const Array<int32_t>& offsets, int64_t cols) {
  return {values,
          columns,
          offsets,
          {offsets.size() - 1, cols, view(values), view(columns), view(offsets)}};
}

MlpData make_data(const OwnedRows& rows, const Array<int32_t>& labels, py::handle names) {
  return {rows, labels, {rows.rows, view(labels), to_strings(names, "labels")}};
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
  return filled(x.rows.count, model.width(output), [&](float* out) {
    model.check(x.rows);
    model.evaluate(output, x.rows, {0, x.rows.count}, threads, out);
  });
}

template <class Machine>
Array<float> sample(const Machine& model, const Session& session, std::string_view options) {
  Options given(options);
  const int64_t count = given.integer("n_samples", 1, 0, 1 << 24);
  const Chain chain(given);
  return filled(count, model.inputs(),
                [&](float* out) { model.sample(session, count, chain, out); });
}

Array<float> gibbs(const Rbm& rbm, const Session& session, std::string_view options,
                   const OwnedRows& x) {
  Options given(options);
  const Chain chain(given);
  return filled(x.rows.count, rbm.inputs(),
                [&](float* out) { rbm.gibbs(session, x.rows, chain, out); });
}

template <class Kind, class Base>
auto bind_kind(py::module_& module, const char* name) {
  return py::class_<Kind, Base, std::shared_ptr<Kind>>(module, name);
}

void bind_training(py::module_& module) {
  module.def(
      "train_perceptron",
      [](const Session& session, std::string_view options, const MlpData& data,
         const MlpData* validation, const Mlp* earlier, std::string_view kind) {
        const RowTask task = {data.data, validation ? &validation->data : nullptr, earlier};
        return without_gil([&] { return train_perceptron(kind, session, options, task); });
      },
      py::keep_alive<0, 1>(), py::keep_alive<0, 3>(), py::keep_alive<0, 4>());
  module.def(
      "train_single_layer",
      [](const Session& session, std::string_view options, const OwnedRows& data,
         const OwnedRows* validation, const RowModel* earlier, std::string_view kind) {
        const FeatureTask task = {data.rows, validation ? &validation->rows : nullptr, earlier};
        return without_gil([&] { return train_single_layer(kind, session, options, task); });
      },
      py::keep_alive<0, 1>(), py::keep_alive<0, 3>(), py::keep_alive<0, 4>());
}

}  // namespace

void bind_rows(py::module_& module) {
  py::class_<OwnedRows>(module, "Rows")
      .def(py::init(&dense_rows))
      .def(py::init(&sparse_rows))
      .def("__len__", [](const OwnedRows& self) { return self.rows.count; });
  py::class_<MlpData>(module, "MlpData")
      .def(py::init(&make_data))
      .def_property_readonly("classes", [](const MlpData& self) { return Classes(self.data); });

  bind_kind<RowModel, Model>(module, "RowModel")
      .def_property_readonly("inputs", &RowModel::inputs)
      .def("codes", &evaluate<Output::codes>)
      .def("reconstructions", &evaluate<Output::reconstruction>)
      .def("reconstruction_errors", &evaluate<Output::reconstruction_error>);
  bind_kind<Mlp, RowModel>(module, "Mlp")
      .def_property_readonly("labels",
                             [](const Mlp& self) { return to_python(self.labels().keys()); })
      .def("probabilities", &evaluate<Output::probabilities>);
  bind_kind<Dbn, Mlp>(module, "Dbn").def("sample", &sample<Dbn>);
  bind_kind<StackedAutoencoder, Mlp>(module, "StackedAutoencoder");
  bind_kind<Autoencoder, RowModel>(module, "Autoencoder");
  bind_kind<SparseCoder, RowModel>(module, "SparseCoder");

  bind_kind<Rbm, RowModel>(module, "Rbm")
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
        Options given(options);
        return without_gil([&] { return self.log_partition(session, x.rows, Annealing(given)); });
      });
  bind_training(module);
}

}  // namespace deepnlp::bindings
