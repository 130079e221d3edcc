#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kiln/core/texture.hpp"
#include "kiln/texture/normal_packing.hpp"

namespace kiln {

/// The KTX key under which a normal map records its packing.
inline constexpr const char* packing_key = "KilnNormalPacking";

std::vector<std::pair<std::string, Packing>> packing_names();

/// What the file records; else `rg` if it has two channels, and `xyz` if not.
Packing stored_packing(const Texture& texture);

}  // namespace kiln
