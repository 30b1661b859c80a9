#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "deepnlp/error.h"

namespace deepnlp {

/// A result that is there only if its layer was asked for. It reads like the value itself, and
/// throws an `Error` if the layer was left out, so that it is never taken for an empty result.
template <class Value>
class Requested {
 public:
  Requested() = default;
  Requested(Value value) : value_(std::move(value)) {}

  /// One that was left out. The name must outlive it.
  static Requested left_out(const char* layer) {
    Requested result;
    result.layer_ = layer;
    return result;
  }

  bool has_value() const { return value_.has_value(); }
  explicit operator bool() const { return has_value(); }

  const Value& value() const {
    if (value_) return *value_;
    throw Error(ErrorCode::invalid_input,
                std::string("the layer ") + layer_ +
                    " was not computed; ask for it in Layers, of a model that has it");
  }

  operator const Value&() const { return value(); }
  const Value& operator*() const { return value(); }
  const Value* operator->() const { return &value(); }

  auto begin() const { return value().begin(); }
  auto end() const { return value().end(); }
  auto data() const { return value().data(); }
  size_t size() const { return value().size(); }
  bool empty() const { return value().empty(); }
  const auto& front() const { return value().front(); }
  const auto& back() const { return value().back(); }
  const auto& operator[](size_t index) const { return value()[index]; }

 private:
  std::optional<Value> value_;
  const char* layer_ = "that holds this";
};

inline bool operator==(const Requested<std::string_view>& tag, std::string_view other) {
  return *tag == other;
}

inline bool operator!=(const Requested<std::string_view>& tag, std::string_view other) {
  return *tag != other;
}

template <class Char, class Traits>
auto& operator<<(std::basic_ostream<Char, Traits>& out, const Requested<std::string_view>& tag) {
  return out << *tag;
}

}  // namespace deepnlp
