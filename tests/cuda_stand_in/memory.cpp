// Device memory is one reserved range, in which no address is used twice.
#include <sys/mman.h>

#include <cstdlib>
#include <map>

#include "stand_in.h"

namespace stand_in {
namespace {

constexpr size_t reserved_bytes = size_t{1} << 36, page = 4096, granule = 256;

char* reserve(size_t bytes, int protection) {
  void* start =
      mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(start != MAP_FAILED, "the stand-in must be able to reserve addresses");
  return static_cast<char*>(start);
}

char* const memory = reserve(reserved_bytes, PROT_NONE);
char* const is_allocated = reserve(reserved_bytes / granule, PROT_READ | PROT_WRITE);
size_t next_offset = 0, bytes_in_use = 0;
auto& sizes = *new std::map<void*, size_t>;  // Models may be freed after this library's globals.

size_t capacity() {
  return is_fault("small-gpu") ? 50'000'000 : 4'000'000'000;
}

void mark(const void* block, size_t bytes, bool allocated) {
  const size_t offset = static_cast<const char*>(block) - memory;
  std::memset(is_allocated + offset / granule, allocated, (bytes + granule - 1) / granule);
}

void check_access(const void* address, size_t bytes, size_t alignment) {
  if (!must_be_on_device(address)) return;
  require(is_on_device(address, bytes), "a kernel may touch only allocated device memory");
  require(reinterpret_cast<uintptr_t>(address) % alignment == 0, "an access must be aligned");
}

}  // namespace

bool is_on_device(const void* address, size_t bytes) {
  const size_t first = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(memory);
  if (first >= reserved_bytes) return false;
  for (size_t index = first / granule; index * granule < first + bytes; ++index) {
    if (!is_allocated[index]) return false;
  }
  return true;
}

void open_memory(bool is_open) {
  mprotect(memory, next_offset, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaMalloc(void** block, size_t bytes) {
  if (!succeeds(__func__)) return cudaErrorUnknown;
  if (bytes > capacity() - bytes_in_use) return cudaErrorMemoryAllocation;
  *block = memory + next_offset;
  next_offset += (bytes / page + 2) * page;  // With a gap, for overruns to fall into.
  require(next_offset <= reserved_bytes, "the stand-in's addresses must last");
  bytes_in_use += sizes[*block] = bytes;
  mark(*block, bytes, true);
  mprotect(*block, bytes, PROT_READ | PROT_WRITE);
  std::memset(*block, 0xff, bytes);
  mprotect(*block, bytes, PROT_NONE);
  return cudaSuccess;
}

cudaError_t cudaFree(void* block) {
  if (!succeeds(__func__)) return cudaErrorUnknown;
  const auto entry = sizes.extract(block);
  require(!entry.empty(), "only an allocated block may be freed");
  finish_all();
  bytes_in_use -= entry.mapped();
  mark(block, entry.mapped(), false);
  madvise(block, entry.mapped(), MADV_DONTNEED);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** block, size_t bytes) {
  if (!succeeds(__func__)) return cudaErrorUnknown;
  *block = std::malloc(bytes);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *total = capacity();
  *free = capacity() - bytes_in_use;
  return cudaSuccess;
}

// With -fsanitize=kernel-address, GCC calls these before each of the kernels' loads and stores.
#define CHECK_ACCESSES(size, alignment)                         \
  extern "C" void __asan_load##size##_noabort(void* address) {  \
    check_access(address, size, alignment);                     \
  }                                                             \
  extern "C" void __asan_store##size##_noabort(void* address) { \
    check_access(address, size, alignment);                     \
  }
CHECK_ACCESSES(1, 1)
CHECK_ACCESSES(2, 2)
CHECK_ACCESSES(4, 4)
CHECK_ACCESSES(8, 4)
CHECK_ACCESSES(16, 4)

extern "C" void __asan_loadN_noabort(void* address, size_t bytes) {
  check_access(address, bytes, 1);
}

extern "C" void __asan_storeN_noabort(void* address, size_t bytes) {
  check_access(address, bytes, 1);
}

extern "C" void __asan_handle_no_return() {}
