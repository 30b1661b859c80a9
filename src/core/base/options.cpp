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

double checked_number(std::string_view name, const Json& value, Bounds bounds) {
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

/// Null if there is none. A real option's is a real even if it is whole, as files have it.
Json default_as_json(const Option& option, Default computed) {
  const Default& usual = option.usual.is_set ? option.usual : computed;
  if (!usual.is_set) return nullptr;
  if (option.type == Option::Type::number) return usual.number;
  if (option.type == Option::Type::flag) return usual.number != 0;
  if (!usual.text) return static_cast<int64_t>(usual.number);
  return option.type == Option::Type::integers ? Json::parse(usual.text) : Json(usual.text);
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

JsonObject& JsonObject::flag(const char* name, bool value) {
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

  Json& resolve(const Option& option, Default computed = varies) {
    return resolve(option.name, default_as_json(option, computed));
  }
};

Options::Options(std::string_view json, const OptionTable& table)
    : table_(table), values_(new Values{read_object(json)}) {}
Options::Options(Options&&) noexcept = default;
Options::~Options() = default;

void Options::add_defaults(std::string_view json) {
  const Json given = read_object(json);
  values_->defaults.insert(given.begin(), given.end());
}

bool Options::given(const char* name) const {
  return values_->given.contains(table_[name].name);
}

int64_t Options::integer(const char* name, Default computed) {
  const Option option = table_[name];
  return integer(name, computed, option.lowest, option.highest);
}

int64_t Options::integer(const char* name, Default computed, int64_t lowest, int64_t highest) {
  const Json& value = values_->resolve(table_[name], computed);
  if (!is_integer_within(value, lowest, highest)) {
    reject(name, " must be an integer from ", lowest, " to ", highest, ", not ", value.dump());
  }
  return value.get<int64_t>();
}

double Options::number(const char* name, Default computed) {
  return number(name, computed, table_[name].bounds);
}

double Options::number(const char* name, Default computed, Bounds bounds) {
  return checked_number(name, values_->resolve(table_[name], computed), bounds);
}

std::vector<int64_t> Options::integers(const char* name) {
  const Option option = table_[name];
  Json& values = values_->resolve(option);
  if (!values.is_array()) values = Json::array({values});
  for (const Json& value : values) {
    if (is_integer_within(value, option.lowest, option.highest)) continue;
    reject(name, " must hold integers from ", option.lowest, " to ", option.highest, ", not ",
           value.dump());
  }
  return values.get<std::vector<int64_t>>();
}

size_t Options::choice_index(const char* name, Default computed) {
  const Option option = table_[name];
  const Json& value = values_->resolve(option, computed);
  const std::vector<std::string_view> choices = option.list_choices();
  std::string allowed;
  for (size_t index = 0; index < choices.size(); ++index) {
    if (value == Json(choices[index])) return index;
    allowed += join(allowed.empty() ? "\"" : ", \"", choices[index], '"');
  }
  reject(name, " must be one of ", allowed, ", not ", value.dump());
}

std::string Options::choice(const char* name, Default computed) {
  return std::string(table_[name].list_choices()[choice_index(name, computed)]);
}

bool Options::flag(const char* name, Default computed) {
  const Json& value = values_->resolve(table_[name], computed);
  if (!value.is_boolean()) reject(name, " must be true or false, not ", value.dump());
  return value.get<bool>();
}

std::string Options::object(const char* name) {
  const Json& value = values_->resolve(table_[name]);
  return value.is_object() ? value.dump() : "";
}

std::vector<std::pair<std::string, double>> Options::weights(const char* name) {
  std::vector<std::pair<std::string, double>> members;
  for (const auto& [key, value] : values_->resolve(table_[name]).items()) {
    const std::string place = join("in ", name, ", ", key);
    members.emplace_back(key, checked_number(place, value, Bounds::non_negative));
  }
  return members;
}

Options Options::nested(const char* name, const OptionTable& table) {
  const Json& value = values_->resolve(name, Json::object());
  Options inner("{}", table);
  Json& target = given(name) ? inner.values_->given : inner.values_->defaults;
  target = value.is_object() ? value : Json{{"name", value}};
  return inner;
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
  for (const auto& [name, value] : values_->given.items()) {
    if (!values_->resolved.contains(name)) reject("option ", name, " does not apply to ", owner);
  }
}

}  // namespace deepnlp::core
