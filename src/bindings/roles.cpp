#include "bindings/documents.h"
#include "bindings/registry.h"
#include "models/roles/role_labeler.h"

namespace deepnlp::bindings {
namespace {

/// For each sentence, pairs of a predicate and its arguments, which Python has checked.
using PlainArgument = std::tuple<size_t, size_t, py::str>;
using PlainFrames = std::vector<std::vector<std::pair<size_t, std::vector<PlainArgument>>>>;

std::vector<Frames> to_frames(const PlainFrames& given) {
  std::vector<Frames> all(given.size());
  for (size_t sentence = 0; sentence < given.size(); ++sentence) {
    for (const auto& [predicate, arguments] : given[sentence]) {
      Frame& frame = all[sentence].emplace_back(Frame{predicate});
      for (const auto& [start, end, label] : arguments) {
        frame.arguments.push_back({start, end, std::string(utf8(label))});
      }
    }
  }
  return all;
}

FramedSentences to_framed(py::handle sentences, const PlainFrames& frames) {
  FramedSentences data = {to_sentences(sentences), to_frames(frames)};
  check_frames(data);
  return data;
}

py::list predict_frames(const RoleLabeler& model, py::handle input,
                        const std::optional<PlainFrames>& predicates, int threads) {
  const FramedSentences data =
      predicates ? to_framed(input, *predicates) : FramedSentences{to_sentences(input), {}};
  const std::vector<Frames> found = without_gil([&] {
    const RoleRequest request = {predicates ? &data.frames : nullptr};
    return label_roles(model, data.tokens, request, threads);
  });

  const py::module_ types = py::module_::import("deepnlp._data.frames");
  const py::object frame_type = types.attr("Frame"), argument_type = types.attr("Argument");
  py::list result;
  for (const Frames& frames : found) {
    py::list own;
    for (const Frame& frame : frames) {
      py::list arguments;
      for (const Argument& item : frame.arguments) {
        arguments.append(make_named(argument_type, item.start, item.end, to_python(item.label)));
      }
      own.append(make_named(frame_type, frame.predicate, arguments));
    }
    result.append(own);
  }
  return result;
}

}  // namespace

void bind_roles(py::module_& module) {
  bind_data<FramedSentences>(module, "FramedSentences").def(py::init(&to_framed));
  bind_model<RoleLabeler>(module, "RoleLabeler").def("predict", &predict_frames);
  module.def("score_frames", [](const PlainFrames& gold, const PlainFrames& predicted) {
    return to_python(score_frames(to_frames(gold), to_frames(predicted)));
  });
}

}  // namespace deepnlp::bindings
