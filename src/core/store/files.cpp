#include "store/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <random>

#include "store/descriptor.h"

namespace deepnlp::core {
namespace {

/// A new file beside `destination`, removed again unless it is committed.
class Replacement {
 public:
  explicit Replacement(const std::string& destination)
      : destination_(destination),
        path_(join(destination, ".", std::random_device()(), ".partial")),
        file_(open_new()) {}

  ~Replacement() { unlink(path_.c_str()); }

  void append(std::string_view piece) {
    file_.write_at(size_, piece, destination_);
    size_ += piece.size();
  }

  void commit() {
    if (fsync(file_) != 0 || rename(path_.c_str(), destination_.c_str()) != 0) {
      fail_on("write", destination_);
    }
  }

 private:
  int open_new() const {
    struct stat old = {};
    const bool replaces = stat(destination_.c_str(), &old) == 0;
    if (replaces && !S_ISREG(old.st_mode)) {
      fail(ErrorCode::file_access, "cannot write ", destination_, ": it is not a regular file");
    }
    const mode_t mode = replaces ? old.st_mode & 0777 : 0666;
    const int number = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (number < 0) fail_on("write", destination_);
    return number;
  }

  const std::string destination_, path_;
  const Descriptor file_;
  size_t size_ = 0;
};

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
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  if (file < 0 || fstat(file, &status) != 0) fail_on("read", path);
  if (!S_ISREG(status.st_mode)) {
    fail(ErrorCode::file_access, "cannot read ", path, ": it is not a regular file");
  }
  const auto size = static_cast<size_t>(status.st_size);
  return size == 0 ? Bytes() : map_whole(file, size, PROT_READ, MAP_PRIVATE, path);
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
