#include "store/archive.h"

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <cstdio>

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

/// Of the bytes before the checksum's own digits, and then of each block of those after them.
class FileChecksum {
 public:
  explicit FileChecksum(std::string_view before_digits) : sum_(checksum(before_digits)) {}

  void add(std::string_view piece) {
    if (partial_.empty() && piece.size() == Bytes::block_size) return add_block(piece);
    while (!piece.empty()) {
      const std::string_view fitting = piece.substr(0, Bytes::block_size - partial_.size());
      partial_ += fitting;
      piece.remove_prefix(fitting.size());
      if (partial_.size() == Bytes::block_size) add_block(partial_);
    }
  }

  std::string digits() {
    if (!partial_.empty()) add_block(partial_);
    char digits[checksum_digits + 1];
    std::snprintf(digits, sizeof digits, "%016" PRIx64, sum_);
    return digits;
  }

 private:
  void add_block(std::string_view block) {
    sum_ = checksum(block, sum_);
    partial_.clear();
  }

  uint64_t sum_;
  std::string partial_;
};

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

ArchiveWriter::Layout ArchiveWriter::lay_out() const {
  Metadata metadata = metadata_;
  std::vector<const Entry*> order;
  for (const Entry& entry : tensors_) {
    const auto is_same = [&](const Entry* other) {
      return other->dtype == entry.dtype && other->shape == entry.shape &&
             other->bytes.view() == entry.bytes.view();
    };
    const bool may_alias =
        entry.name.find('/') != std::string::npos && entry.bytes.size >= least_aliased_bytes;
    const auto same = may_alias ? std::find_if(order.begin(), order.end(), is_same) : order.end();
    if (same != order.end()) {
      metadata[join(alias_prefix, entry.name)] = (*same)->name;
    } else {
      order.push_back(&entry);
    }
  }
  // The format allows no gaps, so wider types go first to keep every tensor aligned.
  std::stable_sort(order.begin(), order.end(), [](const Entry* a, const Entry* b) {
    return std::pair(a->element_size, a->bytes.size % cache_line == 0) >
           std::pair(b->element_size, b->bytes.size % cache_line == 0);
  });

  Json header = {{"__metadata__", metadata}};
  header["__metadata__"].update({{"format", "deepnlp"},
                                 {"format_version", std::to_string(format_version)},
                                 {"checksum", std::string(checksum_digits, '0')}});
  size_t offset = 0;
  for (const Entry* entry : order) {
    const size_t end = offset + entry->bytes.size;
    header[entry->name] = {
        {"dtype", entry->dtype}, {"shape", entry->shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }

  std::string text = header.dump();
  text.resize(round_up(length_bytes + text.size(), cache_line) - length_bytes, ' ');
  const uint64_t length = text.size();
  const std::string head = std::string(reinterpret_cast<const char*>(&length), length_bytes) + text;
  return {head, order, head.size() + offset};
}

void ArchiveWriter::write(Layout layout, const ByteSink& sink) {
  const auto visit_tensors = [&](const ByteSink& visit) {
    for (const Entry* entry : layout.order) {
      entry->bytes.for_each_block(entry->bytes.view(), visit);
    }
  };
  const std::string_view head = layout.head;
  const size_t digits = head.find(checksum_label) + checksum_label.size();
  FileChecksum sum(head.substr(0, digits));
  sum.add(head.substr(digits + checksum_digits));
  visit_tensors([&](std::string_view block) { sum.add(block); });
  sink(layout.head.replace(digits, checksum_digits, sum.digits()));
  visit_tensors(sink);
}

std::string ArchiveWriter::serialize() const {
  const Layout layout = lay_out();
  std::string file;
  file.reserve(layout.size);
  write(layout, [&](std::string_view piece) { file += piece; });
  return file;
}

void ArchiveWriter::save(const std::string& path) const {
  replace_file_from(path, [this](const ByteSink& sink) { write(lay_out(), sink); });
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
    format_ = read_format();
    for (const auto& [name, fields] : header.items()) {
      for (const Json* list : {&fields.at("data_offsets"), &fields.at("shape")}) {
        const auto is_count = [](const Json& number) { return number.is_number_unsigned(); };
        if (std::all_of(list->begin(), list->end(), is_count)) continue;
        damaged("tensor ", name, " has a size that is not a whole number");
      }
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
    if (file.substr(0, 4096).find("\\data\\") != file.npos) {
      fail(ErrorCode::model_file, origin_, " is an ARPA file; `deepnlp convert` imports it");
    }
    fail(ErrorCode::model_file, origin_, " is not a deepnlp model: it has no safetensors header");
  }
  if (length > file.size() - length_bytes) damaged("it is cut short, inside its header");
  return file.substr(length_bytes, length);
}

int Archive::read_format() const {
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
  return version;
}

void Archive::check_checksum(std::string_view header) const {
  const size_t label = header.find(checksum_label);
  const size_t digits = label + checksum_label.size();
  if (label == std::string_view::npos || digits + checksum_digits > header.size()) {
    damaged("its checksum does not match");
  }
  const std::string_view file = bytes_.view();
  FileChecksum sum(file.substr(0, length_bytes + digits));
  bytes_.for_each_block(file.substr(length_bytes + digits + checksum_digits),
                        [&](std::string_view block) { sum.add(block); });
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION  // An attacker can sign a file, and a fuzzer
                                                  // cannot.
  if (sum.digits() != header.substr(digits, checksum_digits)) {
    damaged("its checksum does not match");
  }
#endif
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
