#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::SceneParser;

namespace {

deepnlp::Scene scene_from_c(const deepnlp_scene& scene) {
  const int32_t* edges = required(scene.edges, "the list of edges", scene.edge_count);
  return {rows_from_c(scene.features), {edges, 2 * scene.edge_count}};
}

SceneParser::Data scenes_from_c(const deepnlp_scenes& scenes) {
  SceneParser::Data data;
  required(scenes.scenes, "the list of scenes", scenes.count);
  for (const deepnlp_scene& scene : deepnlp::View(scenes.scenes, scenes.count)) {
    const TextArray labels(scene.labels, scene.features.count, "the list of labels");
    data.push_back({scene_from_c(scene), {}});
    for (size_t segment = 0; segment < labels.size(); ++segment) {
      data.back().labels.emplace_back(labels[segment]);
    }
  }
  return data;
}

}  // namespace

deepnlp_status deepnlp_scenes_fit(const deepnlp_scenes* data, const deepnlp_options* options,
                                  const deepnlp_scenes* validation, const deepnlp_model* earlier,
                                  deepnlp_model** model) {
  return fit_converted<SceneParser>(scenes_from_c, data, options, validation, earlier, model);
}

deepnlp_status deepnlp_scenes_score(const deepnlp_model* model, const deepnlp_scenes* data,
                                    int threads, double* score) {
  return score_converted<SceneParser>(scenes_from_c, model, data, threads, score);
}

deepnlp_status deepnlp_scenes_parse(const deepnlp_model* model, deepnlp_scene scene,
                                    deepnlp_workspace* workspace, deepnlp_scene_parse* result) {
  return guarded([&] {
    required(result, "the result");
    deepnlp_workspace& own = *required(workspace, "the workspace");
    const deepnlp::SceneParse found =
        as<SceneParser>(model).parse(scene_from_c(scene), own.workspace);
    *result = {keep_texts(found.labels, own), found.probabilities.data(), found.merges.data()};
  });
}
