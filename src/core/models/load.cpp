#include "models/load.h"

#include "models/classification/mlp.h"
#include "models/custom/graph_model.h"
#include "models/recursive/autoencoder.h"
#include "models/recursive/tree_classifier.h"
#include "models/tagging/tagger.h"

namespace deepnlp::core {

std::shared_ptr<Model> load_model(Bytes bytes, const std::string& origin) {
  const Archive file(std::move(bytes), origin);
  const std::string& kind = file.get("kind");
  if (kind == "checkpoint") {
    fail(ErrorCode::model_file, origin, " is a checkpoint, not a model; resume training from it");
  }
  make_backend(Device::cpu, 1);  // A bad DEEPNLP_ISA is not the file's fault.
  try {
    if (kind == Tagger::kind_name) return std::make_shared<Tagger>(file);
    if (kind == Mlp::kind_name) return std::make_shared<Mlp>(file);
    if (kind == GraphModel::kind_name) return std::make_shared<GraphModel>(file);
    if (kind == TreeClassifier::kind_name) return std::make_shared<TreeClassifier>(file);
    if (kind == RecursiveAutoencoder::kind_name)
      return std::make_shared<RecursiveAutoencoder>(file);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_input) file.damaged(error.what());
    throw;
  }
  fail(ErrorCode::model_file, origin, " holds a model of the unknown kind '", kind,
       "'; upgrade deepnlp");
}

}  // namespace deepnlp::core
