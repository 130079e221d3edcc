#pragma once

#include "kiln/ibl/presets.hpp"
#include "kiln/pipelines/recipe/option.hpp"

namespace kiln {

/// `--preset`, for the tools whose outputs an engine reads together.
inline Option<const EnginePreset*> make_preset_option(std::string help) {
  std::vector<std::pair<std::string, const EnginePreset*>> choices;
  for (const EnginePreset& preset : engine_presets()) choices.emplace_back(preset.name, &preset);
  return choice_option("preset", choices, std::move(help));
}

}  // namespace kiln
