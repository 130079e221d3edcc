#pragma once

#include <cstdint>
#include <string>

#include "kiln/pipelines/recipe/option.hpp"

namespace kiln {

/// A number of bytes, such as 4096, 500M or 1.5GiB. Every unit is a power of 1024.
Option<uint64_t> size_option(std::string name, std::string help);

/// "12 B", "3.4 MiB".
std::string size_in_words(uint64_t bytes);

}  // namespace kiln
