#pragma once

#include "kiln/pipelines/recipes/pack/scenes/order.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::pack {

struct SceneSettings {
  SceneLight light = SceneLight::vertex;
  float unit = 0.0254F;  ///< In metres.
  std::optional<int> overbright;
  pictures::Settings pictures;
};

/// The job's input as a scene, with the job's warnings and its stats of the map. `files` and
/// `looks` are those that the order indexes.
scene::Scene make_map_scene(Bake& bake, const SceneOrder& order, std::span<const Path> files,
                            std::span<const Look> looks, const SceneSettings& settings);

}  // namespace kiln::pack
