#pragma once

#include "models/classification/labeled_texts.h"
#include "models/classification/text_classifier.h"
#include "models/training.h"

namespace deepnlp::core {

struct TextTask {
  std::shared_ptr<const LabeledTexts> data, validation;
  std::shared_ptr<const FixedVectors> vectors;  ///< A model that continues keeps its own.
  const TextClassifier* earlier;                ///< It need not outlive the call.
};

std::unique_ptr<Training> train_text_classifier(Session session, std::string_view options,
                                                const TextTask& task);

}  // namespace deepnlp::core
