// A hybrid recogniser (Mohamed, Dahl and Hinton 2012). A belief net on a window of frames gives
// P(state | x), which divided by P(state) serves as the likelihood in a hidden Markov model.
#pragma once

#include "models/boltzmann/dbn.h"
#include "models/speech/utterances.h"
#include "models/speech/viterbi.h"

namespace deepnlp::core {

struct AcousticShape {
  explicit AcousticShape(Options& options);

  DbnShape network;
  int64_t window, states;
};

/// Each unit on a path costs the penalty, and gains `lm_weight` times its bigram's logarithm.
struct Decoding {
  /// Reads the options of the same names.
  Decoding changed_by(Options& options) const;

  double lm_weight = 1, insertion_penalty = 0;
};

extern const Kind acoustic_kind;

class AcousticModel final : public Dbn {
 public:
  AcousticModel(const AcousticShape& shape, int64_t features, Vocabulary units);
  explicit AcousticModel(const Archive& file);

  const Kind& kind() const override { return acoustic_kind; }
  std::vector<std::string_view> label_names() const override { return units_.keys().views(); }

  /// Of `Speech`: one minus the error rate over units.
  double score(const Session& session, AnyData data) const override;
  const Vocabulary& units() const { return units_; }
  int64_t states() const { return shape_.states; }
  int64_t window() const { return shape_.window; }
  int64_t features() const { return inputs() / window(); }

  /// Refuses frames that the model cannot read.
  void check(const Utterances& x) const;

  /// The transcripts in the model's own numbers. One that it lacks is `Vocabulary::absent`.
  std::vector<std::vector<int32_t>> encode(const Utterances& x, const Transcripts& y) const;

  /// Refuses an encoded transcript that no path can spell in its utterance.
  void check_alignable(const Utterances& x, const std::vector<std::vector<int32_t>>& y) const;

  /// Its scores are log P(state | x) - log P(state), up to a constant for each row.
  Tensor compute(Output output, const Batch& x) const override;

  /// The two arguments of `decode`.
  Emissions emissions(const Utterances& x, int64_t index, RowWorkspace& workspace) const;
  std::vector<double> transitions(const Decoding& chosen) const;

  /// For each utterance, the units heard.
  std::vector<std::vector<int32_t>> recognize(const Utterances& x, const Decoding& chosen,
                                              int threads, Monitor& monitor) const;

  /// For each utterance, each frame's place among the states of its transcript.
  std::vector<std::vector<int32_t>> align(const Utterances& x,
                                          const std::vector<std::vector<int32_t>>& y, int threads,
                                          Monitor& monitor) const;

  Decoding decoding;         ///< As it was trained.
  Parameter& state_counts;   ///< Frames. With one added to each, they give the priors.
  Parameter& bigram_counts;  ///< From by to. Row and column 0 are an utterance's boundary.

 private:
  void write_extras(ArchiveWriter& file) const override;
  std::vector<float> download(const Parameter& parameter) const;

  using Search = std::function<std::vector<int32_t>(int64_t index, const Emissions&)>;
  std::vector<std::vector<int32_t>> search_each(const Utterances& x, int threads, Monitor& monitor,
                                                const Search& search) const;

  AcousticShape shape_;
  Vocabulary units_;
};

struct Speech {
  JoinedFrames frames;
  Transcripts transcripts;
};

}  // namespace deepnlp::core
