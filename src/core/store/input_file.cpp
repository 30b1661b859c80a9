#include "store/input_file.h"

#include <sys/stat.h>

#include "base/hash.h"

namespace deepnlp::core {

InputFile::InputFile(std::string path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status = {};
  if (file_ < 0 || fstat(file_, &status) != 0) fail_on("read", path_);
  if (!S_ISREG(status.st_mode)) {
    fail(ErrorCode::file_access, "cannot read ", path_, ": it is not a regular file");
  }
  size_ = static_cast<size_t>(status.st_size);
}

Bytes InputFile::read(size_t most) const {
  const size_t size = std::min(most, size_);
  const Bytes bytes = {allocate_host(size), size};
  file_.read_at(0, size, reinterpret_cast<char*>(bytes.owner.get()), path_);
  return bytes;
}

void InputFile::for_each_block(const ByteSink& visit) const {
  std::string block;
  for (size_t at = 0; at < size_; at += block.size()) {
    block.resize(std::min(Bytes::block_size, size_ - at));
    file_.read_at(at, block.size(), block.data(), path_);
    visit(block);
  }
}

Bytes read_archive(const std::string& path) {
  const InputFile file(path);

  // A safetensors file opens with the length of its header, and the header is a JSON object.
  const Bytes start = file.read(4096);
  if (start.size <= sizeof(uint64_t) || start.view()[sizeof(uint64_t)] != '{') return start;
  const auto length = load_unaligned<uint64_t>(start.view().data());
  if (length > UINT32_MAX) return start;

  const Bytes header = file.read(sizeof length + length);
  const bool is_ours = header.view().find("deepnlp") != std::string_view::npos;
  return is_ours ? file.read(file.size()) : header;
}

}  // namespace deepnlp::core
