#include "deepnlp/acoustic.h"

#include "api/rows.h"
#include "api/training.h"
#include "models/speech/acoustic_model.h"

namespace deepnlp {
namespace {

core::Rows dense_frames(const Rows& frames) {
  if (frames.offsets) core::reject("an utterance's frames must be dense");
  return api::to_core(frames);
}

core::Speech engine_speech(const AcousticModel::Data& data) {
  core::Speech speech;
  api::LabelNumbers numbers;
  for (const AcousticModel::Utterance& utterance : data) {
    speech.frames.add(dense_frames(utterance.frames));
    for (const std::string& unit : utterance.units) {
      numbers.add(unit);
    }
  }
  speech.transcripts.names = numbers.names();
  for (const AcousticModel::Utterance& utterance : data) {
    std::vector<int32_t>& transcript = speech.transcripts.units.emplace_back();
    for (const std::string& unit : utterance.units) {
      transcript.push_back(numbers[unit]);
    }
  }
  return speech;
}

class SpeechScratch {
 public:
  explicit SpeechScratch(const Model& model)
      : model_(api::unwrap<core::AcousticModel>(model)),
        engine_(model_),
        transitions_(model_.transitions(model_.decoding)) {}

  View<const std::string_view> predict(const Rows& frames) {
    const int32_t ends[] = {0, static_cast<int32_t>(frames.count)};
    const core::Utterances x = {dense_frames(frames), {ends, 2}};
    model_.check(x);
    heard_.clear();
    for (const int32_t unit : core::decode(model_.emissions(x, 0, engine_), transitions_)) {
      heard_.push_back(model_.units()[unit]);
    }
    return heard_;
  }

 private:
  const core::AcousticModel& model_;
  core::RowWorkspace engine_;
  std::vector<double> transitions_;
  std::vector<std::string_view> heard_;
};

}  // namespace

DEEPNLP_DEFINE_ESTIMATOR(AcousticModel, core::acoustic_kind, engine_speech, labels)

View<const std::string_view> AcousticModel::predict(const Rows& frames,
                                                    Workspace& workspace) const {
  return api::with_scratch<SpeechScratch>(
      workspace, *this, [&](SpeechScratch& scratch) { return scratch.predict(frames); });
}

}  // namespace deepnlp
