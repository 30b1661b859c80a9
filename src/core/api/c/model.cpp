#include <cstring>

#include "api/access.h"
#include "api/c/handles.h"

namespace deepnlp::api {
namespace {

static_assert(static_cast<int>(ErrorCode::invalid_input) == DEEPNLP_INVALID_INPUT);
static_assert(static_cast<int>(ErrorCode::device) == DEEPNLP_DEVICE);

/// Holding the exception keeps its message alive, with no copy that could itself fail.
thread_local std::exception_ptr last_failure;
thread_local const char* last_message = "";

}  // namespace

deepnlp_status note_failure() noexcept {
  last_failure = std::current_exception();
  try {
    throw;
  } catch (const Error& error) {
    last_message = error.what();
    return static_cast<deepnlp_status>(error.code());
  } catch (const std::bad_alloc&) {
    last_message = "out of memory";
    return DEEPNLP_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    last_message = error.what();
  } catch (...) {
    last_message = "a callback threw an exception";
  }
  return DEEPNLP_INTERNAL;
}

void copy_texts(View<const std::string_view> texts, deepnlp_text* out) {
  required(out, "the result", texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    out[i] = to_c(texts[i]);
  }
}

}  // namespace deepnlp::api

using namespace deepnlp::api;

deepnlp_model::deepnlp_model(const deepnlp::Model& loaded)
    : any(loaded),
      borrowed(Access::wrap({std::shared_ptr<void>(), &Access::engine(loaded)})),
      kind(loaded.kind()) {
  const std::vector<std::string_view> names = label_names(loaded);
  labels.resize(names.size());
  copy_texts(names, labels.data());
}

const char* deepnlp_last_error(void) {
  return last_message;
}

const char* deepnlp_version(void) {
  return deepnlp::version();
}

deepnlp_status deepnlp_load(const char* path, deepnlp_model** model) {
  return new_model(model, [&] { return deepnlp::load(required(path, "the path")); });
}

deepnlp_status deepnlp_load_mapped(const char* path, deepnlp_model** model) {
  return new_model(model, [&] { return deepnlp::load_mapped(required(path, "the path")); });
}

deepnlp_status deepnlp_load_bytes(const void* data, size_t size, deepnlp_model** model) {
  return new_model(model,
                   [&] { return deepnlp::load_bytes(required(data, "the data", size), size); });
}

deepnlp_status deepnlp_save(const deepnlp_model* model, const char* path) {
  return guarded([&] { required(model, "the model")->any.save(required(path, "the path")); });
}

deepnlp_status deepnlp_to_device(const deepnlp_model* model, const char* device,
                                 deepnlp_model** copy) {
  return new_model(copy, [&] {
    const deepnlp::Model& original = required(model, "the model")->any;
    return original.to_device(required(device, "the device"));
  });
}

deepnlp_status deepnlp_quantize(const deepnlp_model* model, deepnlp_model** copy) {
  return new_model(copy, [&] { return required(model, "the model")->any.quantize(); });
}

deepnlp_status deepnlp_to_bytes(const deepnlp_model* model, void** data, size_t* size) {
  return guarded([&] {
    required(data, "the result");
    required(size, "the result's size");
    const std::string bytes = required(model, "the model")->any.to_bytes();
    *data = std::memcpy(operator new(bytes.size()), bytes.data(), bytes.size());
    *size = bytes.size();
  });
}

void deepnlp_bytes_free(void* data) {
  operator delete(data);
}

deepnlp_status deepnlp_model_kind(const deepnlp_model* model, const char** kind) {
  return guarded(
      [&] { *required(kind, "the result") = required(model, "the model")->kind.c_str(); });
}

deepnlp_status deepnlp_model_settings(const deepnlp_model* model, const char** json) {
  return guarded([&] {
    *required(json, "the result") = required(model, "the model")->any.settings().c_str();
  });
}

deepnlp_status deepnlp_model_labels(const deepnlp_model* model, const deepnlp_text** labels,
                                    size_t* count) {
  return report_list(labels, count, [&] {
    return deepnlp::View<const deepnlp_text>(required(model, "the model")->labels);
  });
}

void deepnlp_model_free(deepnlp_model* model) {
  delete model;
}

deepnlp_status deepnlp_workspace_new(deepnlp_workspace** workspace) {
  return new_handle(workspace);
}

void deepnlp_workspace_free(deepnlp_workspace* workspace) {
  delete workspace;
}
