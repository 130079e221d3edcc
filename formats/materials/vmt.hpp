#pragma once

#include <string>
#include <string_view>

#include "kiln/formats/materials/key_values.hpp"
#include "kiln/formats/materials/material.hpp"

namespace kiln::materials {

/// A Source material. A `patch` is applied to the file that it includes. Throws an `invalid` error
/// for what is no VMT, and for a patch whose base is missing.
Material read_vmt(std::string name, std::string_view text, const ReadInclude& read_include);

/// The same for one that is parsed.
Material describe(std::string name, const Vmt& vmt);

/// The least alpha that is drawn, if the material tests it.
std::optional<float> alpha_test_of(const Vmt& vmt);

}  // namespace kiln::materials
