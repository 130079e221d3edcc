#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "kiln/formats/materials/material.hpp"

namespace kiln::materials {

/// The text of the file with this name, from the game's root. Empty if there is none.
using ReadInclude = std::function<std::optional<std::string>(const std::string& name)>;

/// A Source material. A `patch` is applied to the file that it includes. Throws an `invalid` error
/// for what is no VMT, and for a patch whose base is missing.
Material read_vmt(std::string name, std::string_view text, const ReadInclude& read_include);

}  // namespace kiln::materials
