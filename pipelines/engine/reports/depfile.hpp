#pragma once

#include <string>

#include "kiln/pipelines/engine/build_result.hpp"

namespace kiln {

/// For Make and Ninja: one rule that makes the jobs' main outputs depend on all that was read, and
/// on the folders where a new file would matter. Throws for a name that the syntax cannot hold,
/// and warns of those that one of the two misreads.
std::string make_depfile(const BuildResult& built, const Path& depfile, const FileSource& source,
                         Warnings& warnings);

}  // namespace kiln
