#include "store/files.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "store/input_file.h"
#include "store/replacement.h"

namespace deepnlp::core {
namespace {

Bytes map_whole(int file, size_t size, int protection, int sharing, const std::string& name) {
  void* start = mmap(nullptr, size, protection, sharing, file, 0);
  if (start == MAP_FAILED) fail_on("map", name);
  return {Buffer(static_cast<std::byte*>(start), [size](std::byte* at) { munmap(at, size); }), size,
          /*is_mapped=*/true};
}

}  // namespace

void Bytes::release(std::string_view part) const {
  if (!is_mapped) return;
  const size_t lead = reinterpret_cast<uintptr_t>(part.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<char*>(part.data()) - lead, lead + part.size(), MADV_DONTNEED);
}

void Bytes::for_each_block(std::string_view part, const ByteSink& visit) const {
  for (size_t at = 0; at < part.size(); at += block_size) {
    visit(part.substr(at, block_size));
    release(part.substr(at, block_size));
  }
}

Bytes copy_bytes(std::string_view bytes) {
  Bytes copy = {allocate_host(bytes.size()), bytes.size()};
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(copy.owner.get()));
  return copy;
}

Bytes map_file(const std::string& path) {
  const InputFile file(path);
  if (file.size() == 0) return {};
  return map_whole(file.descriptor(), file.size(), PROT_READ, MAP_PRIVATE, path);
}

Bytes map_temporary(size_t size) {
  // Writing the zeros claims the space, so a full disk is an error now and not a signal later.
  const TemporaryFile temporary;
  const std::string zeros(1 << 16, '\0');
  for (size_t at = 0; at < size; at += zeros.size()) {
    temporary.file.write_at(at, std::string_view(zeros).substr(0, size - at), temporary.name);
  }
  return map_whole(temporary.file, size, PROT_READ | PROT_WRITE, MAP_SHARED, temporary.name);
}

bool file_exists(const std::string& path) {
  return access(path.c_str(), F_OK) == 0;
}

void replace_file(const std::string& path, std::string_view contents) {
  replace_file_from(path, [&](const ByteSink& sink) { sink(contents); });
}

void replace_file_from(const std::string& path,
                       const std::function<void(const ByteSink&)>& produce) {
  Replacement replacement(path);
  produce([&](std::string_view piece) { replacement.append(piece); });
  replacement.commit();
}

void require_writable(const std::string& path) {
  const Replacement trial(path);
}

}  // namespace deepnlp::core
