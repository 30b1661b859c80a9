#include "store/replacement.h"

#include <sys/file.h>

#include <cstdio>

#include "base/hash.h"

namespace deepnlp::core {
namespace {

/// A hidden name with a higher number is left alone. It takes as many writers at once to make one.
constexpr int swept_names = 16;

/// The status of the file at `path`, if there is one. It must be one that may be replaced.
std::optional<struct stat> replaceable_status(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) fail_on("write", path);
    return std::nullopt;
  }
  if (!S_ISREG(status.st_mode)) {
    fail(ErrorCode::file_access, "cannot write ", path, ": it is not a regular file");
  }
  // A rename asks only the folder for permission, and root is granted any.
  if ((status.st_mode & 0222) == 0 || (access(path.c_str(), W_OK) != 0 && errno != ENOENT)) {
    fail(ErrorCode::file_access, "cannot write ", path,
         ": it is read-only; change its permissions, or give another path");
  }
  return status;
}

/// The last link may lead to a file that is not there yet.
std::filesystem::path follow_links(const std::string& given) {
  constexpr int most_links = 40;
  std::filesystem::path path = std::filesystem::path(".") / given;
  for (int links = 0; links <= most_links; ++links) {
    std::error_code is_no_link;
    const std::filesystem::path next = std::filesystem::read_symlink(path, is_no_link);
    if (is_no_link) return path;
    path = path.parent_path() / next;
  }
  fail_on("write", given, ELOOP);
}

bool is_name_of(const std::filesystem::path& name, int file) {
  struct stat named = {}, opened = {};
  return lstat(name.c_str(), &named) == 0 && fstat(file, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/// As far as the user may. A group that cannot be kept does not pass its rights on to another.
void copy_permissions(const struct stat& earlier, int file) {
  const bool keeps_group = fchown(file, earlier.st_uid, earlier.st_gid) == 0 ||
                           fchown(file, static_cast<uid_t>(-1), earlier.st_gid) == 0;
  const mode_t as_others = (earlier.st_mode & 0707) | (earlier.st_mode & 0007) << 3;
  fchmod(file, keeps_group ? earlier.st_mode & 0777 : as_others);
}

}  // namespace

Replacement::Replacement(std::string path)
    : path_(std::move(path)), earlier_(replaceable_status(path_)) {
  target_ = follow_links(path_);
  remove_abandoned();
  const mode_t mode = earlier_ ? 0600 : 0666;
  if (!open_unnamed(mode)) open_named(mode);
}

Replacement::~Replacement() {
  if (!name_.empty()) unlink(name_.c_str());
}

void Replacement::append(std::string_view piece) {
  file_->write_at(size_, piece, path_);
  size_ += piece.size();
}

void Replacement::commit() {
  if (earlier_) copy_permissions(*earlier_, *file_);
  if (fsync(*file_) != 0) fail_on("write", path_);
  if (name_.empty()) link_unnamed();
  if (rename(name_.c_str(), target_.c_str()) != 0) fail_on("write", path_);
  name_.clear();
}

std::filesystem::path Replacement::hidden_name(int number) const {
  // The target's own name may already be as long as a name can be.
  const uint64_t hash = checksum(target_.filename().native());
  return target_.parent_path() / join(".deepnlp-", hash, "-", number, ".partial");
}

void Replacement::remove_abandoned() const {
  for (int number = 0; number < swept_names; ++number) {
    const std::filesystem::path name = hidden_name(number);
    const Descriptor file(open(name.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    const bool is_unlocked = file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0;
    if (is_unlocked && is_name_of(name, file)) unlink(name.c_str());
  }
}

bool Replacement::open_unnamed([[maybe_unused]] mode_t mode) {
#ifdef O_TMPFILE
  if (access("/proc/self/fd", X_OK) != 0) return false;  // The file is linked from there.
  file_.emplace(open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  return *file_ >= 0;
#else
  return false;
#endif
}

void Replacement::open_named(mode_t mode) {
  for (int number = 0; name_.empty(); ++number) {
    const std::filesystem::path name = hidden_name(number);
    file_.emplace(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (*file_ < 0 && errno == EEXIST) continue;
    if (*file_ < 0) fail_on("write", path_);
    // Until it is locked, another writer may take it for abandoned and remove it.
    const bool is_lost = flock(*file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_lost && is_name_of(name, *file_)) name_ = name;
  }
}

/// A link cannot replace a file, so the new one has a hidden name for an instant.
void Replacement::link_unnamed() {
  flock(*file_, LOCK_EX | LOCK_NB);
  const std::string source = join("/proc/self/fd/", static_cast<int>(*file_));
  for (int number = 0; name_.empty(); ++number) {
    const std::filesystem::path name = hidden_name(number);
    if (linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      name_ = name;
    } else if (errno != EEXIST) {
      fail_on("write", path_);
    }
  }
}

}  // namespace deepnlp::core
