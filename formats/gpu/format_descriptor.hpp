#pragma once

#include <cstdint>
#include <vector>

#include "kiln/formats/gpu/pixel_format.hpp"

namespace kiln {

/// The data format descriptor of a KTX2 file in a writable format: its total size, then one basic
/// block (Khronos Data Format Specification 1.3, section 5).
std::vector<uint32_t> format_descriptor(const TaggedFormat& format);

}  // namespace kiln
