// Parameter types that borrow whichever container the caller has. Like std::string_view, they must
// not outlive it.
#pragma once

#include <initializer_list>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>

namespace deepnlp {

/// A braced list, or any container with a size and [] whose elements convert to `Item`.
template <class Item>
class List {
 public:
  List() = default;

  List(std::initializer_list<Item> items) : List(items.begin(), items.size(), &element_at<Item>) {}

  template <class Container, class Element = decltype(std::declval<const Container&>()[0]),
            class = decltype(std::size(std::declval<const Container&>())),
            class = std::enable_if_t<std::is_convertible_v<Element, Item>>>
  List(const Container& items) : List(&items, std::size(items), &member_at<Container>) {
    static_assert(std::is_reference_v<Element> || std::is_trivially_destructible_v<Element>,
                  "the container's [] returns a temporary that owns its contents");
  }

  size_t size() const { return size_; }
  Item operator[](size_t index) const { return at_(source_, index); }

 private:
  using Accessor = Item (*)(const void* source, size_t index);

  List(const void* source, size_t size, Accessor at) : source_(source), size_(size), at_(at) {}

  template <class Element>
  static Item element_at(const void* first, size_t index) {
    return static_cast<const Element*>(first)[index];
  }

  template <class Container>
  static Item member_at(const void* container, size_t index) {
    return (*static_cast<const Container*>(container))[index];
  }

  const void* source_ = nullptr;
  size_t size_ = 0;
  Accessor at_ = nullptr;
};

/// UTF-8 strings, such as a std::vector<std::string> or {"a", "b"}.
using Strings = List<std::string_view>;

/// A word, or a list of a word and its extra feature columns.
class InputToken {
 public:
  template <class Text,
            std::enable_if_t<std::is_convertible_v<const Text&, std::string_view>, int> = 0>
  InputToken(const Text& word) : word_(word) {}

  template <class Fields, std::enable_if_t<std::is_convertible_v<const Fields&, Strings>, int> = 0>
  InputToken(const Fields& fields) : fields_(fields) {}

  InputToken(std::initializer_list<std::string_view> fields) : fields_(fields) {}

  size_t size() const { return fields_.size() > 0 ? fields_.size() : 1; }

  std::string_view operator[](size_t index) const {
    return fields_.size() > 0 ? fields_[index] : word_;
  }

 private:
  std::string_view word_;
  Strings fields_;
};

/// One sentence, such as {"Time", "flies"} or {{"Time", "NN"}, {"flies", "VBZ"}}.
using Tokens = List<InputToken>;

}  // namespace deepnlp
