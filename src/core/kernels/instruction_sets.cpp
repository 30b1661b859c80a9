#include "kernels/instruction_sets.h"

#include <cstdlib>
#include <string>

#include "base/error.h"

namespace deepnlp::core::cpu {

namespace baseline {
Kernels kernels();
}
namespace avx2 {
Kernels kernels();
Kernels with_int8(Kernels kernels);
}  // namespace avx2
namespace avx512 {
Kernels kernels();
Kernels with_int8(Kernels kernels);
}  // namespace avx512

namespace {

std::vector<Kernels> detect() {
  std::vector<Kernels> found;
#ifdef __x86_64__
  __builtin_cpu_init();
#endif
#ifdef DEEPNLP_BASELINE
  found.push_back(baseline::kernels());
#endif
#ifdef DEEPNLP_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    found.push_back(avx2::with_int8(avx2::kernels()));
  }
#endif
#ifdef DEEPNLP_AVX512
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    found.push_back(avx512::kernels());
    if (__builtin_cpu_supports("avx512vnni")) found.back() = avx512::with_int8(found.back());
  }
#endif
  if (found.empty()) fail(ErrorCode::device, "this build has no kernels for this processor");
  return found;
}

const Kernels& select() {
  const char* variable = std::getenv("DEEPNLP_ISA");
  const std::string wanted = variable ? variable : "";
  if (wanted.empty()) return supported_kernels().back();

  std::string names;
  for (const Kernels& kernels : supported_kernels()) {
    if (wanted == kernels.name) return kernels;
    names += join(names.empty() ? "" : ", ", kernels.name);
  }
  reject("DEEPNLP_ISA is '", wanted, "', but this processor supports only: ", names);
}

}  // namespace

const std::vector<Kernels>& supported_kernels() {
  static const std::vector<Kernels> supported = detect();
  return supported;
}

Kernels& selected_kernels() {
  static Kernels selected = select();
  return selected;
}

}  // namespace deepnlp::core::cpu
