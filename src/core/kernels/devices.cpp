// Finding the back end of a device.
#include <dlfcn.h>

#include <cstdlib>

#include "base/error.h"
#include "kernels/cpu_backend.h"
#include "kernels/reference/reference_backend.h"

namespace deepnlp::core {
namespace {

using CudaEntry = Backend* (*)(const char* interface);

const char* cuda_library() {
  const char* chosen = std::getenv("DEEPNLP_CUDA_LIBRARY");
  return chosen && *chosen ? chosen : "libdeepnlp_cuda.so";
}

CudaEntry open_cuda_library() {
  void* library = dlopen(cuda_library(), RTLD_NOW);
  void* entry = library ? dlsym(library, "deepnlp_make_cuda_backend") : nullptr;
  if (!entry) {
    fail(ErrorCode::device, "device 'cuda' needs deepnlp's CUDA library (", dlerror(),
         "); build deepnlp with nvcc 12 or later on the PATH, or use device 'cpu'");
  }
  return reinterpret_cast<CudaEntry>(entry);
}

std::unique_ptr<Backend> make_cuda_backend() {
  static const CudaEntry make = open_cuda_library();
  std::unique_ptr<Backend> backend(make(DEEPNLP_BACKEND_INTERFACE));
  if (!backend) {
    fail(ErrorCode::device, cuda_library(), " is from another version of deepnlp; build it again");
  }
  return backend;
}

}  // namespace

Device parse_device(const std::string& name) {
  if (name == "cpu") return Device::cpu;
  if (name == "cuda") return Device::cuda;
  const bool has_number = name.rfind("cuda:", 0) == 0;
  reject("device must be 'cpu' or 'cuda', not '", name, "'",
         has_number ? "; CUDA_VISIBLE_DEVICES chooses among GPUs" : "");
}

std::unique_ptr<Backend> make_backend(Device device, int threads) {
  if (device == Device::reference) return std::make_unique<ReferenceBackend>();
  if (device == Device::cuda) return make_cuda_backend();
  return std::make_unique<CpuBackend>(cpu::selected_kernels(), threads);
}

}  // namespace deepnlp::core
