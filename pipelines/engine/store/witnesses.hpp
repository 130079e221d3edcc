#pragma once

#include "kiln/pipelines/engine/job_outcome.hpp"

namespace kiln {

/// The files and folders on disk of which one gets a new stamp before anything in `reads` changes:
/// a file itself, the archive that holds it, or the folder in which a missing file would appear. So
/// a later build can tell that nothing has changed without opening or listing anything.
std::vector<Witness> find_witnesses(const ReadRecord& reads, Probe& probe);

}  // namespace kiln
