#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/option_table.h"

namespace deepnlp::core {

/// A user's options, given as a JSON object, so that every interface shares one set of defaults and
/// checks. Each getter validates its option against the table, falls back on the default, and notes
/// the result. Reading an option that the table lacks is an internal error.
class Options {
 public:
  Options(std::string_view json, const OptionTable& table);
  Options(Options&&) noexcept;
  ~Options();

  const OptionTable& table() const { return table_; }

  /// Gives further defaults, which outrank the table's but not the user's values or the defaults
  /// that came before.
  void add_defaults(std::string_view json);

  /// Whether the user gave the option.
  bool given(const char* name) const;

  // `computed` is the default of an option whose declaration says that it `varies`.
  int64_t integer(const char* name, Default computed = varies);
  double number(const char* name, Default computed = varies);
  bool flag(const char* name, Default computed = varies);
  std::string choice(const char* name, Default computed = varies);

  /// For an enumeration whose members are in the order of the declared choices.
  template <class Enum>
  Enum choice(const char* name, Default computed = varies) {
    return static_cast<Enum>(choice_index(name, computed));
  }

  /// For an option whose range, too, depends on another option.
  int64_t integer(const char* name, Default computed, int64_t lowest, int64_t highest);
  double number(const char* name, Default computed, Bounds bounds);

  /// A list of integers, for which a single integer may stand.
  std::vector<int64_t> integers(const char* name);

  /// An option that is itself an object with a "name". A string alone stands for that name.
  Options nested(const char* name, const OptionTable& table);

  /// The option as JSON if it is an object, for a reader of its own, and otherwise empty.
  std::string object(const char* name);

  /// The members of an option that is an object of numbers, none of them negative.
  std::vector<std::pair<std::string, double>> weights(const char* name);

  /// The values that the getters have returned so far, as a JSON object.
  std::string resolved() const;

  /// Refuses a resolved value that differs from its value in `json`.
  void require_unchanged(std::string_view json) const;

  /// Refuses a given option that no getter has asked for.
  void finish(std::string_view owner) const;

 private:
  struct Values;

  size_t choice_index(const char* name, Default computed);

  const OptionTable& table_;
  std::unique_ptr<Values> values_;
};

/// Writes what `Options` reads. Few files include the JSON library, which is slow to compile.
struct JsonObject {
  JsonObject& integer(const char* name, int64_t value);
  JsonObject& number(const char* name, double value);
  JsonObject& flag(const char* name, bool value);
  JsonObject& word(const char* name, std::string_view value);

  std::string text = "{}";
};

}  // namespace deepnlp::core
