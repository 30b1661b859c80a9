#pragma once

#include "models/parsing/parser.h"
#include "models/training.h"

namespace deepnlp::core {

/// None of these need outlive the call.
struct ParserTask {
  const std::vector<Tree>& trees;
  const std::vector<Tree>* validation;
  std::shared_ptr<const FixedVectors> vectors;  ///< A model that continues keeps its own.
  const Parser* earlier;
};

std::unique_ptr<Training> train_parser(Session session, std::string_view options,
                                       const ParserTask& task);

}  // namespace deepnlp::core
