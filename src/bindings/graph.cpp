#include "bindings/registry.h"
#include "graph/instructions.h"
#include "models/custom/graph_model.h"

namespace deepnlp::bindings {
namespace {

using SharedGraph = std::shared_ptr<const GraphModel>;

/// Lends a tape to one call of a Python function, which knows tensors by number. Python may keep
/// this object afterwards, but not use it.
class Recorder {
 public:
  Recorder(Tape& tape, SharedGraph model) : tape_(&tape), model_(std::move(model)) {}

  /// Returns `function(recorder, arguments...)`, and the values that it computed.
  template <class... Arguments>
  static std::pair<py::object, std::vector<Tensor>> call(Tape& tape, SharedGraph model,
                                                         py::handle function,
                                                         const Arguments&... arguments) {
    const auto recorder = std::make_shared<Recorder>(tape, std::move(model));
    const auto close = [](Recorder* lent) { lent->tape_ = nullptr; };
    const std::unique_ptr<Recorder, decltype(close)> loan(recorder.get(), close);
    py::object result = function(recorder, arguments...);
    return {std::move(result), std::move(recorder->values_)};
  }

  py::tuple parameter(size_t index) {
    if (index >= model_->parameters().size()) {
      reject("a parameter was added while the model was running; add it beforehand");
    }
    return keep(tape().parameter(model_->parameters()[index]));
  }

  py::tuple constant(const Array<float>& values) {
    return keep(tape().input(values.data(), values.shape(0), values.shape(1)));
  }

  py::tuple apply(std::string operation, std::vector<int32_t> operands, std::vector<double> numbers,
                  std::string function, const Array<int32_t>& ids, const Array<int32_t>& offsets,
                  const Array<float>& weights) {
    const Instruction instruction = {std::move(operation), std::move(operands), std::move(numbers),
                                     std::move(function)};
    return keep(execute(instruction, values_, {view(ids), 1, view(offsets), view(weights)}));
  }

  py::array read(size_t number) {
    Tape& open = tape();
    return to_numpy(open.backend(), open.read(values_.at(number)));
  }

  uint64_t next_seed() { return tape().next_key().value; }

 private:
  Tape& tape() const {
    if (!tape_) reject("a tensor lasts only as long as the call that made it; keep its .numpy()");
    return *tape_;
  }

  py::tuple keep(Tensor value) {
    values_.push_back(value);
    return py::make_tuple(values_.size() - 1, value.rows(), value.cols());
  }

  Tape* tape_;
  SharedGraph model_;
  std::vector<Tensor> values_;
};

std::shared_ptr<GraphModel> make_graph(const py::list& declared, int64_t seed,
                                       const GraphModel* earlier,
                                       const std::map<size_t, Array<float>>& assigned) {
  GraphModel::Assignments assignments;
  for (const auto& [index, values] : assigned) {
    assignments[index] = view(values);
  }
  return std::make_shared<GraphModel>(to_declarations(declared),
                                      RandomKey{}.split(static_cast<uint64_t>(seed)), earlier,
                                      assignments);
}

py::object evaluate_graph(const std::shared_ptr<GraphModel>& model, py::handle function,
                          int threads, uint64_t seed) {
  const auto backend = make_backend(model->device(), threads);
  Tape tape(*backend);
  tape.reset(Tape::Mode::predict, RandomKey{seed});
  return Recorder::call(tape, model, function).first;
}

/// The functions are borrowed, so that the objective can be moved without the GIL.
std::unique_ptr<Training> begin_graph_training(const Session& session, std::string_view options,
                                               const GraphModel& earlier, int32_t count,
                                               uint64_t fingerprint, py::handle loss,
                                               py::handle validate) {
  GraphObjective objective = {count, fingerprint, nullptr, nullptr};
  objective.loss = [loss](Tape& tape, const SharedGraph& model, View<const int32_t> examples) {
    const py::gil_scoped_acquire held;
    const Array<int32_t> batch(static_cast<py::ssize_t>(examples.size()), examples.data());
    const auto [number, values] = Recorder::call(tape, model, loss, batch);
    return values.at(number.cast<size_t>());
  };
  if (!validate.is_none()) {
    objective.validate = [validate](const SharedGraph& model) {
      const py::gil_scoped_acquire held;
      return validate(std::const_pointer_cast<GraphModel>(model)).cast<double>();
    };
  }
  const AnyTask task = {{graph_kind, session, std::string(options)}, &objective, {}, &earlier};
  return without_gil([&] { return begin_training(task); });
}

py::list declarations_of(const GraphModel& model) {
  py::list result;
  for (const Declaration& item : model.declarations()) {
    result.append(py::make_tuple(to_python(item.name), static_cast<int>(item.role), item.rows,
                                 item.cols, item.radius));
  }
  return result;
}

}  // namespace

void bind_graph(py::module_& module) {
  py::class_<Recorder, std::shared_ptr<Recorder>>(module, "Recorder")
      .def("parameter", &Recorder::parameter)
      .def("constant", &Recorder::constant)
      .def("apply", &Recorder::apply)
      .def("read", &Recorder::read)
      .def("next_seed", &Recorder::next_seed);

  bind_model<GraphModel>(module, "GraphModel")
      .def(py::init(&make_graph))
      .def_property_readonly("declarations", &declarations_of)
      .def("evaluate", &evaluate_graph);

  module.def("train_graph", &begin_graph_training, py::keep_alive<0, 1>(), py::keep_alive<0, 6>(),
             py::keep_alive<0, 7>());
}

}  // namespace deepnlp::bindings
