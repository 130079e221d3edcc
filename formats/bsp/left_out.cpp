#include "kiln/formats/bsp/left_out.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/source_props.hpp"

namespace kiln::bsp {
namespace {

/// GoldSrc's and Nexuiz's. Quake 3's compiler has made each misc_model a part of the map.
bool is_prop(const Entity& entity) {
  const std::string model = fold_case(entity.value("model"));
  return !entity.is_hidden && !model.empty() && !model.starts_with('*') &&
         !model.ends_with(".spr") &&
         is_one_of(entity.classname(), "cycler", "cycler_sprite", "env_model", "env_sprite",
                   "item_generic", "monster_furniture", "misc_gamemodel");
}

size_t count_props(ByteView file, const LitMap& map) {
  if (map.format != "source") return std::ranges::count_if(map.entities, is_prop);
  source::OpenMap opened = source::open_map(file);
  return read_static_props(file, opened, lightmap::Set::ldr).size() +
         entity_props(map.entities).size();
}

}  // namespace

Warnings left_out_of_mesh(ByteView file, const LitMap& map) {
  if (!map.mesh) return {"its mesh is left out, as Kiln reads only the pages of such a map"};
  Warnings warnings;
  if (map.mesh->surfaces.empty())
    warnings.emplace_back("its mesh is empty, as it has no face to draw");
  try {
    if (const size_t count = count_props(file, map); count > 0) {
      warnings.push_back(
          fmt::format("the mesh lacks its {}{}", counted(count, "prop"),
                      map.format == "source" ? "; kiln-pack --target gltf draws props" : ""));
    }
  } catch (const Error& error) {
    warnings.push_back(
        fmt::format("the mesh lacks its props, which cannot be counted: {}", error.what()));
  }
  return warnings;
}

}  // namespace kiln::bsp
