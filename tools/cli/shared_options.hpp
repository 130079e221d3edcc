#pragma once

#include "kiln/pipelines/engine/builder.hpp"
#include "kiln/pipelines/engine/runners/slurm/job_array.hpp"

// The options that every command takes.
namespace kiln::shared {

extern const Option<bool> json, force, explain, quiet, verbose, version, help;
extern const Option<Path> depfile, junit, report;

const OptionList& options();

/// These throw a usage error for options that do not go together.
BuildSettings build_settings(const OptionValues& given, const Project& project);
Budget budget(const OptionValues& given);
/// Empty without `--slurm`.
std::optional<SlurmSettings> slurm_settings(const OptionValues& given, const Project& project);

}  // namespace kiln::shared
