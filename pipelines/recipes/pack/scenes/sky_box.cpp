#include "kiln/pipelines/recipes/pack/scenes/sky_box.hpp"

#include "kiln/ibl/sphere.hpp"
#include "kiln/scene/axes.hpp"

namespace kiln::pack {

scene::Mesh sky_box(scene::Scene& model, MapMaterials& materials, const Look& sky) {
  constexpr std::array names{"+X", "-X", "+Y", "-Y", "+Z", "-Z"};
  scene::Mesh box{"sky", scene::Points({.uv_sets = 1}, 4 * names.size())};
  for (uint32_t face = 0; face < names.size(); ++face) {
    const glm::mat3 axes = cube_face_axes(static_cast<int>(face));
    const uint32_t first = 4 * face;
    for (uint32_t corner = 0; corner < 4; ++corner) {
      const glm::vec2 uv(corner % 2, corner / 2);
      scene::store(box.points[first + corner], 0, axes * glm::vec3(uv * 2.0F - 1.0F, 1));
      scene::store(box.points[first + corner], box.points.format().uv(0), uv);
    }
    // A cube's faces are laid out as seen from outside, with V running down.
    box.primitives.push_back(
        {.material = static_cast<uint32_t>(model.materials.size()),
         .triangles = {{first, first + 1, first + 2}, {first + 2, first + 1, first + 3}},
         .attributes = {.normals = false}});
    const std::string name = fmt::format("sky {}", names[face]);
    model.materials.push_back(
        {.name = name,
         .metallic = 0,
         .unlit = true,
         .textures = {{.picture = materials.add_picture(name, sky.sky_faces[face]),
                       .sampler = {{scene::Wrap::clamp, scene::Wrap::clamp}}}},
         .passthrough = {Json::Object{{"kind", "sky"}}}});
  }
  return box;
}

scene::Mesh sky_faces(scene::Scene& model, std::span<const lightmap::Surface> faces) {
  scene::Mesh mesh{.name = "sky faces",
                   .primitives = {{.material = static_cast<uint32_t>(model.materials.size()),
                                   .attributes = {.normals = false}}}};
  model.materials.push_back({.name = "sky faces",
                             .base_color = scene::vec4(0),
                             .metallic = 0,
                             .alpha_mode = scene::AlphaMode::mask,
                             .unlit = true,
                             .passthrough = {Json::Object{{"occludes", true}}}});
  std::vector<float> row(mesh.points.format().size());
  for (const lightmap::Surface& face : faces) {
    const auto first = static_cast<uint32_t>(mesh.points.size());
    for (const lightmap::Vertex& vertex : face.vertices) {
      scene::store(row, 0, scene::y_up(vertex.position) + 0.0F);
      mesh.points.append(row);
    }
    for (const auto& [a, b, c] : face.triangles) {
      mesh.primitives[0].triangles.push_back({first + a, first + b, first + c});
    }
  }
  return mesh;
}

}  // namespace kiln::pack
