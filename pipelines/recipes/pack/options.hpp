#pragma once

#include "kiln/pipelines/recipe/recipe.hpp"
#include "kiln/pipelines/recipes/pack/settings.hpp"

namespace kiln::pack {

extern const Option<const Target*> target_option;
extern const Option<int> overbright_option;
extern const Option<Path> emit_manifest_option;

OptionList all_options();
OptionList overriding_options();
void check(const Job& job);

/// Without the rules of `--rules`.
Settings settings_of(const Job& job);
/// With them. Throws a usage error if a file that an option names is missing or wrong.
Settings read_settings(const Job& job, FileReader& files);

}  // namespace kiln::pack
