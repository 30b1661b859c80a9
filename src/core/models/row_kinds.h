// Trains the models of numeric rows by the names of their kinds.
#pragma once

#include "models/classification/mlp_training.h"
#include "models/rows/feature_training.h"

namespace deepnlp::core {

/// "mlp", "dbn" or "stacked-autoencoder".
bool is_perceptron(std::string_view kind);

/// "rbm", "autoencoder" or "sparse-coder".
bool is_single_layer(std::string_view kind);

std::unique_ptr<Training> train_perceptron(std::string_view kind, Session session,
                                           std::string_view options, const RowTask& task);

std::unique_ptr<Training> train_single_layer(std::string_view kind, Session session,
                                             std::string_view options, const FeatureTask& task);

}  // namespace deepnlp::core
