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

using deepnlp::api::Access;
using deepnlp::api::guarded;
using deepnlp::api::required;

deepnlp_model::deepnlp_model(const deepnlp::Model& loaded)
    : any(loaded),
      borrowed(Access::wrap({std::shared_ptr<void>(), &Access::engine(loaded)})),
      kind(loaded.kind()) {
  const std::vector<std::string_view> names = deepnlp::api::label_names(loaded);
  labels.resize(names.size());
  deepnlp::api::copy_texts(names, labels.data());
}

const char* deepnlp_last_error(void) {
  return deepnlp::api::last_message;
}

const char* deepnlp_version(void) {
  return deepnlp::version();
}

deepnlp_status deepnlp_load(const char* path, deepnlp_model** model) {
  return guarded([&] {
    required(model, "the result");
    *model = new deepnlp_model(deepnlp::load(required(path, "the path")));
  });
}

deepnlp_status deepnlp_load_mapped(const char* path, deepnlp_model** model) {
  return guarded([&] {
    required(model, "the result");
    *model = new deepnlp_model(deepnlp::load_mapped(required(path, "the path")));
  });
}

deepnlp_status deepnlp_load_bytes(const void* data, size_t size, deepnlp_model** model) {
  return guarded([&] {
    required(model, "the result");
    *model = new deepnlp_model(deepnlp::load_bytes(required(data, "the data", size), size));
  });
}

deepnlp_status deepnlp_save(const deepnlp_model* model, const char* path) {
  return guarded([&] { required(model, "the model")->any.save(required(path, "the path")); });
}

deepnlp_status deepnlp_to_device(const deepnlp_model* model, const char* device,
                                 deepnlp_model** copy) {
  return guarded([&] {
    required(copy, "the result");
    const deepnlp::Model& original = required(model, "the model")->any;
    *copy = new deepnlp_model(original.to_device(required(device, "the device")));
  });
}

deepnlp_status deepnlp_quantize(const deepnlp_model* model, deepnlp_model** copy) {
  return guarded([&] {
    required(copy, "the result");
    *copy = new deepnlp_model(required(model, "the model")->any.quantize());
  });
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
  return guarded([&] {
    required(labels, "the result");
    *required(count, "the result's size") = required(model, "the model")->labels.size();
    *labels = model->labels.data();
  });
}

void deepnlp_model_free(deepnlp_model* model) {
  delete model;
}

deepnlp_status deepnlp_workspace_new(deepnlp_workspace** workspace) {
  return guarded([&] {
    required(workspace, "the result");
    *workspace = new deepnlp_workspace();
  });
}

void deepnlp_workspace_free(deepnlp_workspace* workspace) {
  delete workspace;
}
