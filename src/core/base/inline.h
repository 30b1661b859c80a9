#pragma once

// For functions that the per-instruction-set kernels share with other code. They leave no symbol
// behind, so the linker cannot hand an AVX-512 copy to a caller on an older processor. CUDA
// kernels may call them too.
#ifdef __CUDACC__
#define DEEPNLP_INLINE __host__ __device__ inline __attribute__((always_inline))
#else
#define DEEPNLP_INLINE inline __attribute__((always_inline))
#endif
