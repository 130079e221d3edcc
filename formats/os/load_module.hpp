#pragma once

#include <string_view>

#include "kiln/formats/os/path.hpp"

namespace kiln {

/// Where libkiln and its modules lie, wherever they were built, installed or moved to.
Path library_folder();

/// The address of `symbol` in a module, which keeps a `library` that is slow to load out of every
/// start. Throws an `unsupported` error if it does not load.
const void* load_module(std::string_view name, const char* symbol, std::string_view library);

}  // namespace kiln
