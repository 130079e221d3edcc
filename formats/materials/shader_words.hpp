#pragma once

#include <optional>
#include <utility>

#include "kiln/formats/materials/shader_script.hpp"

// What single statements of a shader say.
namespace kiln::materials {

/// The first argument of the last such statement, in lower case. Empty if there is none.
std::string word_after(const Block& block, std::string_view keyword);

/// False for the images that engines make themselves: $lightmap, *white, _black.
bool names_a_file(std::string_view name);

/// For keywords such as `normalMap`.
std::optional<Slot> slot_named(std::string_view keyword);

/// What a stage says that it is, if not colour.
std::optional<Slot> declared_slot(const Block& stage);

/// One image, or the frames of an animation.
std::vector<std::string> images_of(const Block& stage);

/// The factors of source and destination.
std::pair<std::string, std::string> factors_of(const Block& stage);

/// The alpha at which `alphaFunc` decides.
std::optional<float> alpha_test_of(const Block& stage);

bool is_reflection(const Block& stage);

/// The images rt, lf, bk, ft, up and dn of a `skyParms` statement, or none.
std::vector<std::string> sky_box_of(const Statement& parameters);

}  // namespace kiln::materials
