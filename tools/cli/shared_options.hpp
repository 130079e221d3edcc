#pragma once

#include "kiln/pipelines/engine/run.hpp"

// The options that every command takes.
namespace kiln::shared {

extern const Option<bool> json, explain, quiet, verbose, version, help;
extern const Option<Path> depfile, junit, report;

const OptionList& options();

/// As `--cache` or KILN_CACHE names it, or else `usual`. Empty for none.
Path cache_folder(const OptionValues& given, const Path& usual);
Path usual_cache(const Path& output_folder);

/// Throws a usage error for options that do not go together.
RunSettings run_settings(const OptionValues& given, const Plan& plan);

}  // namespace kiln::shared
