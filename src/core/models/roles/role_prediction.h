#pragma once

#include "models/roles/role_labeler.h"

namespace deepnlp::core {

struct RoleRequest {
  /// For each sentence, frames of which only the predicates are read. If null, they are detected.
  const std::vector<Frames>* predicates = nullptr;
  bool with_confidence = false;
};

/// The frames of each sentence, in the order of any given predicates. Threads share the work.
std::vector<Frames> label_roles(const RoleLabeler& model, const Sentences& sentences,
                                const RoleRequest& request, int threads);

}  // namespace deepnlp::core
