#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/formats/materials/drawing.hpp"
#include "kiln/pipelines/recipes/pack/lookup.hpp"
#include "kiln/pipelines/recipes/pack/notes.hpp"

namespace kiln::pack {

/// A material with its images looked up.
struct FoundMaterial : materials::Material {
  const File* script = nullptr;               ///< The .shader or .vmt file, if there is one.
  const materials::Shader* shader = nullptr;  ///< Its definition in the former.
  std::vector<const File*> files;             ///< For each of `images`. Null if it is missing.
  std::vector<std::string> missing;           ///< As materials name them.

  materials::Drawing drawing;
  std::vector<const File*>
      drawn_files;  ///< For each of the drawing's images. Null if it is missing.
  /// All the ways in which its map draws it at the start of a game.
  std::vector<lightmap::Rendering> renderings;

  /// The first file in that slot, or null.
  const File* file_in(materials::Slot slot) const;
};

/// The shader scripts and VMT files of all packs.
class MaterialLibrary {
 public:
  MaterialLibrary(const std::deque<Pack>& packs, const Lookup& lookup, materials::Dialect dialect,
                  Notes& notes);

  /// What a map of this format gets for a name that it draws.
  FoundMaterial find(std::string_view format, const bsp::DrawnMaterial& drawn, Preferred preferred);

  bool has_shader(std::string_view name) const { return find_definition(name, {}) != nullptr; }
  /// Whether a script that the engine cannot parse is meant to define it.
  bool has_lost_shader(std::string_view name) const {
    return lost_.contains(materials::key_of(name));
  }
  /// The definition of each name that an engine would take, in the order of the names.
  std::vector<FoundMaterial> all_shaders() const;
  FoundMaterial from_vmt(const File& file, Preferred preferred);

  /// Looks up the images of a material and of its drawing.
  FoundMaterial with_files(materials::Material material, materials::Drawing drawing,
                           Preferred preferred) const;

 private:
  struct Definition {
    const File* script = nullptr;
    const materials::Shader* shader = nullptr;
  };

  const File* script_for(const File& file);
  void read_script(const File& script);
  const Definition* find_definition(std::string_view name, Preferred preferred) const;
  FoundMaterial from_definition(const Definition& definition, Preferred preferred) const;
  FoundMaterial from_wad(const bsp::DrawnMaterial& drawn, bool is_quake, Preferred preferred) const;
  FoundMaterial from_image(materials::Material material, Preferred preferred) const;

  const Lookup& lookup_;
  materials::Dialect dialect_;
  Notes& notes_;
  std::set<std::string> lost_;
  std::deque<std::vector<materials::Shader>> scripts_;
  /// By key, the engine's choice first. Those in scripts that a later pack replaces are included.
  std::map<std::string, std::vector<Definition>> definitions_;
};

}  // namespace kiln::pack
