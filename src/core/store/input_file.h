#pragma once

#include "store/descriptor.h"
#include "store/files.h"

namespace deepnlp::core {

/// A regular file that is open for reading. What it gives are copies, which no later change to the
/// file can reach.
class InputFile {
 public:
  explicit InputFile(std::string path);

  int descriptor() const { return file_; }
  size_t size() const { return size_; }

  /// Its first `most` bytes, or all of them if it has fewer.
  Bytes read(size_t most) const;

  void for_each_block(const ByteSink& visit) const;

 private:
  const std::string path_;
  const Descriptor file_;
  size_t size_ = 0;
};

/// A model or a checkpoint. Of any other file, which may be huge, it reads only as much as
/// `Archive` needs to say what the file is.
Bytes read_archive(const std::string& path);

}  // namespace deepnlp::core
