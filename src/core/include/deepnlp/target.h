#pragma once

#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <vector>

namespace deepnlp {

struct WeightedLabel {
  std::string_view label;
  double weight;
};

/// What an example is labelled with: nothing, a class such as "good", or classes with their weights
/// or votes, such as {{"good", 7}, {"bad", 3}}. The names are borrowed.
struct Target {
  Target() = default;
  Target(std::initializer_list<WeightedLabel> given) : weights(given) {}
  Target(const std::vector<WeightedLabel>& given) : weights(given) {}

  template <class Text,
            std::enable_if_t<std::is_convertible_v<const Text&, std::string_view>, int> = 0>
  Target(const Text& label) : weights{{label, 1}} {}

  std::vector<WeightedLabel> weights;
};

}  // namespace deepnlp
