#include "deepnlp/scenes.h"

#include "api/rows.h"
#include "api/training.h"
#include "models/scenes/scene_parser.h"

namespace deepnlp {
namespace {

void add_scene(const Scene& scene, core::Scenes& out) {
  if (scene.edges.size() % 2 != 0) core::reject("a scene's edges need two numbers each");
  out.add(api::to_core(scene.features), scene.edges);
}

core::Scenes engine_scenes(const SceneParser::Data& data) {
  core::Scenes scenes;
  for (const auto& [scene, labels] : data) {
    if (labels.size() != scene.features.count) {
      core::reject("scene ", scenes.size(), " has ", scene.features.count, " segments but ",
                   labels.size(), " labels");
    }
    add_scene(scene, scenes);
    for (const std::string& label : labels) {
      scenes.labels.add(api::checked_text(label, "a label"));
    }
  }
  return scenes;
}

class SceneScratch {
 public:
  explicit SceneScratch(const Model& model) : model_(api::unwrap<core::SceneParser>(model)) {}

  SceneParse parse(const Scene& scene) {
    core::Scenes one;
    add_scene(scene, one);
    found_ = core::parse_scenes(model_, one, 1);
    const core::Vocabulary& names = model_.labels();
    labels_.clear();
    for (int32_t segment = 0; segment < one.segments(0); ++segment) {
      labels_.push_back(names[core::likeliest(found_.probabilities, segment, names.size())]);
    }
    return {labels_, found_.probabilities, found_.children};
  }

 private:
  const core::SceneParser& model_;
  core::SceneParses found_;
  std::vector<std::string_view> labels_;
};

}  // namespace

DEEPNLP_DEFINE_ESTIMATOR(SceneParser, core::scenes_kind, engine_scenes, labels)

SceneParse SceneParser::parse(const Scene& scene, Workspace& workspace) const {
  return api::with_scratch<SceneScratch>(
      workspace, *this, [&](SceneScratch& scratch) { return scratch.parse(scene); });
}

}  // namespace deepnlp
