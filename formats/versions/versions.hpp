#pragma once

#include <string>
#include <string_view>

#include "kiln/formats/bytes/content_hash.hpp"

// What decides the bytes of an output, besides the job and its files.
namespace kiln {

/// Of the sources that this library was built from, as hexadecimal digits. It is the same for all
/// checkouts of one commit.
std::string_view source_hash();

/// Of the libraries that encode or import.
const std::string& library_versions();

/// Stands for both.
const ContentHash& build_identity();

}  // namespace kiln
