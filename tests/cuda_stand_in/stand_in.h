// What the parts of the stand-in share.
#pragma once

#include <functional>
#include <string_view>

#include "cuda_runtime.h"

struct StandInStream {
  void add(std::function<void()> work);
};

namespace stand_in {

using Kernel = void (*)(const void* call);

/// Aborts unless the condition holds.
void require(bool condition, const char* rule);

bool is_fault(std::string_view name);

/// Counts a call, and says whether it is to succeed.
bool succeeds(std::string_view function);

/// Runs the work that is waiting.
void finish_all();

/// Whether all these bytes are allocated device memory.
bool is_on_device(const void* address, size_t bytes);

/// Lets the host touch device memory, or stops it again.
void open_memory(bool is_open);

void run_kernel(Kernel kernel, const void* call, unsigned blocks, unsigned threads);

/// Whether a kernel is running and the address is neither its stack nor this library's data.
bool must_be_on_device(const void* address);

}  // namespace stand_in
