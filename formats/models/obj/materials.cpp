#include "kiln/formats/models/obj/materials.hpp"

#include <map>

#include "kiln/core/measure.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/models/obj/mtl_file.hpp"
#include "kiln/formats/textures/read_texture.hpp"

namespace kiln::obj {
namespace {

using importing::Import;
using scene::none;
using scene::Slot;
using Kind = TextureMap::Kind;

struct Definition : MtlMaterial {
  Path folder;  ///< Of its library, from the model's.
};

struct Libraries {
  std::map<std::string, Definition> materials;
  bool has_any = false;
};

Libraries read_libraries(const ObjFile& file, Import& import) {
  Libraries libraries;
  const auto read = [&](const std::string& name) {
    const std::optional<importing::SideFile> found = import.side_file(name);
    if (!found) return false;
    for (MtlMaterial& each :
         concerning(name, [&] { return read_mtl(found->bytes, name, import); })) {
      const std::string key = each.phong.name;
      Definition definition{std::move(each), Path(found->path).parent_path()};
      if (!libraries.materials.emplace(key, std::move(definition)).second) {
        import.warn("a material is defined more than once, and the first definition counts");
      }
    }
    return libraries.has_any = true;
  };
  std::vector<std::string> missing;
  std::ranges::remove_copy_if(file.libraries, std::back_inserter(missing), read);
  if (missing.empty()) return libraries;
  if (libraries.has_any) {
    for (const std::string& name : missing) {
      import.warn(fmt::format("its material library '{}' is missing", name));
    }
  } else if (!read(import.path.stem().string() + ".mtl")) {  // Both files may have been renamed.
    import.warn("its .mtl file is missing, so its materials are lost");
  }
  return libraries;
}

/// Unit vectors around +Z, where heights would be gray.
bool holds_normals(const Image& image) {
  if (image.layout().color_count() < 3) return false;
  const std::vector<ChannelRange> ranges = measure_channels(image);
  return std::abs(ranges[0].mean - 0.5) < 0.1 && std::abs(ranges[1].mean - 0.5) < 0.1 &&
         ranges[2].mean > 0.8;
}

/// Turns the maps of materials into textures, and reads each file once.
class MapLoader {
 public:
  explicit MapLoader(Import& import) : import_(import) {}

  /// Returns whether the colour's alpha is the material's opacity.
  bool add(const Definition& source, std::vector<scene::TextureUse>& textures) {
    const auto map_of = [&](Kind kind) -> const TextureMap* {
      const auto found = std::ranges::find(source.maps, kind, &TextureMap::kind);
      return found != source.maps.end() ? &*found : nullptr;
    };
    std::vector<std::string> placed;
    const auto place = [&](const TextureMap* map, Slot slot) {
      if (map == nullptr) return;
      placed.push_back(map->file);
      if (const std::optional<uint32_t> picture = load(source.folder, map->file)) {
        textures.push_back(use_of(*map, slot, *picture));
      }
    };
    const TextureMap* color = map_of(Kind::color);
    const TextureMap* normal = map_of(Kind::normal);
    if (const TextureMap* bump = map_of(Kind::bump); normal == nullptr && bump != nullptr) {
      if (is(holds_normals, source.folder, bump->file)) normal = bump;
    }
    place(color, Slot::base_color);
    place(map_of(Kind::emission), Slot::emission);
    place(normal, Slot::normal);
    place(map_of(Kind::occlusion), Slot::occlusion);
    const TextureMap* roughness = map_of(Kind::roughness);
    place(roughness, Slot::roughness);
    if (roughness == nullptr) place(map_of(Kind::glossiness), Slot::glossiness);
    place(map_of(Kind::metallic), Slot::metallic);

    const TextureMap* opacity = map_of(Kind::opacity);
    const bool is_colors_alpha = color != nullptr && opacity != nullptr &&
                                 opacity->file == color->file && opacity->channel.value_or(3) == 3;
    if (!is_colors_alpha) place(opacity, Slot::opacity);
    const bool blends = is_colors_alpha && is(has_alpha, source.folder, color->file);
    for (const TextureMap& map : source.maps) {
      const bool is_placed = std::ranges::count(placed, map.file) > 0;
      // Exporters repeat the colour map as the ambient one, and name a normal map twice.
      const bool is_heeded = map.kind == Kind::opacity
                                 ? &map == opacity && (blends || !is_colors_alpha)
                                 : is_placed && map.kind != Kind::other;
      if (is_heeded) continue;
      import_.warn(fmt::format("its texture '{}' is left out{}, as glTF has no place for its kind",
                               map.file, is_placed ? " of " + map.keyword : ""));
    }
    return blends;
  }

 private:
  using Test = bool (*)(const Image&);

  static bool has_alpha(const Image& image) { return image.layout().has_alpha(); }

  scene::TextureUse use_of(const TextureMap& map, Slot slot, uint32_t picture) {
    scene::TextureUse use{
        .slot = slot, .picture = picture, .transform = map.transform.with_v_flipped()};
    if (map.clamps) use.sampler.wrap.fill(scene::Wrap::clamp);
    use.channel = map.channel.value_or(importing::usual_channel(slot));
    if (slot == Slot::normal) use.strength = map.bump_strength;
    if (!map.lost_options.empty()) {
      import_.warn(fmt::format("its texture '{}' is used without {}", map.file,
                               list_in_words(map.lost_options, "and")));
    }
    return use;
  }

  std::optional<uint32_t> load(const Path& folder, const std::string& name) {
    const auto [entry, is_new] = pictures_.try_emplace({folder, name});
    if (is_new) entry->second = import_.load_picture(name, folder);
    return entry->second;
  }

  /// False for a file that is missing or no image.
  bool is(Test test, const Path& folder, const std::string& name) try {
    const auto [entry, is_new] = verdicts_[test].try_emplace({folder, name});
    if (const auto file = is_new ? import_.side_file(name, folder) : std::nullopt) {
      entry->second = test(decode_texture(file->bytes, {extension_of(name)}).texture.base());
    }
    return entry->second;
  } catch (const Error&) {
    return false;
  }

  using Source = std::pair<Path, std::string>;

  Import& import_;
  std::map<Source, std::optional<uint32_t>> pictures_;
  std::map<Test, std::map<Source, bool>> verdicts_;
};

scene::Material convert(const Definition& source, MapLoader& maps, Import& import) {
  importing::PhongMaterial phong = source.phong;
  const bool blends = import.textures == Textures::read && maps.add(source, phong.textures);
  for (const std::string_view lost : source.lost) {
    import.warn(fmt::format("the {} of its materials is left out", lost));
  }
  scene::Material material = to_metallic_roughness(std::move(phong));
  if (blends) material.alpha_mode = scene::AlphaMode::blend;
  return material;
}

void warn_of_undefined(std::vector<std::string> names, const ObjFile& file, Import& import) {
  constexpr size_t most_named = 3;
  const size_t count = names.size();
  if (count > most_named + 1) {
    names.resize(most_named);
    names.push_back(counted(count - most_named, "other"));
  }
  import.warn(
      fmt::format("{} the material{} {}",
                  file.libraries.empty() ? "it names no .mtl file for" : "its .mtl file lacks",
                  count > 1 ? "s" : "", list_in_words(names, "and")));
}

}  // namespace

void add_materials(const ObjFile& file, Import& import) {
  const Libraries libraries = read_libraries(file, import);
  MapLoader maps(import);
  std::vector<std::string> undefined;
  const auto material_for = [&](uint32_t index) {
    // Scanners write a library of one material, and leave out the usemtl.
    if (file.materials.empty() && libraries.materials.size() == 1) {
      return convert(libraries.materials.begin()->second, maps, import);
    }
    const std::string name = index == none ? "DefaultMaterial" : file.materials[index];
    const auto found = libraries.materials.find(name);
    if (found != libraries.materials.end()) return convert(found->second, maps, import);
    if (index != none) undefined.push_back(fmt::format("'{}'", name));
    // Gray would darken the vertices' own colours.
    const float gray = file.colors.empty() ? default_gray : 1;
    return importing::to_metallic_roughness({.name = name, .diffuse = scene::vec3(gray)});
  };
  std::map<uint32_t, uint32_t> places;
  for (scene::Mesh& part : import.model.meshes) {
    for (scene::Primitive& primitive : part.primitives) {
      const auto [entry, is_new] = places.try_emplace(primitive.material, places.size());
      if (is_new) import.model.materials.push_back(material_for(entry->first));
      primitive.material = entry->second;
    }
  }
  if (!undefined.empty() && (libraries.has_any || file.libraries.empty())) {
    warn_of_undefined(std::move(undefined), file, import);
  }
}

}  // namespace kiln::obj
