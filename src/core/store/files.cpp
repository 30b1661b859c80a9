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
        path_(join(destination, ".", std::hex, std::random_device()(), ".partial")),
        file_(open_new()) {}

  ~Replacement() { unlink(path_.c_str()); }

  void commit(std::string_view contents) {
    file_.write_at(0, contents, destination_);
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
};

}  // namespace

void Bytes::release(std::string_view part) const {
  if (!is_mapped) return;
  const size_t begin = part.data() - view().data();
  const size_t first_page = begin - begin % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  madvise(owner.get() + first_page, begin + part.size() - first_page, MADV_DONTNEED);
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
  if (size == 0) return {};

  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) fail_on("map", path);
  return {Buffer(static_cast<std::byte*>(start), [size](std::byte* at) { munmap(at, size); }), size,
          /*is_mapped=*/true};
}

bool file_exists(const std::string& path) {
  return access(path.c_str(), F_OK) == 0;
}

void replace_file(const std::string& path, std::string_view contents) {
  Replacement(path).commit(contents);
}

void require_writable(const std::string& path) {
  const Replacement trial(path);
}

}  // namespace deepnlp::core
