#include "bindings/conversions.h"
#include "models/classification/mlp.h"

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

Array<float> predict_probabilities(const Mlp& mlp, const OwnedRows& x, int threads) {
  Array<float> result({x.rows.count, int64_t{mlp.labels().size()}});
  float* probabilities = result.mutable_data();
  without_gil([&] {
    mlp.check(x.rows);
    mlp.predict(x.rows, threads, probabilities);
  });
  return result;
}

}  // namespace

void bind_classification(py::module_& module) {
  py::class_<OwnedRows>(module, "Rows").def(py::init(&dense_rows)).def(py::init(&sparse_rows));
  py::class_<MlpData>(module, "MlpData").def(py::init(&make_data));

  py::class_<Mlp, Model, std::shared_ptr<Mlp>>(module, "Mlp")
      .def_property_readonly("labels",
                             [](const Mlp& self) { return to_python(self.labels().keys()); })
      .def_property_readonly("inputs", &Mlp::inputs)
      .def("predict", &predict_probabilities);

  module.def(
      "train_mlp",
      [](const Session& session, std::string_view options, const MlpData& data,
         const MlpData* validation, const Mlp* earlier) {
        const LabeledRows* held_out = validation ? &validation->data : nullptr;
        return without_gil(
            [&] { return train_mlp(session, options, data.data, held_out, earlier); });
      },
      py::keep_alive<0, 1>(), py::keep_alive<0, 3>(), py::keep_alive<0, 4>());
}

}  // namespace deepnlp::bindings
