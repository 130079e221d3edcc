#include "kiln/tests/support/fbx.hpp"

#include <glm/matrix.hpp>

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/models/fbx/fbx.hpp"
#include "kiln/formats/models/tidy.hpp"

namespace kiln::test {

ImportedModel import_fbx(ByteView bytes, const Path& path) {
  FileReader files(disk());
  importing::Import import;
  import.path = path;
  import.files = &files;
  importing::import_fbx(bytes, import);
  tidy(import);
  return std::move(static_cast<ImportedModel&>(import));
}

ImportedModel import_fbx(const Fbx& fbx, const Path& path) {
  return import_fbx(fbx.bytes({}), path);
}

uint32_t node_named(const scene::Scene& model, std::string_view name) {
  const auto found = std::ranges::find(model.nodes, name, &scene::Node::name);
  if (found == model.nodes.end()) fail(ErrorKind::internal, "there is no node '{}'", name);
  return found - model.nodes.begin();
}

std::vector<scene::Corners> drawn_triangles(const scene::Scene& model, const scene::Pose& pose) {
  const std::vector<scene::mat4> globals = global_matrices(model, pose);
  std::vector<scene::Corners> drawn;
  for (size_t node = 0; node < globals.size(); ++node) {
    if (model.nodes[node].mesh == scene::none) continue;
    const scene::Mesh& mesh = model.meshes[model.nodes[node].mesh];
    const scene::SkinMatrices skin = skin_matrices(mesh, globals);
    for (const scene::Triangle& triangle : mesh.triangles()) {
      scene::Corners& corners = drawn.emplace_back();
      for (int i = 0; i < 3; ++i) {
        corners[i] = posed_position(mesh.points[triangle[i]], mesh.points.format(),
                                    pose.weights[node], skin);
        if (skin.empty()) corners[i] = globals[node] * scene::vec4(corners[i], 1);
      }
      // glTF goes by the node for this, even if the mesh is skinned.
      if (determinant(globals[node]) < 0) std::swap(corners[1], corners[2]);
    }
  }
  return drawn;
}

size_t count_warnings(const ImportedModel& imported, std::string_view words) {
  return std::ranges::count_if(imported.warnings, [&](const std::string& warning) {
    return warning.find(words) != std::string::npos;
  });
}

}  // namespace kiln::test
