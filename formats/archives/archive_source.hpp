#pragma once

#include "kiln/formats/files/file_source.hpp"

namespace kiln {

/// The operating system's files, and those in archives: a path may lead through one as through a
/// folder. The archive itself is a file, but it can be listed, and is a folder with a closing
/// slash. In a broken archive nothing exists, and `read` and `list` throw the reason.
const FileSource& disk();

}  // namespace kiln
