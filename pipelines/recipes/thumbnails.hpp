#pragma once

#include <vector>

#include "kiln/pipelines/engine/builder.hpp"

namespace kiln {

/// For the HTML report: a small WebP file for each job, or no bytes where there is nothing to show.
/// It shows the job's own preview, or else what it wrote. Each is a job itself, so it is made by a
/// worker, and only once.
std::vector<Bytes> make_thumbnails(const BuildResult& built, const Project& project,
                                   const BuildSettings& settings, Runner& runner);

}  // namespace kiln
