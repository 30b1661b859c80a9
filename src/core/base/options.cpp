#include "base/options.h"

#include "base/error.h"
#include "base/json.h"

namespace deepnlp::core {
namespace {

Json read_object(std::string_view text) {
  Json object = parse_object(text);
  if (!object.is_object()) reject("options must be a JSON object");
  return object;
}

bool is_integer_within(const Json& value, int64_t lowest, int64_t highest) {
  if (!value.is_number_integer()) return false;
  if (value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX) return false;
  return lowest <= value.get<int64_t>() && value.get<int64_t>() <= highest;
}

std::string with_member(std::string_view text, const char* name, Json value) {
  Json object = read_object(text);
  object[name] = std::move(value);
  return object.dump();
}

}  // namespace

JsonObject& JsonObject::integer(const char* name, int64_t value) {
  text = with_member(text, name, value);
  return *this;
}

JsonObject& JsonObject::number(const char* name, double value) {
  text = with_member(text, name, value);
  return *this;
}

JsonObject& JsonObject::word(const char* name, std::string_view value) {
  text = with_member(text, name, value);
  return *this;
}

struct Options::Values {
  Json given;
  Json defaults = Json::object();
  Json resolved = Json::object();

  Json& resolve(const char* name, const Json& fallback) {
    return resolved[name] = given.value(name, defaults.value(name, fallback));
  }
};

Options::Options(std::string_view json) : values_(new Values{read_object(json)}) {}
Options::Options(Options&&) noexcept = default;
Options::~Options() = default;

void Options::add_defaults(std::string_view json) {
  const Json given = read_object(json);
  values_->defaults.insert(given.begin(), given.end());
}

bool Options::given(const char* name) const {
  return values_->given.contains(name);
}

int64_t Options::integer(const char* name, int64_t fallback, int64_t lowest, int64_t highest) {
  const Json& value = values_->resolve(name, fallback);
  if (!is_integer_within(value, lowest, highest)) {
    reject(name, " must be an integer from ", lowest, " to ", highest, ", not ", value.dump());
  }
  return value.get<int64_t>();
}

double Options::number(const char* name, double fallback, Bounds bounds) {
  const Json& value = values_->resolve(name, fallback);
  const double number = value.is_number() ? value.get<double>() : -1;
  if (bounds == Bounds::positive && number <= 0) {
    reject(name, " must be a number above 0, not ", value.dump());
  }
  if (bounds == Bounds::below_one && (number < 0 || number >= 1)) {
    reject(name, " must be a number from 0 up to but not including 1, not ", value.dump());
  }
  if (number < 0) reject(name, " must be a number, 0 or more, not ", value.dump());
  return number;
}

std::vector<int64_t> Options::integers(const char* name, std::vector<int64_t> fallback,
                                       int64_t lowest, int64_t highest) {
  Json& values = values_->resolve(name, std::move(fallback));
  if (!values.is_array()) values = Json::array({values});
  for (const Json& value : values) {
    if (!is_integer_within(value, lowest, highest)) {
      reject(name, " must hold integers from ", lowest, " to ", highest, ", not ", value.dump());
    }
  }
  return values.get<std::vector<int64_t>>();
}

std::string Options::choice(const char* name, const char* fallback,
                            const std::vector<const char*>& names) {
  const Json& value = values_->resolve(name, fallback);
  std::string allowed;
  for (const char* candidate : names) {
    if (value == candidate) return candidate;
    allowed += join(allowed.empty() ? "\"" : ", \"", candidate, '"');
  }
  reject(name, " must be one of ", allowed, ", not ", value.dump());
}

bool Options::flag(const char* name, bool fallback) {
  const Json& value = values_->resolve(name, fallback);
  if (!value.is_boolean()) reject(name, " must be true or false, not ", value.dump());
  return value.get<bool>();
}

std::string Options::object(const char* name) {
  const Json& value = values_->resolve(name, nullptr);
  return value.is_object() ? value.dump() : "";
}

Options Options::nested(const char* name) {
  const Json& value = values_->resolve(name, Json::object());
  Options inner("{}");
  Json& target = given(name) ? inner.values_->given : inner.values_->defaults;
  target = value.is_object() ? value : Json{{"name", value}};
  return inner;
}

std::vector<std::string> Options::names() const {
  std::vector<std::string> all;
  for (const auto& option : values_->given.items()) {
    all.push_back(option.key());
  }
  return all;
}

std::string Options::resolved() const {
  return values_->resolved.dump();
}

void Options::require_unchanged(std::string_view json) const {
  const Json earlier = read_object(json);
  for (const auto& [name, value] : earlier.items()) {
    const Json now = values_->resolved.value(name, value);
    if (now != value) {
      reject("the model was built with ", name, "=", value.dump(), " and cannot continue with ",
             now.dump(), "; use fit to start again");
    }
  }
}

void Options::finish(std::string_view owner) const {
  for (const std::string& name : names()) {
    if (!values_->resolved.contains(name)) reject("option ", name, " does not apply to ", owner);
  }
}

}  // namespace deepnlp::core
