#pragma once

#include <optional>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/mesh/crowd.hpp"

// docs/crowd.md describes the layout.
namespace kiln::gltf {

inline constexpr std::string_view crowd_extension = "KILN_crowd";

/// The frames count as the clips' bytes. They decode to the same under every `geometry`.
GlbSizes write_crowd(const mesh::Crowd& crowd, std::string_view copyright, ByteSink& sink,
                     Geometry geometry = Geometry::plain);

/// Empty if the file's first mesh lacks the extension.
std::optional<mesh::Crowd> read_crowd(const GlbReader& glb);

/// As the extension lists them.
Json describe_clips(const mesh::Crowd& crowd);

}  // namespace kiln::gltf
