#pragma once

#include <string>
#include <vector>

#include "kiln/tests/samples/packs.hpp"
#include "kiln/tests/support/sandbox.hpp"

// For the tests of kiln-pack.
namespace kiln::test {

using Names = std::vector<std::string>;

/// A small TGA of one gray, which serves under any extension.
Bytes gray_file(int value);
Bytes text_file(std::string_view text);

/// The files below a folder, without the hidden ones.
Names visible_files(const Sandbox& box, const Path& folder);
/// Sorted.
Names entries_of(const Sandbox& box, const Path& archive);

/// The first texel of a baked image, as 8-bit RGBA.
std::vector<int> color_of(const Sandbox& box, const Path& file);

/// From the materials.json in `folder`. Throws if no map has it.
Json material_in(const Sandbox& box, const Path& folder, std::string_view name);
/// What the report says about the image whose path ends so. Throws if it says nothing.
Json decision_on(const Outcome& outcome, std::string_view ending);

}  // namespace kiln::test
