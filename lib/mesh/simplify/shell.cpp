#include "kiln/mesh/simplify/shell.hpp"

namespace kiln::mesh {

Shell small_shell(const Surface& surface, uint32_t vertex) {
  // Enough for a ring, which no collapse takes below 7 to 10 vertices.
  constexpr size_t most_vertices = 16;
  // Between three, the piece would leave a hole.
  constexpr size_t most_hubs = 2;
  const auto is_hub = [&](uint32_t index) { return surface.is_hub(index); };
  Shell shell{{vertex}};
  for (size_t i = 0; i < shell.vertices.size(); ++i) {
    const uint32_t member = shell.vertices[i];
    if (!surface.is_free(member)) return {};
    for (const uint32_t index : surface.vertex(member).faces) {
      const Triangle& corners = surface.face(index).vertices;
      shell.faces += *std::ranges::find_if_not(corners, is_hub) == member ? 1 : 0;
      for (const uint32_t other : corners) {
        std::vector<uint32_t>& known = is_hub(other) ? shell.hubs : shell.vertices;
        if (std::ranges::count(known, other) == 0) known.push_back(other);
      }
      if (shell.vertices.size() > most_vertices || shell.hubs.size() > most_hubs) return {};
    }
  }
  return shell;
}

}  // namespace kiln::mesh
