#include "bindings/registry.h"
#include "models/scenes/scene_parser.h"

namespace deepnlp::bindings {
namespace {

using SceneArrays = std::pair<Array<float>, Array<int32_t>>;

Scenes make_scenes(const std::vector<SceneArrays>& items, const py::list& labels) {
  Scenes scenes;
  for (const auto& [features, edges] : items) {
    scenes.add({features.shape(0), features.shape(1), view(features)}, view(edges));
  }
  for (const py::handle label : labels) {
    scenes.labels.add(utf8(label));
  }
  return scenes;
}

/// The probabilities and the merges, of all the scenes in turn.
py::tuple parse_all_scenes(const SceneParser& model, const Scenes& scenes, int threads) {
  const SceneParses found = without_gil([&] { return parse_scenes(model, scenes, threads); });
  const int64_t segments = scenes.first_segment(scenes.size());
  return py::make_tuple(to_matrix(found.probabilities, segments, model.labels().size()),
                        to_matrix(found.children, segments - scenes.size(), 2));
}

}  // namespace

void bind_scenes(py::module_& module) {
  bind_data<Scenes>(module, "Scenes").def(py::init(&make_scenes));
  bind_model<SceneParser>(module, "SceneParser").def("parse", &parse_all_scenes);
}

}  // namespace deepnlp::bindings
