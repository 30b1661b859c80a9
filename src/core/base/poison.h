// Lets AddressSanitizer see the bounds of what an arena hands out. Otherwise these do nothing.
#pragma once

#include <cstddef>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif
#ifndef __has_feature
#define __has_feature(name) 0
#endif

namespace deepnlp::core {

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
constexpr bool checks_addresses = true;
inline void poison(const void* start, size_t bytes) {
  __asan_poison_memory_region(start, bytes);
}
inline void unpoison(const void* start, size_t bytes) {
  __asan_unpoison_memory_region(start, bytes);
}
#else
constexpr bool checks_addresses = false;
inline void poison(const void*, size_t) {}
inline void unpoison(const void*, size_t) {}
#endif

}  // namespace deepnlp::core
