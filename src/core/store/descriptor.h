#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string_view>
#include <system_error>

#include "base/error.h"

namespace deepnlp::core {

[[noreturn]] inline void fail_on(const char* action, const std::string& path, int error = errno) {
  fail(error == ENOENT ? ErrorCode::file_not_found : ErrorCode::file_access, "cannot ", action, " ",
       path, ": ", std::generic_category().message(error));
}

/// Owns an open file. `name` is for messages.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  operator int() const { return number_; }

  void write_at(size_t offset, std::string_view bytes, const std::string& name) const {
    for (size_t done = 0; done < bytes.size();) {
      const ssize_t moved = pwrite(number_, &bytes[done], std::min(bytes.size() - done, most_moved),
                                   static_cast<off_t>(offset + done));
      if (moved < 0 && errno != EINTR) fail_on("write", name);
      done += std::max<ssize_t>(moved, 0);
    }
  }

  void read_at(size_t offset, size_t size, char* out, const std::string& name) const {
    for (size_t done = 0; done < size;) {
      const ssize_t moved = pread(number_, out + done, std::min(size - done, most_moved),
                                  static_cast<off_t>(offset + done));
      if (moved == 0) fail_on("read", name, EIO);
      if (moved < 0 && errno != EINTR) fail_on("read", name);
      done += std::max<ssize_t>(moved, 0);
    }
  }

 private:
  static constexpr size_t most_moved = 1 << 30;

  int number_;
};

/// It has no path, so that no crash can leave it behind. `name` is for messages.
struct TemporaryFile {
  const std::string name = join("a temporary file in ", folder(), " (TMPDIR chooses the folder)");
  const Descriptor file = Descriptor(open_new());

 private:
  static std::string folder() {
    const char* chosen = std::getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
  }

  int open_new() const {
    std::string path = folder() + "/deepnlp-XXXXXX";
    const int number = mkostemp(path.data(), O_CLOEXEC);
    if (number < 0) fail_on("write", name);
    unlink(path.c_str());
    return number;
  }
};

}  // namespace deepnlp::core
