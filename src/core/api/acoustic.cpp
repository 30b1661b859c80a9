#include "deepnlp/acoustic.h"

#include "api/rows.h"
#include "models/speech/acoustic_model.h"

namespace deepnlp {
namespace {

core::Rows dense_frames(const Rows& frames) {
  if (frames.offsets) core::reject("an utterance's frames must be dense");
  return api::to_core(frames);
}

class JoinedSpeech {
 public:
  explicit JoinedSpeech(const AcousticModel::Data& data) {
    api::LabelNumbers numbers;
    for (const AcousticModel::Utterance& utterance : data) {
      frames_.add(dense_frames(utterance.frames));
      for (const std::string& unit : utterance.units) {
        numbers.add(unit);
      }
    }
    speech_ = {frames_.utterances(), {{}, numbers.names()}};
    for (const AcousticModel::Utterance& utterance : data) {
      std::vector<int32_t>& transcript = speech_.transcripts.units.emplace_back();
      for (const std::string& unit : utterance.units) {
        transcript.push_back(numbers[unit]);
      }
    }
  }

  const core::Speech& get() const { return speech_; }

 private:
  core::JoinedFrames frames_;
  core::Speech speech_;
};

class SpeechScratch final : public core::Workspace {
 public:
  explicit SpeechScratch(const Model& model)
      : model_(api::unwrap<core::AcousticModel>(model)),
        engine_(model_),
        transitions_(model_.transitions(model_.decoding)) {}

  size_t scratch_bytes() const override { return engine_.scratch_bytes(); }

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

AcousticModel train(const AcousticModel::Data& data, const Options& options,
                    const AcousticModel::Data* validation, const core::AcousticModel* earlier) {
  const api::OptionsState& given = api::options_for_rows(options);
  const JoinedSpeech speech(data);
  std::optional<JoinedSpeech> held_out;
  if (validation) held_out.emplace(*validation);
  const auto training = core::train_acoustic_model(given.session, given.json(), speech.get(),
                                                   held_out ? &held_out->get() : nullptr, earlier);
  return AcousticModel(api::finish(*training, options));
}

}  // namespace

AcousticModel::AcousticModel(const Model& model) : Model(model) {
  api::require_kind(model, core::AcousticModel::kind_name);
}

AcousticModel AcousticModel::fit(const Data& data, const Options& options, const Data* validation) {
  return train(data, options, validation, nullptr);
}

AcousticModel AcousticModel::partial_fit(const Data& data, const Options& options,
                                         const Data* validation) const {
  return train(data, options, validation, &api::unwrap<core::AcousticModel>(*this));
}

std::vector<std::string_view> AcousticModel::labels() const {
  return api::views_of(api::unwrap<core::AcousticModel>(*this).units().keys());
}

View<const std::string_view> AcousticModel::predict(const Rows& frames,
                                                    Workspace& workspace) const {
  return api::with_scratch<SpeechScratch>(
      workspace, *this, [&](SpeechScratch& scratch) { return scratch.predict(frames); });
}

}  // namespace deepnlp
