#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>

#include "store/descriptor.h"

namespace deepnlp::core {

/// A new file that takes the place of `path` in one step, once it is whole. A symbolic link is
/// written through, a read-only file is refused, and an earlier file's permissions are kept.
///
/// Where the file system allows it, the file has no name until it is committed, so a kill leaves
/// nothing behind. Elsewhere it has a hidden name, and is locked for as long as its writer lives.
/// The next replacement of the same path removes any such file that is not locked.
class Replacement {
 public:
  explicit Replacement(std::string path);
  Replacement(const Replacement&) = delete;
  ~Replacement();

  void append(std::string_view piece);
  void commit();

 private:
  /// The hidden names are numbered, so that several writers may be at work on one path.
  std::filesystem::path hidden_name(int number) const;

  void remove_abandoned() const;
  bool open_unnamed(mode_t mode);
  void open_named(mode_t mode);
  void link_unnamed();

  const std::string path_;        ///< As it was given, for messages.
  std::filesystem::path target_;  ///< Where its links lead.
  std::optional<struct stat> earlier_;
  std::optional<Descriptor> file_;
  std::filesystem::path name_;  ///< Empty while the new file has no hidden name.
  size_t size_ = 0;
};

}  // namespace deepnlp::core
