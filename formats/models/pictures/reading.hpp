#pragma once

#include "kiln/formats/models/pictures/treatment.hpp"

namespace kiln::pictures {

/// By glTF and its extensions. Of a texture that is not known, all four channels count as read.
Reading reading_of(const scene::Material& material, const scene::TextureUse& use);

/// What serves both, which have the same role.
Reading merged(const Reading& a, const Reading& b);

}  // namespace kiln::pictures
