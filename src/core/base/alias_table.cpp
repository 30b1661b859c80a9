#include "base/alias_table.h"

#include <cstdlib>

namespace deepnlp::core {

AliasTable::AliasTable(std::vector<Choice> choices) {
  double total = 0;
  for (const Choice& choice : choices) {
    total += choice.weight;
  }
  std::vector<size_t> light, heavy;
  for (Choice& choice : choices) {
    choice.weight *= static_cast<double>(choices.size()) / total;
    (choice.weight < 1 ? light : heavy).push_back(columns_.size());
    columns_.push_back({1, {choice.value, choice.value}});
  }
  // A heavy choice fills up a light one's column, and may become light by it.
  while (!light.empty() && !heavy.empty()) {
    const size_t small = light.back(), large = heavy.back();
    light.pop_back();
    columns_[small].share = static_cast<float>(choices[small].weight);
    columns_[small].values[1] = choices[large].value;
    choices[large].weight -= 1 - choices[small].weight;
    if (choices[large].weight >= 1) continue;
    heavy.pop_back();
    light.push_back(large);
  }
}

}  // namespace deepnlp::core
