#include "kiln/tests/support/baked_map.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/paths.hpp"

namespace kiln::test {
namespace {

struct Rect {
  size_t page;
  int x, y, width, height;
};

Rect rect_of(const Json& face) {
  const auto field = [&](const char* key) { return static_cast<int>(face.at(key).integer()); };
  return {static_cast<size_t>(field("page")), field("x"), field("y"), field("width"),
          field("height")};
}

glm::ivec2 size_of(const Json& page) {
  return {page.at("width").integer(), page.at("height").integer()};
}

glm::vec3 texel_at(const Image& image, int x, int y) {
  x = std::clamp(x, 0, image.width() - 1);
  y = std::clamp(y, 0, image.height() - 1);
  if (image.layout().is_gray()) return glm::vec3(image.value(x, y, 0));
  return {image.value(x, y, 0), image.value(x, y, 1), image.value(x, y, 2)};
}

glm::vec3 sample(const Image& image, glm::vec2 uv) {
  const glm::vec2 at = uv * glm::vec2(image.width(), image.height()) - 0.5F;
  const glm::ivec2 first = floor(at);
  const glm::vec2 share = at - floor(at);
  const auto row = [&](int y) {
    return mix(texel_at(image, first.x, y), texel_at(image, first.x + 1, y), share.x);
  };
  return mix(row(first.y), row(first.y + 1), share.y);
}

std::vector<BakedMap::Corner> corners_of(const gltf::GlbReader& glb, const Json& attributes) {
  const auto read = [&](const char* name) {
    const Json* accessor = attributes.find(name);
    return accessor != nullptr ? glb.floats(accessor->integer()) : std::vector<float>();
  };
  const std::vector<float> positions = read("POSITION");
  const std::vector<float> normals = read("NORMAL");
  const std::vector<float> textures = read("TEXCOORD_0");
  const std::vector<float> lightmaps = read("TEXCOORD_1");
  const std::vector<float> colors = read("COLOR_0");
  std::vector<BakedMap::Corner> corners(positions.size() / 3);
  for (size_t i = 0; i < corners.size(); ++i) {
    const auto z_up = [&](const std::vector<float>& v) {
      return glm::vec3(v.at(3 * i), -v.at(3 * i + 2), v.at(3 * i + 1));
    };
    corners[i] = {z_up(positions), z_up(normals), {textures.at(2 * i), textures.at(2 * i + 1)}};
    if (!lightmaps.empty()) corners[i].lightmap = {lightmaps.at(2 * i), lightmaps.at(2 * i + 1)};
    if (colors.empty()) continue;
    const size_t channels = colors.size() / corners.size();
    const float* color = &colors.at(channels * i);
    corners[i].color = {color[0], color[1], color[2]};
    if (channels == 4) corners[i].alpha = color[3];
  }
  return corners;
}

Image embedded_page(const gltf::GlbReader& glb, const Json& material) {
  const Json& base = material.at("pbrMetallicRoughness").at("baseColorTexture");
  if (base.at("texCoord").integer() != 1) throw std::runtime_error("the page is not on TEXCOORD_1");
  const int64_t image = glb.item("textures", base.at("index").integer()).at("source").integer();
  return decode_texture(glb.view(glb.item("images", image).at("bufferView").integer()))
      .texture.base();
}

}  // namespace

glm::dvec3 BakedMap::Triangle::area() const {
  const glm::dvec3 first = corners[0].position;
  return cross(glm::dvec3(corners[1].position) - first, glm::dvec3(corners[2].position) - first) /
         2.0;
}

BakedMap::BakedMap(const Path& folder)
    : index(Json::parse(text_of(read_bytes(folder / "lightmaps.json")))) {
  for (const Json& page : index.at("pages").array()) {
    pages.emplace_back();
    for (const auto& [name, layer] : page.at("layers").object()) {
      pages.back()[name] = load_image(folder / layer.at("file").string());
    }
  }
  if (!exists(folder / "map.glb")) return;
  const Bytes file = read_bytes(folder / "map.glb");
  const gltf::GlbReader glb(file);
  gltf = glb.root();
  for (const Json& primitive : glb.item("meshes", 0).at("primitives").array()) {
    const Json& material = glb.item("materials", primitive.at("material").integer());
    Triangle triangle{.material = material.at("name").string()};
    if (const Json& page = primitive.at("extras").at("page"); !page.is_null()) {
      triangle.page = page.integer();
      auto& layers = pages.at(*triangle.page);
      if (!layers.contains("embedded")) layers["embedded"] = embedded_page(glb, material);
    }
    const std::vector<Corner> corners = corners_of(glb, primitive.at("attributes"));
    const std::vector<uint32_t> indices = glb.integers(primitive.at("indices").integer());
    for (size_t i = 0; i < indices.size(); ++i) {
      triangle.corners[i % 3] = corners.at(indices[i]);
      if (i % 3 == 2) triangles.push_back(triangle);
    }
  }
}

std::vector<std::string> BakedMap::layer_names() const {
  std::vector<std::string> names;
  for (const auto& layer : index.at("pages").at(0).at("layers").object())
    names.push_back(layer.first);
  return names;
}

std::map<std::string, double> BakedMap::areas() const {
  std::map<std::string, double> sums;
  for (const Triangle& triangle : triangles) {
    sums[triangle.material] += dot(triangle.area(), glm::dvec3(triangle.corners[0].normal));
  }
  return sums;
}

glm::vec3 BakedMap::luxel(const Json& face, int x, int y, const std::string& layer) const {
  const Rect rect = rect_of(face);
  return texel_at(pages.at(rect.page).at(layer), rect.x + x, rect.y + y);
}

BakedMap::Summary BakedMap::summarise(const Json::Array& faces) const {
  Summary summary;
  for (const Json& face : faces) {
    const Rect rect = rect_of(face);
    const Image& image = pages.at(rect.page).at("light");
    for (int i = 0; i < rect.width * rect.height; ++i, ++summary.luxels) {
      const glm::vec3 light = texel_at(image, rect.x + i % rect.width, rect.y + i / rect.width);
      summary.mean += light;
      summary.max = std::max({summary.max, light.x, light.y, light.z});
    }
  }
  summary.mean /= static_cast<double>(summary.luxels);
  return summary;
}

double BakedMap::light_error(const std::string& layer,
                             const std::function<glm::vec3(glm::vec3)>& expected,
                             const std::function<bool(const Triangle&)>& picks) const {
  constexpr int steps = 5;
  std::optional<float> worst;
  for (const Triangle& triangle : triangles) {
    if (!triangle.page || (picks && !picks(triangle))) continue;
    const Image& image = pages.at(*triangle.page).at(layer);
    const auto& [a, b, c] = triangle.corners;
    for (int i = 0; i <= steps; ++i) {
      for (int j = 0; i + j <= steps; ++j) {
        const glm::vec3 w = glm::vec3(i, j, steps - i - j) / float{steps};
        const glm::vec3 error =
            abs(sample(image, a.lightmap * w.x + b.lightmap * w.y + c.lightmap * w.z) -
                expected(a.position * w.x + b.position * w.y + c.position * w.z));
        const float largest =
            image.layout().is_gray() ? error.x : std::max({error.x, error.y, error.z});
        if (std::isnan(largest)) return INFINITY;
        worst = std::max(worst.value_or(0), largest);
      }
    }
  }
  return worst.value_or(INFINITY);
}

size_t BakedMap::bleeding_texels(int padding, int block_side) const {
  size_t count = 0;
  std::vector<std::vector<bool>> taken(pages.size());
  for (const Json& face : index.at("faces").array()) {
    const Rect rect = rect_of(face);
    const glm::ivec2 page = size_of(index.at("pages").at(rect.page));
    taken[rect.page].resize(page.x * page.y);
    const glm::ivec2 first(rect.x, rect.y);
    const glm::ivec2 last = first + glm::ivec2(rect.width, rect.height) - 1;
    const glm::ivec2 begin = (first - padding) / block_side * block_side;
    const glm::ivec2 end = ((last + padding) / block_side + 1) * block_side;
    for (int i = 0; i < (end.x - begin.x) * (end.y - begin.y); ++i) {
      const glm::ivec2 at = begin + glm::ivec2(i % (end.x - begin.x), i / (end.x - begin.x));
      if (at != clamp(at, glm::ivec2(0), page - 1) || taken[rect.page][at.y * page.x + at.x]) {
        ++count;
        continue;
      }
      taken[rect.page][at.y * page.x + at.x] = true;
      if (block_side > 1) continue;  // Compression changes the copies.
      const glm::ivec2 nearest = clamp(at, first, last);
      count += std::ranges::count_if(pages[rect.page], [&](const auto& layer) {
        return texel_at(layer.second, at.x, at.y) != texel_at(layer.second, nearest.x, nearest.y);
      });
    }
  }
  return count;
}

size_t BakedMap::straying_triangles() const {
  constexpr float slack = 1e-3F;
  std::vector<Rect> rects;
  for (const Json& face : index.at("faces").array()) rects.push_back(rect_of(face));
  return std::ranges::count_if(triangles, [&](const Triangle& triangle) {
    if (!triangle.page) return false;
    const glm::vec2 size = size_of(index.at("pages").at(*triangle.page));
    return std::ranges::none_of(rects, [&](const Rect& rect) {
      return rect.page == triangle.page &&
             std::ranges::all_of(triangle.corners, [&](const Corner& corner) {
               const glm::vec2 at = corner.lightmap * size - 0.5F - glm::vec2(rect.x, rect.y);
               return at == clamp(at, glm::vec2(-slack),
                                  glm::vec2(rect.width - 1, rect.height - 1) + slack);
             });
    });
  });
}

double BakedMap::occupancy(int padding) const {
  double used = 0;
  double total = 0;
  for (const Json& face : index.at("faces").array()) {
    used += (rect_of(face).width + 2 * padding) * (rect_of(face).height + 2 * padding);
  }
  for (const Json& page : index.at("pages").array()) total += size_of(page).x * size_of(page).y;
  return used / total;
}

}  // namespace kiln::test
