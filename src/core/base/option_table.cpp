#include "base/option_table.h"

#include <algorithm>

#include "base/error.h"

namespace deepnlp::core {
namespace {

std::string default_sentence(const Option& option) {
  const Default& usual = option.usual;
  if (option.type == Option::Type::flag) return usual.number ? "On by default." : "Off by default.";
  if (option.type == Option::Type::number) return join("Default ", usual.number, ".");
  if (!usual.text) return join("Default ", static_cast<int64_t>(usual.number), ".");
  const char* quote = option.type == Option::Type::integers ? "" : "\"";
  return join("Default ", quote, usual.text, quote, ".");
}

}  // namespace

std::vector<std::string_view> Option::list_choices() const {
  std::vector<std::string_view> names;
  for (std::string_view rest = choices; !rest.empty();) {
    names.push_back(rest.substr(0, rest.find(' ')));
    rest.remove_prefix(std::min(rest.size(), names.back().size() + 1));
  }
  return names;
}

std::string Option::describe() const {
  return usual.is_set ? join(help, " ", default_sentence(*this)) : help;
}

std::optional<Option> OptionTable::find(std::string_view name) const {
  const auto is_named = [&](const Option& option) { return option.name == name; };
  const Option* mine = std::find_if(own.begin(), own.end(), is_named);
  const bool amends = mine != own.end() && mine->type >= Option::Type::changed;
  if (mine != own.end() && !amends) return *mine;

  for (const OptionTable* table : shared) {
    std::optional<Option> found = table->find(name);
    if (!found) continue;
    if (amends && mine->type == Option::Type::changed) found->usual = mine->usual;
    if (amends && (mine->help || mine->type == Option::Type::hidden)) found->help = mine->help;
    return found;
  }
  return std::nullopt;
}

Option OptionTable::operator[](std::string_view name) const {
  if (const std::optional<Option> found = find(name)) return *found;
  fail(ErrorCode::internal, "the option ", name, " is not declared");
}

std::vector<Option> OptionTable::all() const {
  std::vector<Option> options;
  const auto add = [&](std::string_view name) {
    const auto is_named = [&](const Option& option) { return option.name == name; };
    if (std::none_of(options.begin(), options.end(), is_named)) options.push_back((*this)[name]);
  };
  for (const Option& option : own) {
    add(option.name);
  }
  for (const OptionTable* table : shared) {
    for (const Option& option : table->all()) {
      add(option.name);
    }
  }
  return options;
}

}  // namespace deepnlp::core
