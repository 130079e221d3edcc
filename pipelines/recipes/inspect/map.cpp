#include <algorithm>
#include <set>

#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/lightmap/atlas.hpp"
#include "kiln/lightmap/light.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/inspect/inspectors.hpp"

namespace kiln {
namespace {

using lightmap::Lighting;
using lightmap::LitFace;

Json layer_names(const Lighting& lighting) {
  std::set<size_t> used;
  for (const LitFace& face : lighting.faces) {
    for (const LitFace::Luxels& luxels : face.luxels) used.insert(luxels.layer);
  }
  Json names = Json::Array();
  for (const size_t layer : used) names.push_back(lighting.layers[layer].name);
  if (lighting.pages.empty()) return names;
  for (const lightmap::PageLayer& layer : lighting.pages[0].layers) names.push_back(layer.name);
  return names;
}

Json describe(const Lighting& lighting) {
  Json set = Json::Object{{"origin", lighting.origin},
                          {"layers", layer_names(lighting)},
                          {"lit_faces", lighting.lit_face_count()},
                          {"luxels", lighting.luxel_count()}};
  if (!lighting.tiling) {
    set["pages"] = lighting.pages.size();
    return set;
  }
  set["multi_style_faces"] = std::ranges::count_if(
      lighting.faces, [](const LitFace& face) { return face.styles.size() > 1; });
  set["bumped_faces"] = std::ranges::count_if(lighting.faces, &LitFace::is_bumped);
  set["tiling"] = Json::Object{{"exact", lighting.tiling->is_exact()},
                               {"gap_bytes", lighting.tiling->gaps},
                               {"overlap_bytes", lighting.tiling->overlaps},
                               {"pad_bytes", lighting.tiling->padding}};
  if (lighting.has_fallback) set["tiling"]["gaps_hold_fallback"] = true;
  return set;
}

/// By name, and without the sky's.
size_t count_materials(const lightmap::Mesh& mesh) {
  std::set<std::string_view> names;
  for (const lightmap::Surface& surface : mesh.surfaces)
    names.insert(mesh.materials[surface.material].name);
  return names.size();
}

void count_embedded_files(Bake& bake) {
  try {
    if (const std::optional<ArchiveListing> listing = list_archive(bake.input())) {
      bake.warn(bake.input(), listing->warnings);
      bake.stats["embedded_files"] = listing->entries.size();
    }
  } catch (const Error& error) {
    bake.warnings.emplace_back(error.what());
  }
}

}  // namespace

void inspect_map(Bake& bake, ByteView bytes) {
  const bsp::MapFile file{bytes, bake.input(), bake.files};
  bsp::LitMap map = read_map(file);
  bake.warn(bake.input(), map.warnings);
  Json& stats = bake.stats;
  stats = Json::Object{{"kind", "map"},
                       {"format", map.format},
                       {"variant", map.variant},
                       {"version", map.version},
                       {"features", Json::array_of(map.features)},
                       {"faces", map.face_count}};
  if (map.mesh) {
    stats["triangles"] = map.mesh->triangle_count();
    stats["materials"] = count_materials(*map.mesh);
  }
  count_embedded_files(bake);
  stats["sets"] = Json::Object();
  for (const lightmap::Set set : map.sets) {
    stats["sets"][name_of(set)] = set == map.lighting.set
                                      ? describe(map.lighting)
                                      : describe(read_map(file, {set, false}).lighting);
  }
  if (bake.options.has(preview_option)) {
    const lightmap::Look look{.overbright = map.lighting.usual_overbright};
    write_preview(bake, draw_pages(lightmap::build_atlas(map.lighting, {}).pages, look));
  }
}

}  // namespace kiln
