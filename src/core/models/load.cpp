#include "models/load.h"

#include "models/annotation/annotator.h"
#include "models/autoencoders/autoencoder.h"
#include "models/autoencoders/sparse_coder.h"
#include "models/autoencoders/stacked.h"
#include "models/boltzmann/rbm.h"
#include "models/classification/text_classifier.h"
#include "models/custom/graph_model.h"
#include "models/embedding/word_embedding.h"
#include "models/knowledge/knowledge_embedding.h"
#include "models/language/interpolated.h"
#include "models/language/neural_model.h"
#include "models/ngrams/ngram_model.h"
#include "models/paraphrase/detector.h"
#include "models/parsing/parser.h"
#include "models/recursive/autoencoder.h"
#include "models/recursive/tree_classifier.h"
#include "models/relations/classifier.h"
#include "models/scenes/scene_parser.h"
#include "models/semantics/semantic_parser.h"
#include "models/speech/acoustic_model.h"
#include "models/tagging/tagger.h"
#include "store/input_file.h"

namespace deepnlp::core {
namespace {

/// Null if the file is of none of these kinds.
template <class Kind, class... Others>
std::shared_ptr<Model> open_as(const Archive& file) {
  if (file.get("kind") == Kind::kind_name) return std::make_shared<Kind>(file);
  if constexpr (sizeof...(Others) > 0) return open_as<Others...>(file);
  return nullptr;
}

}  // namespace

std::shared_ptr<Model> load_model(Bytes bytes, const std::string& origin, Device device) {
  const Archive file(bytes, origin, device);
  const std::string& kind = file.get("kind");
  if (kind == "checkpoint") {
    fail(ErrorCode::model_file, origin, " is a checkpoint, not a model; resume training from it");
  }
  make_backend(device, 1);  // A bad DEEPNLP_ISA is not the file's fault.
  try {
    const auto model =
        open_as<Tagger, MultiTaskTagger, RoleLabeler, Annotator, Mlp, GraphModel, TreeClassifier,
                RecursiveAutoencoder, Rbm, Dbn, Autoencoder, StackedAutoencoder, SparseCoder,
                AcousticModel, TextClassifier, WordEmbedding, SenseEmbedding, Parser, SceneParser,
                ParaphraseDetector, RelationClassifier, NeuralLanguageModel, NgramModel,
                InterpolatedModel, KnowledgeEmbedding, SemanticParser>(file);
    bytes.release(bytes.view());  // Of the pages that loading read, few will be read again.
    if (model) return model;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_input) file.damaged(error.what());
    throw;
  }
  fail(ErrorCode::model_file, origin, " holds a model of the unknown kind '", kind,
       "'; upgrade deepnlp");
}

std::shared_ptr<Model> load_file(const std::string& path, bool is_mapped) {
  return load_model(is_mapped ? map_file(path) : read_archive(path), path);
}

std::shared_ptr<Model> copy_model(const Model& model, Device device) {
  return load_model(copy_bytes(model.serialize()), "the model", device);
}

std::shared_ptr<Model> quantize_model(const Model& model) {
  return load_model(copy_bytes(model.serialize({}, true)), "the model", model.device());
}

}  // namespace deepnlp::core
