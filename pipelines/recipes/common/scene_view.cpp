#include "kiln/pipelines/recipes/common/scene_view.hpp"

#include "kiln/core/convert.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/scene/view.hpp"
#include "kiln/ship/extents.hpp"

namespace kiln {

bool is_map_scene(const scene::Scene& model) {
  return std::ranges::any_of(model.nodes, [](const scene::Node& node) {
    const Json& extras = node.passthrough.extras;
    return extras.is_object() && extras.find("entity") != nullptr;
  });
}

Image draw_from_within(const scene::Scene& model) {
  std::vector<Image> pictures(model.pictures.size());
  parallel_for(pictures.size(), [&](size_t i) {
    try {
      Image image = std::move(decode_texture(model.pictures[i].bytes).texture.base());
      image.reinterpret(Content::srgb_color);
      pictures[i] = convert(image, {});
    } catch (const Error&) {
      pictures[i] = Image(1, 1, {}, {128, 128, 128, 128});
    }
  });
  const auto seer = std::ranges::find_if(
      model.nodes, [](const scene::Node& node) { return node.camera.has_value(); });
  if (seer == model.nodes.end()) {
    const scene::Box box = ship::measure_extents(model).box;
    const scene::Transform middle{box.diagonal() > 0 ? box.center() : scene::vec3(0)};
    return draw_view(model, {middle.matrix()}, pictures);
  }
  const scene::mat4 eye = global_matrices(model, rest_pose(model))[seer - model.nodes.begin()];
  return draw_view(model, {eye, seer->camera.value_or(scene::Camera()).field_of_view}, pictures);
}

}  // namespace kiln
