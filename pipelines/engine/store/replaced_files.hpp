#pragma once

#include "kiln/pipelines/engine/store/build_log.hpp"
#include "kiln/pipelines/engine/task.hpp"

// No commit may cost the user a file that Kiln cannot make again.
namespace kiln {

/// Throws an `invalid` error if an output would replace one of `reads`, or an archive that holds
/// one.
void fail_if_reads_are_replaced(const OutputSet& outputs, std::span<const Path> reads,
                                const FileSource& source);

/// Commits, after copying each file in an output's place that differs from the new one and from
/// what the job wrote last: into the output folder's `.kiln/replaced/` if a build log is kept, and
/// else to NAME.bak if the recipe asks for that, or if another job may be reading it.
std::vector<ReplacedFile> commit_keeping_replaced_files(OutputSet& outputs, const Task& task,
                                                        const Recipe& recipe,
                                                        const FileSource& source);

/// Removes the copies of files that turn out to be Kiln's own, by another job or project, and
/// the precautions for files that no job read. Tells of the others.
Warnings review_replaced_files(std::vector<ReplacedFile> files, const Policy& policy, BuildLog& log,
                               const std::function<bool(const Path&)>& was_read);

}  // namespace kiln
