// A tagger's confidences come from its scores divided by a temperature. That is fitted to whether
// its spans, or else its tags, are right in sentences that it has not learned.
#pragma once

#include "models/tagging/marked_texts.h"
#include "models/tagging/tagger.h"
#include "models/training.h"

namespace deepnlp::core {

struct TaskData {
  int32_t task;
  const TaggedSentences* data;
};

/// Tags the held-out sentences with confidences, at the temperature that is then set.
using TagHeldOut = std::function<Tagging()>;

/// Sets a head's temperature from validation data.
void calibrate(double& temperature, const TagSet& tags, const TaggedSentences& held_out,
               const TagHeldOut& tag_held_out);
void calibrate(Tagger& tagger, const TaskData& held_out, int threads);

/// Without validation data, a trial model learns a part of the training data and is tested on
/// another.
class TaggerTrials {
 public:
  using MakeTraining = std::function<std::unique_ptr<Training>(const std::vector<TaskData>&)>;

  void plan(const std::vector<TaskData>& corpora, const MakeTraining& make_training);

  /// Runs as many of the trials as it takes, and sets their tasks' temperatures.
  void calibrate(Tagger& tagger, int threads);

 private:
  /// Copies of a sentence stay together, and different folds hold out different sentences.
  struct Split {
    Split(const TaskData& corpus, int fold);

    int32_t task;
    TaggedSentences training, held_out;
    double correction;  ///< Multiplies the trial's temperature.
  };

  struct Trial {
    std::deque<Split> splits;
    std::unique_ptr<Training> training;
  };

  std::deque<Trial> trials_;
};

}  // namespace deepnlp::core
