#pragma once

#include <optional>

#include "kiln/pipelines/engine/plan/plan.hpp"
#include "kiln/pipelines/recipes/pack/settings.hpp"

namespace kiln::pack {

/// The jobs that convert the packs, with what was decided and why as the plan's findings. It reads
/// maps and scripts and decodes no image. With `manifest`, the jobs go to that file instead.
Plan plan_pack(const Settings& settings, const std::optional<Path>& manifest);

}  // namespace kiln::pack
