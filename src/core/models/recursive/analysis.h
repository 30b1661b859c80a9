#pragma once

#include "models/recursive/phrase_model.h"

namespace deepnlp::core {

/// What a recursive model finds in a forest. Matrices are row-major, and nodes and merges are
/// numbered as the forest's are.
struct Analysis {
  enum class Detail { texts, nodes, errors, parses };

  /// Makes room, keeping any memory.
  void resize(const PhraseModel& model, const Forest& forest, Detail wanted);

  Detail detail = Detail::texts;
  std::vector<float> probabilities, summaries;  ///< For each text.

  // Only with `Detail::nodes`.
  std::vector<Merge> merges;
  std::vector<float> node_probabilities, node_vectors;

  /// Only with `Detail::errors`: each text's reconstruction error.
  std::vector<double> errors;

  /// With `Detail::parses` there are only the merges and these: the best of each node and word.
  std::vector<int32_t> node_labels, tags;
};

class PhraseWorkspace final : public EncoderWorkspace {
 public:
  explicit PhraseWorkspace(const PhraseModel& model) : EncoderWorkspace(model), model_(model) {}

  /// Fills in the texts in `which`, in an `Analysis` that has room for them.
  void analyze(const Forest& forest, Range which, Analysis& out);

 private:
  void analyze_block(const Forest& forest, Range which, Analysis& out);
  void parse_in_pieces(const Forest& forest, int32_t text, Analysis& out);
  void download_labels(const Phrases& phrases, int32_t* nodes, int32_t* tags);
  void download_softmax(Tensor scores, float* out);
  void download_best(Tensor scores, int32_t* out);

  const PhraseModel& model_;
};

/// Analyses the whole forest, sharing it among threads.
Analysis analyze(const PhraseModel& model, const Forest& forest, Analysis::Detail detail,
                 int threads);

}  // namespace deepnlp::core
