#include "store/archive.h"

#include <algorithm>
#include <charconv>
#include <iomanip>

#include "base/json.h"

namespace deepnlp::core {
namespace {

constexpr size_t length_bytes = 8;
constexpr size_t longest_header = 100'000'000;  // The limit of the safetensors format.
constexpr size_t checksum_digits = 16;
constexpr std::string_view fasttext_magic = "\xba\x16\x4f\x2f";

// Inside a JSON string the quotes would be escaped, so no value can imitate this.
constexpr std::string_view checksum_label = R"("checksum":")";

size_t element_size(const std::string& dtype) {
  if (dtype == "F64") return 8;
  if (dtype == "F32" || dtype == "I32" || dtype == "U32") return 4;
  return dtype == "I8" || dtype == "U8" ? 1 : 0;
}

constexpr std::string_view alias_prefix = "alias.";
constexpr size_t least_aliased_bytes = 4096;

/// Of every byte of the file but the checksum's own digits, which start at `digits`. It goes by
/// blocks, so that `done(block)` can let a mapped file's pages go again.
template <class Done>
std::string file_checksum(std::string_view file, size_t digits, Done done) {
  constexpr size_t block_bytes = 1 << 20;
  uint64_t sum = checksum(file.substr(0, digits));
  for (size_t at = digits + checksum_digits; at < file.size(); at += block_bytes) {
    sum = checksum(file.substr(at, block_bytes), sum);
    done(file.substr(at, block_bytes));
  }
  return join(std::hex, std::setfill('0'), std::setw(checksum_digits), sum);
}

/// The entries whose names start with `prefix`, without it.
template <class Value>
std::map<std::string, Value> under(const std::map<std::string, Value>& all,
                                   std::string_view prefix) {
  std::map<std::string, Value> found;
  for (const auto& [name, value] : all) {
    if (name.rfind(prefix, 0) == 0) found[name.substr(prefix.size())] = value;
  }
  return found;
}

bool holds(const Shape& shape, size_t element_size, size_t bytes) {
  size_t total = element_size;
  for (const int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(total, extent, &total)) return false;
  }
  return total == bytes;
}

}  // namespace

void ArchiveWriter::add(const std::string& name, Backend& backend, const Matrix& matrix) {
  std::vector<float> values(matrix.size());
  backend.download(matrix, values.data());
  add<float>(name, values, {matrix.rows, matrix.cols});
}

void ArchiveWriter::add_part(const std::string& name, ArchiveWriter part) {
  for (auto& [key, value] : part.metadata_) {
    set(join(name, "/", key), std::move(value));
  }
  for (Entry& entry : part.tensors_) {
    entry.name = join(name, "/", entry.name);
    tensors_.push_back(std::move(entry));
  }
}

std::string ArchiveWriter::serialize() const {
  Metadata metadata = metadata_;
  std::vector<const Entry*> order;
  for (const Entry& entry : tensors_) {
    const auto is_same = [&](const Entry* other) {
      return other->dtype == entry.dtype && other->shape == entry.shape &&
             other->bytes == entry.bytes;
    };
    const bool is_in_part = entry.name.find('/') != std::string::npos;
    const auto same = std::find_if(order.begin(), order.end(), is_same);
    if (is_in_part && same != order.end() && entry.bytes.size() >= least_aliased_bytes) {
      metadata[join(alias_prefix, entry.name)] = (*same)->name;
    } else {
      order.push_back(&entry);
    }
  }
  // The format allows no gaps, so wider types go first to keep every tensor aligned.
  std::stable_sort(order.begin(), order.end(), [](const Entry* a, const Entry* b) {
    return std::pair(a->element_size, a->bytes.size() % cache_line == 0) >
           std::pair(b->element_size, b->bytes.size() % cache_line == 0);
  });

  Json header = {{"__metadata__", metadata}};
  header["__metadata__"].update({{"format", "deepnlp"},
                                 {"format_version", std::to_string(format_version)},
                                 {"checksum", std::string(checksum_digits, '0')}});
  size_t offset = 0;
  for (const Entry* entry : order) {
    const size_t end = offset + entry->bytes.size();
    header[entry->name] = {
        {"dtype", entry->dtype}, {"shape", entry->shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }

  std::string text = header.dump();
  text.resize(round_up(length_bytes + text.size(), cache_line) - length_bytes, ' ');
  const uint64_t length = text.size();
  std::string file(reinterpret_cast<const char*>(&length), length_bytes);
  file.reserve(length_bytes + length + offset);
  file += text;
  for (const Entry* entry : order) {
    file += entry->bytes;
  }
  const size_t digits = file.find(checksum_label) + checksum_label.size();
  file.replace(digits, checksum_digits, file_checksum(file, digits, [](std::string_view) {}));
  return file;
}

Archive::Archive(Bytes bytes, std::string origin, Device device)
    : bytes_(std::move(bytes)), origin_(std::move(origin)), device_(device) {
  const std::string_view header_text = find_header();
  const size_t data_start = length_bytes + header_text.size();
  const std::string_view data = bytes_.view().substr(data_start);
  Json header = parse_object(header_text);
  if (!header.is_object()) damaged("its header is not valid JSON");

  try {
    metadata_ = header.value("__metadata__", Json::object()).get<Metadata>();
    header.erase("__metadata__");
    check_version();
    for (const auto& [name, fields] : header.items()) {
      const auto [begin, end] = fields.at("data_offsets").get<std::pair<size_t, size_t>>();
      if (begin > end || end > data.size()) damaged("it is cut short, at tensor ", name);
      const Entry entry = {fields.at("dtype").get<std::string>(), fields.at("shape").get<Shape>(),
                           data.substr(begin, end - begin)};
      const size_t size = element_size(entry.dtype);
      if (size == 0 || (data_start + begin) % size != 0 || !holds(entry.shape, size, end - begin)) {
        damaged("tensor ", name, " does not fit its description");
      }
      tensors_[name] = entry;
    }
  } catch (const Json::exception&) {
    damaged("its header lacks a field or has one of the wrong type");
  }
  check_checksum(header_text);
  add_aliases();
}

void Archive::add_aliases() {
  for (const auto& [name, original] : under(metadata_, alias_prefix)) {
    if (!has_tensor(original)) damaged("it has no tensor ", original);
    tensors_[name] = tensors_[original];
  }
}

Archive Archive::part(const std::string& name) const {
  Archive inner = *this;
  inner.origin_ = join("the ", name, " in ", origin_);
  inner.metadata_ = under(metadata_, name + "/");
  inner.tensors_ = under(tensors_, name + "/");
  return inner;
}

Archive::Contents Archive::contents_under(const std::string& prefix) const {
  Contents contents;
  for (const auto& [name, entry] : under(tensors_, prefix)) {
    contents.push_back(entry.data.data());
  }
  return contents;
}

std::string_view Archive::find_header() const {
  const std::string_view file = bytes_.view();
  if (file.empty()) fail(ErrorCode::model_file, origin_, " is empty; expected a deepnlp model");
  if (file.substr(0, fasttext_magic.size()) == fasttext_magic) {
    fail(ErrorCode::model_file, origin_, " is a fastText model; `deepnlp convert` imports it");
  }
  const uint64_t length = file.size() > length_bytes ? load_unaligned<uint64_t>(file.data()) : 0;
  if (length == 0 || length > longest_header || file[length_bytes] != '{') {
    fail(ErrorCode::model_file, origin_, " is not a deepnlp model: it has no safetensors header");
  }
  if (length > file.size() - length_bytes) damaged("it is cut short, inside its header");
  return file.substr(length_bytes, length);
}

void Archive::check_version() const {
  const auto format = metadata_.find("format");
  if (format == metadata_.end() || format->second != "deepnlp") {
    fail(ErrorCode::model_file, origin_,
         " is another tool's safetensors file, not a deepnlp model");
  }
  const std::string& text = get("format_version");
  int version = 0;
  std::from_chars(text.data(), text.data() + text.size(), version);
  if (version < 1) damaged("its format version is not a number");
  if (version > format_version) {
    fail(ErrorCode::model_file, origin_, " has the newer format version ", version,
         ", and this release reads up to ", format_version, "; upgrade deepnlp");
  }
}

void Archive::check_checksum(std::string_view header) const {
  const size_t label = header.find(checksum_label);
  const size_t digits = label + checksum_label.size();
  const auto release = [this](std::string_view block) { bytes_.release(block); };
  if (label == std::string_view::npos || digits + checksum_digits > header.size() ||
      file_checksum(bytes_.view(), length_bytes + digits, release) !=
          header.substr(digits, checksum_digits)) {
    damaged("its checksum does not match");
  }
}

const std::string& Archive::get(const std::string& key) const {
  const auto found = metadata_.find(key);
  if (found == metadata_.end()) damaged("its metadata has no ", key);
  return found->second;
}

const Archive::Entry& Archive::find(const std::string& name, const char* dtype) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end() || found->second.dtype != dtype) {
    damaged("it has no ", dtype, " tensor ", name);
  }
  return found->second;
}

Storage Archive::matrix(const std::string& name, Backend& backend, int64_t rows,
                        int64_t cols) const {
  const std::shared_ptr<const float> values = share<float>(name, {rows, cols});
  auto* start = reinterpret_cast<std::byte*>(const_cast<float*>(values.get()));
  return backend.share(Buffer(values, start), rows, cols);
}

}  // namespace deepnlp::core
