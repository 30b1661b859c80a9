#include "bindings/registry.h"
#include "models/speech/acoustic_model.h"

namespace deepnlp::bindings {
namespace {

using Sequences = std::vector<std::vector<int32_t>>;

Speech make_speech(const std::vector<Array<float>>& utterances, Sequences units, py::handle names) {
  Speech speech = {{}, {std::move(units), to_strings(names, "units")}};
  for (const Array<float>& values : utterances) {
    speech.frames.add({values.shape(0), values.shape(1), view(values)});
  }
  return speech;
}

Sequences recognize(const AcousticModel& model, const Session& session, std::string_view options,
                    const Speech& data) {
  Options given(options, model.kind().options);
  Monitor monitor(session.on_progress);
  model.check(data.frames.utterances());
  return model.recognize(data.frames.utterances(), model.decoding.changed_by(given),
                         session.threads, monitor);
}

Sequences align(const AcousticModel& model, const Session& session, const Speech& data) {
  const Utterances x = data.frames.utterances();
  Monitor monitor(session.on_progress);
  model.check(x);
  const Sequences y = model.encode(x, data.transcripts);
  model.check_alignable(x, y);
  return model.align(x, y, session.threads, monitor);
}

}  // namespace

void bind_speech(py::module_& module) {
  bind_data<Speech>(module, "Speech").def(py::init(&make_speech));

  bind_model<AcousticModel>(module, "AcousticModel")
      .def("recognize", &recognize, Released())
      .def("align", &align, Released());

  module.def("edit_distance", [](const std::vector<int32_t>& a, const std::vector<int32_t>& b) {
    return without_gil([&] { return edit_distance(a, b); });
  });
}

}  // namespace deepnlp::bindings
