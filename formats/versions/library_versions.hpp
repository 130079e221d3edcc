#pragma once

#include <string>

namespace kiln {

/// Kiln's version, and those of the libraries that have a say in the bytes of an output.
const std::string& library_versions();

}  // namespace kiln
