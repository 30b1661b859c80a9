#include "models/row_kinds.h"

#include "models/autoencoders/autoencoder.h"
#include "models/autoencoders/sparse_coder.h"
#include "models/autoencoders/stacked.h"
#include "models/boltzmann/dbn.h"
#include "models/boltzmann/rbm.h"

namespace deepnlp::core {
namespace {

auto perceptron_trainer(std::string_view kind) -> decltype(&train_mlp) {
  if (kind == Mlp::kind_name) return train_mlp;
  if (kind == Dbn::kind_name) return train_dbn;
  return kind == StackedAutoencoder::kind_name ? train_stacked_autoencoder : nullptr;
}

auto single_layer_trainer(std::string_view kind) -> decltype(&train_rbm) {
  if (kind == Rbm::kind_name) return train_rbm;
  if (kind == Autoencoder::kind_name) return train_autoencoder;
  return kind == SparseCoder::kind_name ? train_sparse_coder : nullptr;
}

void require_same_kind(std::string_view kind, const Model* earlier) {
  if (!earlier || earlier->kind() == kind) return;
  reject("a model of the kind '", earlier->kind(), "' cannot go on as '", kind, "'");
}

}  // namespace

bool is_perceptron(std::string_view kind) {
  return perceptron_trainer(kind) != nullptr;
}

bool is_single_layer(std::string_view kind) {
  return single_layer_trainer(kind) != nullptr;
}

std::unique_ptr<Training> train_perceptron(std::string_view kind, Session session,
                                           std::string_view options, const RowTask& task) {
  if (!is_perceptron(kind)) reject("no model of rows has the kind '", kind, "'");
  require_same_kind(kind, task.earlier);
  return perceptron_trainer(kind)(std::move(session), options, task);
}

std::unique_ptr<Training> train_single_layer(std::string_view kind, Session session,
                                             std::string_view options, const FeatureTask& task) {
  if (!is_single_layer(kind)) reject("no model of rows has the kind '", kind, "'");
  require_same_kind(kind, task.earlier);
  return single_layer_trainer(kind)(std::move(session), options, task);
}

}  // namespace deepnlp::core
