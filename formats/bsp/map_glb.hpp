#pragma once

#include <span>

#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/lightmap/light.hpp"
#include "kiln/lightmap/mesh.hpp"

namespace kiln::bsp {

/// One glTF mesh with Y up, and a primitive for each material and page. So that any viewer shows it
/// lit, the base colour of each material is its page's light at the start, as `look` shows it.
void write_map_glb(const lightmap::Mesh& mesh, std::span<const lightmap::Page> pages,
                   const lightmap::Look& look, ByteSink& sink);

}  // namespace kiln::bsp
