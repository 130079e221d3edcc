#pragma once

#include "kiln/pipelines/recipes/pack/scenes/map_scene.hpp"

// The job that makes one map's GLB. It is a job of `pack` itself, so that reports show it.
namespace kiln::pack {

/// Those that only `--target gltf` takes.
OptionList scene_options();
OptionList internal_scene_options();

SceneSettings scene_settings_of(const Job& job);

/// With the options of the user's job that bear on it. `order` indexes `files` and `looks`.
Job scene_job(const Job& asked, const Path& map, const Path& output, const SceneOrder& order,
              std::span<const Path> files, std::vector<Need> looks);

void bake_scene(Bake& bake);

}  // namespace kiln::pack
