#include "kiln/ship/lean.hpp"

#include <fmt/format.h>
#include <meshoptimizer.h>

#include <map>
#include <set>

#include "kiln/scene/renumber.hpp"

namespace kiln::ship {
namespace {

using namespace scene;

/// Keeps the first of equal items, and returns each one's new index. Only those with the same `key`
/// are compared.
template <class Item>
std::vector<uint32_t> merge(std::vector<Item>& items, const auto& key, const auto& are_equal) {
  std::multimap<decltype(key(0U)), uint32_t> firsts;
  std::vector<uint32_t> places(items.size());
  std::vector<uint32_t> kept;
  for (uint32_t i = 0; i < items.size(); ++i) {
    const auto own = key(i);
    const auto [from, to] = firsts.equal_range(own);
    const auto same = std::find_if(
        from, to, [&](const auto& first) { return are_equal(items[first.second], items[i]); });
    places[i] = same != to ? places[same->second] : kept.size();
    if (same != to) continue;
    firsts.emplace(own, i);
    kept.push_back(i);
  }
  for (uint32_t i = 0; i < kept.size(); ++i) {
    if (kept[i] != i) items[i] = std::move(items[kept[i]]);
  }
  items.resize(kept.size());
  return places;
}

size_t hash_of(std::span<const float> values) {
  return std::hash<std::string_view>()(text_of(bytes_of(values)));
}

bool are_equal(const Mesh& a, const Mesh& b) {
  const auto parts = [](const Mesh& mesh) {
    const PointFormat& format = mesh.points.format();
    return std::tie(format.targets, format.influences, format.uv_sets, format.color_sets,
                    format.tangents, format.normal_offsets, mesh.primitives, mesh.targets,
                    mesh.joints, mesh.passthrough);
  };
  return parts(a) == parts(b) && std::ranges::equal(a.points.values(), b.points.values());
}

AttributeUse needs_of(const Scene& model, Primitive& primitive) {
  AttributeUse needs{
      .uv_sets = 0, .color_sets = 1, .normals = primitive.material == none, .tangents = false};
  for_each_material_index(primitive, [&](uint32_t index) {
    const Material& material = model.materials[index];
    const Json& extensions = material.passthrough.extensions;
    needs.normals = needs.normals || !material.unlit || !extensions.is_null();
    if (!extensions.is_null() && extensions.find("KHR_materials_anisotropy") != nullptr) {
      needs.tangents = true;
      needs.uv_sets = std::max(needs.uv_sets, 1);
    }
    for (const TextureUse& use : material.textures) {
      needs.uv_sets = std::max(needs.uv_sets, use.uv_set + 1);
      needs.tangents = needs.tangents || use.role() == Role::normal;
    }
  });
  return needs;
}

bool all_are_one(const Mesh& mesh, const Primitive& primitive, size_t at, size_t width) {
  return std::ranges::all_of(primitive.triangles, [&](const Triangle& triangle) {
    return std::ranges::all_of(triangle, [&](uint32_t point) {
      return std::cmp_equal(std::ranges::count(mesh.points[point].subspan(at, width), 1.0F), width);
    });
  });
}

/// The points, with zeros for what no primitive draws them with.
Points without_filler(const Mesh& mesh) {
  const PointFormat& format = mesh.points.format();
  Points drawn(format, mesh.points.size());
  std::vector<uint32_t> last_user(mesh.points.size(), none);
  for (uint32_t index = 0; index < mesh.primitives.size(); ++index) {
    const AttributeUse& use = mesh.primitives[index].attributes;
    for (const Triangle& triangle : mesh.primitives[index].triangles) {
      for (const uint32_t point : triangle) {
        if (std::exchange(last_user[point], index) == index) continue;
        const auto copy = [&](size_t from, size_t end) {
          std::ranges::copy(mesh.points[point].subspan(from, end - from),
                            drawn[point].begin() + from);
        };
        copy(0, format.normal() + (use.normals ? 3 : 0));
        copy(format.uv(0), format.uv(std::min(use.uv_sets, format.uv_sets)));
        copy(format.color(0), format.color(std::min(use.color_sets, format.color_sets)));
        if (use.normals)
          copy(use.tangents ? format.tangent() : format.normal_offset(0), format.size());
      }
    }
  }
  return drawn;
}

}  // namespace

void merge_equal(Scene& model) {
  const std::vector<uint32_t> materials = merge(
      model.materials,
      [&](uint32_t i) {
        const Material& each = model.materials[i];
        return std::tuple(each.name, hash_of({&each.base_color.x, 4}),
                          each.textures.empty() ? none : each.textures.front().picture);
      },
      std::equal_to());
  for_each_material_index(model, [&](uint32_t& index) { index = materials[index]; });

  std::vector<bool> is_named_by_node(model.meshes.size());
  for (const Node& node : model.nodes) {
    if (node.mesh != none && model.meshes[node.mesh].name == node.name) {
      is_named_by_node[node.mesh] = true;
    }
  }
  const std::vector<uint32_t> meshes = merge(
      model.meshes,
      [&](uint32_t i) {
        const Mesh& each = model.meshes[i];
        return std::tuple(is_named_by_node[i] ? std::string() : each.name,
                          hash_of(each.points.values()), each.primitives.front().material);
      },
      are_equal);
  for (Node& node : model.nodes) {
    if (node.mesh != none) node.mesh = meshes[node.mesh];
  }
}

std::vector<std::string> drop_unused_attributes(Scene& model) {
  std::set<std::string> names;
  for (Mesh& mesh : model.meshes) {
    const PointFormat& format = mesh.points.format();
    for (Primitive& primitive : mesh.primitives) {
      AttributeUse& use = primitive.attributes;
      const AttributeUse needs = needs_of(model, primitive);
      for (int set = needs.uv_sets; set < std::min(use.uv_sets, format.uv_sets); ++set) {
        names.insert(fmt::format("TEXCOORD_{}", set));
      }
      for (int set = 1; set < std::min(use.color_sets, format.color_sets); ++set) {
        names.insert(fmt::format("COLOR_{}", set));
      }
      if (use.normals && !needs.normals) names.insert("NORMAL");
      if (format.tangents && use.tangents && !needs.tangents) names.insert("TANGENT");
      const bool has_colors = std::min(use.color_sets, format.color_sets) > 0 &&
                              !all_are_one(mesh, primitive, format.color(0), 4);
      use = {.uv_sets = std::min(use.uv_sets, needs.uv_sets),
             .color_sets = has_colors ? 1 : 0,
             .color_alpha = has_colors && use.color_alpha &&
                            !all_are_one(mesh, primitive, format.color(0) + 3, 1),
             .normals = use.normals && needs.normals,
             .tangents = use.tangents && needs.tangents};
    }
  }
  return {names.begin(), names.end()};
}

void weld_as_stored(Mesh& mesh) {
  mesh.points = without_filler(mesh);
  Points keys = mesh.points;
  const PointFormat& format = keys.format();
  for (size_t i = 0, count = mesh.grid.position > 0 ? keys.size() : 0; i < count; ++i) {
    // Finer than 8 bits, so that a merged direction is hardly farther off than a rounded one.
    constexpr float steps = 512;
    for (const PointRow directions :
         {keys[i].subspan(format.normal(), 3), keys[i].subspan(format.tangent())}) {
      for (float& value : directions) value = std::rint(value * steps) + 0.0F;
    }
  }
  const std::vector<uint32_t> firsts = first_equal(keys, format.size());
  for (Primitive& primitive : mesh.primitives) {
    for (Triangle& triangle : primitive.triangles) {
      const Triangle merged{firsts[triangle[0]], firsts[triangle[1]], firsts[triangle[2]]};
      const auto [a, b, c] = merged;
      if (a != b && b != c && c != a) triangle = merged;
    }
  }
}

void order_triangles(Mesh& mesh, std::span<const Material> materials, OrderFor aim) {
  void (*optimize)(uint32_t*, const uint32_t*, size_t, size_t) = meshopt_optimizeVertexCache;
  if (aim == OrderFor::compression) optimize = meshopt_optimizeVertexCacheStrip;
  std::vector<uint32_t> places(mesh.points.size(), none);
  for (Primitive& primitive : mesh.primitives) {
    bool blends = false;
    for_each_material_index(primitive, [&](uint32_t material) {
      blends = blends || materials[material].alpha_mode == AlphaMode::blend;
    });
    if (blends) continue;
    // With its own numbering, a primitive costs its own size and not the mesh's.
    const std::vector<uint32_t> points = renumber(primitive.triangles, places);
    const std::span<uint32_t> corners(primitive.triangles.front().data(),
                                      3 * primitive.triangles.size());
    optimize(corners.data(), corners.data(), corners.size(), points.size());
    for (uint32_t& corner : corners) corner = points[corner];
  }
}

}  // namespace kiln::ship
