#include "kiln/tests/support/map_scene.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "kiln/core/convert.hpp"
#include "kiln/core/srgb.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/scene/view.hpp"
#include "kiln/tests/support/models.hpp"

namespace kiln::test {
namespace {

using glm::vec3;

template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  if (found == items.end()) fail(ErrorKind::invalid, "the scene has no '{}'", name);
  return *found;
}

}  // namespace

LoadedMap::LoadedMap(const Path& file, float unit) : model(load_model(file).model), unit_(unit) {
  for (const scene::Picture& picture : model.pictures) {
    Image image = std::move(decode_texture(picture.bytes).texture.base());
    image.reinterpret(Content::srgb_color);
    pictures_.push_back(convert(image, {}));
  }
}

vec3 LoadedMap::seen(vec3 eye, vec3 direction) const {
  const vec3 from = vec3(eye.x, eye.z, -eye.y) * unit_;
  const vec3 along(direction.x, direction.z, -direction.y);
  const glm::mat4 camera = inverse(lookAt(from, from + along, vec3(0.1F, 0.7F, 0.3F)));
  vec3 color = *draw_view(model, {camera, 0.001F, 1, 1}, pictures_).texel<vec3>(0, 0);
  for (int c = 0; c < 3; ++c) color[c] = static_cast<float>(255 * linear_to_srgb(color[c]));
  return color;
}

const scene::Node& LoadedMap::node(std::string_view name) const { return named(model.nodes, name); }

const scene::Material& LoadedMap::material(std::string_view name) const {
  return named(model.materials, name);
}

vec3 LoadedMap::place_of(const scene::Node& of, vec3 point) const {
  const vec3 at =
      global_matrices(model, rest_pose(model))[&of - model.nodes.data()] * glm::vec4(point, 1);
  return vec3(at.x, -at.z, at.y) / unit_;
}

scene::Box LoadedMap::bounds_of(const scene::Node& of) const {
  const scene::Points& points = model.meshes.at(of.mesh).points;
  scene::Box box;
  for (size_t i = 0; i < points.size(); ++i) box.add(place_of(of, points.position(i)));
  return box;
}

float gap(vec3 a, vec3 b) {
  const vec3 difference = abs(a - b);
  return std::max({difference.x, difference.y, difference.z});
}

}  // namespace kiln::test
