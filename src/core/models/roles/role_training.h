#pragma once

#include "models/roles/role_labeler.h"
#include "models/training.h"

namespace deepnlp::core {

/// `validation` must outlive the result. A model that continues from `earlier` keeps its vectors.
std::unique_ptr<Training> train_role_labeler(Session session, std::string_view options,
                                             const FramedSentences& data,
                                             const FramedSentences* validation,
                                             std::shared_ptr<const FixedVectors> vectors,
                                             const RoleLabeler* earlier);

}  // namespace deepnlp::core
