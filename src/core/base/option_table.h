// Declarations of options. The checks, the defaults and the help of every interface come from them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace deepnlp::core {

/// The values that a real option may take.
enum class Bounds { positive, non_negative, below_one };

/// A number, a truth value, a choice's name, or a list of integers such as "[256, 256]".
struct Default {
  constexpr Default() = default;
  constexpr Default(const char* text) : is_set(true), text(text) {}

  template <class Number>
  constexpr Default(Number number) : is_set(true), number(static_cast<double>(number)) {}

  bool is_set = false;
  double number = 0;
  const char* text = nullptr;
};

/// The default of an option that depends on the data or on another option. The code that reads the
/// option computes it, and the help says how.
constexpr Default varies;

/// An option without help is not offered to users.
struct Option {
  /// The last two amend an option of a shared table.
  enum class Type { integer, integers, number, flag, choice, text, resource, changed, hidden };

  static constexpr Option integer(const char* name, Default usual, int64_t lowest, int64_t highest,
                                  const char* help = nullptr) {
    return {name, Type::integer, usual, help, lowest, highest};
  }

  static constexpr Option integers(const char* name, Default usual, int64_t lowest, int64_t highest,
                                   const char* help) {
    return {name, Type::integers, usual, help, lowest, highest};
  }

  static constexpr Option number(const char* name, Default usual, Bounds bounds,
                                 const char* help = nullptr) {
    return {name, Type::number, usual, help, 0, 0, bounds};
  }

  static constexpr Option flag(const char* name, Default usual, const char* help = nullptr) {
    return {name, Type::flag, usual, help};
  }

  /// `choices` has spaces between them.
  static constexpr Option choice(const char* name, Default usual, const char* choices,
                                 const char* help = nullptr) {
    return {name, Type::choice, usual, help, 0, 0, {}, choices};
  }

  /// A word, or an object, that has a reader of its own.
  static constexpr Option text(const char* name, Default usual, const char* help) {
    return {name, Type::text, usual, help};
  }

  /// Something that is given beside the JSON, such as word vectors; see `Resources`.
  static constexpr Option resource(const char* name, const char* help) {
    return {name, Type::resource, varies, help};
  }

  /// An option of a shared table with another default, and perhaps other help.
  static constexpr Option changed(const char* name, Default usual, const char* help = nullptr) {
    return {name, Type::changed, usual, help};
  }

  /// An option of a shared table that this kind does not offer.
  static constexpr Option hidden(const char* name) { return {name, Type::hidden, varies, nullptr}; }

  std::vector<std::string_view> list_choices() const;

  /// The help, and then a sentence that gives the default unless it varies.
  std::string describe() const;

  const char* name;
  Type type;
  Default usual;
  const char* help;
  int64_t lowest = 0, highest = 0;
  Bounds bounds = {};
  const char* choices = "";
};

/// Some options, and the tables whose options it also has. Of two with one name, the first counts.
struct OptionTable {
  std::optional<Option> find(std::string_view name) const;

  /// The same for an option that must be there.
  Option operator[](std::string_view name) const;

  std::vector<Option> all() const;

  std::initializer_list<Option> own;
  std::initializer_list<const OptionTable*> shared = {};
};

}  // namespace deepnlp::core
