#pragma once

#include <span>
#include <string>

#include "kiln/pipelines/engine/run.hpp"

namespace kiln {

/// For Make and Ninja: one rule that makes the jobs' main outputs depend on all that was read, and
/// on the folders where a new file would matter. Throws for a name that the syntax cannot hold.
std::string make_depfile(const Plan& plan, std::span<const JobResult> results, const Path& depfile);

}  // namespace kiln
