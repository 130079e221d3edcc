#include "kiln/pipelines/recipes/pack/scenes/map_meshes.hpp"

#include "kiln/lightmap/vertex_light.hpp"
#include "kiln/scene/axes.hpp"

namespace kiln::pack {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using multipass::Fading;

/// How far a layer floats above its wall, in map units. glTF has no depth offset.
constexpr float lift = 0.25F;

/// The corners of one layer of one piece, in the map's space.
struct Corner {
  vec3 position;
  vec3 normal;
  vec2 uv;
  MapLight::Luxel luxel;
  vec4 color;
};

class Assembly {
 public:
  Assembly(const MeshMaker& maker, vec3 origin, const glm::mat3& rotation, vec3 tint)
      : maker_(maker), origin_(origin), unturn_(transpose(rotation)), tint_(tint, 1) {
    mesh_.points =
        scene::Points({.uv_sets = maker.mode == SceneLight::lightmap ? 2 : 1, .color_sets = 1});
    row_.resize(mesh_.points.format().size());
  }

  void add(const Piece& piece, Layer layer) {
    const lightmap::Surface& surface = piece.surface;
    Finish finish{piece.order, layer, piece.rendering};
    const auto first = static_cast<uint32_t>(mesh_.points.size());
    vec4 least(1);
    for (const lightmap::Vertex& vertex : surface.vertices) {
      const Corner corner = corner_of(vertex, surface.page, finish);
      finish.page = corner.luxel.page;
      least = min(least, corner.color);
      store(corner);
    }
    scene::Primitive& primitive = primitive_for(finish);
    primitive.attributes.color_sets |= least != vec4(1) ? 1 : 0;
    primitive.attributes.color_alpha |= least.a < 1;
    for (auto [a, b, c] : surface.triangles) {
      const auto alpha = [&](uint32_t vertex) { return surface.vertices[vertex].alpha; };
      if (layer == Layer::second && alpha(a) + alpha(b) + alpha(c) == 0) continue;
      if (piece.order->shows_back) std::swap(b, c);
      primitive.triangles.push_back({first + a, first + b, first + c});
    }
  }

  scene::Mesh finish() && {
    for (auto& [finish, primitive] : primitives_) {
      if (primitive.triangles.empty()) continue;
      primitive.material = maker_.materials.material_for(finish);
      mesh_.primitives.push_back(std::move(primitive));
    }
    return std::move(mesh_);
  }

 private:
  Corner corner_of(const lightmap::Vertex& vertex, std::optional<int> page,
                   const Finish& finish) const {
    const MaterialOrder& order = *finish.order;
    const Look& look = maker_.materials.look_of(order, finish.layer);
    const bool is_lit = maker_.materials.is_lit(finish);
    Corner corner{vertex.position,
                  order.shows_back ? -vertex.normal : vertex.normal,
                  multipass::matrix_of(look.uvs) * vec3(vertex.texture, 1),
                  {},
                  tint_};
    if (order.is_decal) corner.position += corner.normal * lift;
    if (finish.layer == Layer::glow) {
      corner.position += corner.normal * lift;
    } else if (maker_.mode == SceneLight::vertex && look.is_lit) {
      corner.color *= vec4(maker_.light.factor_for(is_lit ? vertex.light : vec3(1), look), 1);
    } else if (maker_.mode == SceneLight::lightmap && is_lit) {
      corner.luxel = page ? maker_.light.luxel_at(*page, vertex.lightmap)
                          : maker_.light.luxel_for(vertex.light, look);
      corner.color *= vec4(corner.luxel.color, 1);
    }
    if (finish.layer == Layer::second || order.fading == Fading::in) corner.color.a *= vertex.alpha;
    if (order.fading == Fading::out) corner.color.a *= 1 - vertex.alpha;
    return corner;
  }

  void store(const Corner& corner) {
    const scene::PointFormat& format = mesh_.points.format();
    // -0 and 0 are one value, and welding goes by bits.
    scene::store(row_, 0, scene::y_up(unturn_ * (corner.position - origin_)) + 0.0F);
    scene::store(row_, format.normal(),
                 scene::unit_or(scene::y_up(unturn_ * corner.normal), vec3(0, 1, 0)) + 0.0F);
    scene::store(row_, format.uv(0),
                 std::isfinite(corner.uv.x + corner.uv.y) ? corner.uv : vec2(0));
    if (format.uv_sets > 1) scene::store(row_, format.uv(1), corner.luxel.uv);
    scene::store(row_, format.color(0), clamp(corner.color, 0.0F, 1.0F));
    mesh_.points.append(row_);
  }

  scene::Primitive& primitive_for(const Finish& finish) {
    const bool is_lit = maker_.mode != SceneLight::vertex && maker_.materials.is_lit(finish);
    const scene::AttributeUse use{.uv_sets = is_lit && maker_.mode == SceneLight::lightmap ? 2 : 1,
                                  .color_sets = 0,
                                  .color_alpha = false,
                                  .normals = is_lit};
    return primitives_.try_emplace(finish, scene::Primitive{.attributes = use}).first->second;
  }

  const MeshMaker& maker_;
  vec3 origin_;
  glm::mat3 unturn_;
  vec4 tint_;
  scene::Mesh mesh_;
  std::vector<float> row_;
  std::map<Finish, scene::Primitive> primitives_;
};

void cut(std::span<Piece> pieces, const MeshMaker& maker) {
  std::vector<lightmap::SurfaceToCut> surfaces;
  size_t triangles = 0;
  for (Piece& piece : pieces) {
    const bool has_page =
        piece.surface.page && maker.materials.is_lit({piece.order, Layer::base, piece.rendering});
    const float brightness = std::ranges::max(maker.materials.look_of(*piece.order).mean);
    // An error on a dark texture is smaller, but the eye makes more of it.
    surfaces.push_back({&piece.surface, has_page ? &maker.light.page(*piece.surface.page) : nullptr,
                        std::sqrt(brightness)});
    triangles += piece.surface.triangles.size();
  }
  if (std::ranges::all_of(surfaces, [](const auto& each) { return each.light == nullptr; })) return;
  const size_t most = triangles + maker.spare_triangles;
  cut_for_light(surfaces, {.most_triangles = most});
  triangles = 0;
  for (const Piece& piece : pieces) triangles += piece.surface.triangles.size();
  maker.spare_triangles = most - std::min(most, triangles);
}

}  // namespace

scene::Mesh MeshMaker::make(std::vector<Piece> pieces, vec3 origin, const glm::mat3& rotation,
                            vec3 tint) const {
  Assembly assembly(*this, origin, rotation, tint);
  // An unlit material has no emission, so a glow is a layer. It needs no cutting.
  for (const Piece& piece : pieces) {
    if (mode == SceneLight::vertex && !materials.look_of(*piece.order).glow.empty()) {
      assembly.add(piece, Layer::glow);
    }
  }
  if (mode == SceneLight::vertex) cut(pieces, *this);
  for (const Piece& piece : pieces) {
    assembly.add(piece, Layer::base);
    if (piece.order->fading == Fading::terrain) assembly.add(piece, Layer::second);
  }
  return std::move(assembly).finish();
}

}  // namespace kiln::pack
