#include "bindings/conversions.h"

namespace deepnlp::bindings {

void bind_models(py::module_& module);
void bind_registry(py::module_& module);
void bind_text(py::module_& module);
void bind_spans(py::module_& module);
void bind_tagging(py::module_& module);
void bind_rows(py::module_& module);
void bind_speech(py::module_& module);
void bind_trees(py::module_& module);
void bind_recursive(py::module_& module);
void bind_parsing(py::module_& module);
void bind_scenes(py::module_& module);
void bind_paraphrase(py::module_& module);
void bind_relations(py::module_& module);
void bind_roles(py::module_& module);
void bind_annotation(py::module_& module);
void bind_classifier(py::module_& module);
void bind_embedding(py::module_& module);
void bind_distributional(py::module_& module);
void bind_language(py::module_& module);
void bind_knowledge(py::module_& module);
void bind_semantics(py::module_& module);
void bind_graph(py::module_& module);
void bind_kernels(py::module_& module);
void bind_meter(py::module_& module);

namespace {

const char* python_class(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_input:
      return "InputError";
    case ErrorCode::file_not_found:
      return "MissingFileError";
    case ErrorCode::file_access:
      return "FileError";
    case ErrorCode::model_file:
      return "ModelFileError";
    case ErrorCode::diverged:
      return "DivergenceError";
    case ErrorCode::device:
      return "DeviceError";
    default:
      return "DeepNLPError";
  }
}

void translate(std::exception_ptr exception) {
  try {
    std::rethrow_exception(std::move(exception));
  } catch (const Error& error) {
    const py::object type =
        py::module_::import("deepnlp._base.errors").attr(python_class(error.code()));
    PyErr_SetObject(type.ptr(), to_python(error.what()).ptr());
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate);
  module.attr("version") = DEEPNLP_VERSION;
  main_thread =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
  bind_models(module);
  bind_registry(module);
  bind_text(module);
  bind_spans(module);
  bind_tagging(module);
  bind_rows(module);
  bind_speech(module);
  bind_trees(module);
  bind_recursive(module);
  bind_parsing(module);
  bind_scenes(module);
  bind_paraphrase(module);
  bind_relations(module);
  bind_roles(module);
  bind_annotation(module);
  bind_classifier(module);
  bind_embedding(module);
  bind_distributional(module);
  bind_language(module);
  bind_knowledge(module);
  bind_semantics(module);
  bind_graph(module);
  bind_kernels(module);
  bind_meter(module);
}

}  // namespace deepnlp::bindings
