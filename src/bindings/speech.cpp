#include "bindings/conversions.h"
#include "models/speech/acoustic_model.h"

namespace deepnlp::bindings {
namespace {

using Sequences = std::vector<std::vector<int32_t>>;

struct SpeechData {
  SpeechData(const std::vector<Array<float>>& utterances, Sequences units, py::handle names) {
    for (const Array<float>& values : utterances) {
      frames.add({values.shape(0), values.shape(1), view(values)});
    }
    speech = {frames.utterances(), {std::move(units), to_strings(names, "units")}};
  }

  JoinedFrames frames;
  Speech speech;
};

Sequences recognize(const AcousticModel& model, const Session& session, std::string_view options,
                    const SpeechData& data) {
  Options given(options);
  Monitor monitor(session.on_progress);
  model.check(data.speech.utterances);
  return model.recognize(data.speech.utterances, model.decoding.changed_by(given), session.threads,
                         monitor);
}

Sequences align(const AcousticModel& model, const Session& session, const SpeechData& data) {
  const Utterances& x = data.speech.utterances;
  Monitor monitor(session.on_progress);
  model.check(x);
  const Sequences y = model.encode(x, data.speech.transcripts);
  model.check_alignable(x, y);
  return model.align(x, y, session.threads, monitor);
}

}  // namespace

void bind_speech(py::module_& module) {
  using Released = py::call_guard<py::gil_scoped_release>;

  py::class_<SpeechData>(module, "SpeechData")
      .def(py::init<const std::vector<Array<float>>&, Sequences, py::handle>());

  py::class_<AcousticModel, Model, std::shared_ptr<AcousticModel>>(module, "AcousticModel")
      .def_property_readonly(
          "units", [](const AcousticModel& self) { return to_python(self.units().keys()); })
      .def("recognize", &recognize, Released())
      .def("align", &align, Released());

  module.def(
      "train_acoustic_model",
      [](const Session& session, std::string_view options, const SpeechData& data,
         const SpeechData* validation, const AcousticModel* earlier) {
        const Speech* held_out = validation ? &validation->speech : nullptr;
        return without_gil(
            [&] { return train_acoustic_model(session, options, data.speech, held_out, earlier); });
      },
      py::keep_alive<0, 1>(), py::keep_alive<0, 3>(), py::keep_alive<0, 4>());
  module.def("edit_distance", [](const std::vector<int32_t>& a, const std::vector<int32_t>& b) {
    return without_gil([&] { return edit_distance(a, b); });
  });
}

}  // namespace deepnlp::bindings
