// How the engine's models and data sets become Python classes that any kind of their family can
// use.
#pragma once

#include "bindings/conversions.h"
#include "models/classes.h"

namespace deepnlp::bindings {

/// A bound class of models, and a cast to it that gives null for any other model.
struct ModelClass {
  const std::type_info* type;
  const void* (*cast)(const Model* model);
};

/// A base comes before its subclasses.
inline std::vector<ModelClass> model_classes;

/// Each gives the data in an object of its own class, and otherwise none.
inline std::vector<AnyData (*)(py::handle)> data_readers;

/// None gives none.
inline AnyData to_data(py::handle object) {
  for (const auto read : data_readers) {
    if (const AnyData data = read(object)) return data;
  }
  if (!object.is_none()) reject("expected data, not ", Py_TYPE(object.ptr())->tp_name);
  return {};
}

template <class Concrete, class Base = Model>
auto bind_model(py::module_& module, const char* name) {
  const auto cast = [](const Model* model) -> const void* {
    return dynamic_cast<const Concrete*>(model);
  };
  model_classes.push_back({&typeid(Concrete), cast});
  return py::class_<Concrete, Base, std::shared_ptr<Concrete>>(module, name);
}

/// `Bound` is the engine's `Data`, or derives from it. A classifier's gets `classes`.
template <class Bound, class Data = Bound>
auto bind_data(py::module_& module, const char* name) {
  data_readers.push_back([](py::handle object) -> AnyData {
    if (!py::isinstance<Bound>(object)) return {};
    return static_cast<const Data*>(&object.cast<const Bound&>());
  });
  py::class_<Bound> bound(module, name);
  if constexpr (std::is_constructible_v<Classes, const Data&>) {
    bound.def_property_readonly("classes",
                                [](py::handle self) { return Classes(self.cast<const Bound&>()); });
  }
  return bound;
}

}  // namespace deepnlp::bindings

/// A model reaches Python as the most specific class that is bound, so a new kind needs none.
template <class Static>
struct pybind11::polymorphic_type_hook<
    Static, std::enable_if_t<std::is_base_of_v<deepnlp::core::Model, Static>>> {
  static const void* get(const Static* model, const std::type_info*& type) {
    const auto& classes = deepnlp::bindings::model_classes;
    for (auto bound = classes.rbegin(); bound != classes.rend(); ++bound) {
      const void* cast = bound->cast(model);
      if (!cast) continue;
      type = bound->type;
      return cast;
    }
    return model;
  }
};
