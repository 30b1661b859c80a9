#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace deepnlp::core {

/// The values that a real option may take.
enum class Bounds { positive, non_negative, below_one };

/// A user's options, given as a JSON object, so that every interface shares one set of defaults and
/// checks. Each getter validates its option, falls back on the default, and notes the result.
class Options {
 public:
  explicit Options(std::string_view json);
  Options(Options&&) noexcept;
  ~Options();

  /// Gives further defaults, which outrank the getters' own but not the user's values or the
  /// defaults that came before.
  void add_defaults(std::string_view json);

  /// Whether the user gave the option.
  bool given(const char* name) const;

  int64_t integer(const char* name, int64_t fallback, int64_t lowest, int64_t highest);
  double number(const char* name, double fallback, Bounds bounds);

  /// A list of integers, for which a single integer may stand.
  std::vector<int64_t> integers(const char* name, std::vector<int64_t> fallback, int64_t lowest,
                                int64_t highest);

  std::string choice(const char* name, const char* fallback, const std::vector<const char*>& names);

  template <class Enum>
  Enum choice(const char* name, const char* fallback,
              std::initializer_list<std::pair<const char*, Enum>> meanings) {
    std::vector<const char*> names;
    for (const auto& meaning : meanings) {
      names.push_back(meaning.first);
    }
    const std::string chosen = choice(name, fallback, names);
    auto meaning = meanings.begin();
    while (chosen != meaning->first) {
      ++meaning;
    }
    return meaning->second;
  }

  /// An option that is itself an object with a "name". A string alone stands for that name.
  Options nested(const char* name);

  bool flag(const char* name, bool fallback);

  /// The option as JSON if it is an object, for a reader of its own, and otherwise empty.
  std::string object(const char* name);

  /// Of the options that the user gave.
  std::vector<std::string> names() const;

  /// The values that the getters have returned so far, as a JSON object.
  std::string resolved() const;

  /// Refuses a resolved value that differs from its value in `json`.
  void require_unchanged(std::string_view json) const;

  /// Refuses a given option that no getter has asked for.
  void finish(std::string_view owner) const;

 private:
  struct Values;
  std::unique_ptr<Values> values_;
};

/// Writes what `Options` reads. Few files include the JSON library, which is slow to compile.
struct JsonObject {
  JsonObject& integer(const char* name, int64_t value);
  JsonObject& number(const char* name, double value);
  JsonObject& word(const char* name, std::string_view value);

  std::string text = "{}";
};

}  // namespace deepnlp::core
