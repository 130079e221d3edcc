#include "kiln/formats/models/fbx/materials.hpp"

#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/formats/models/phong.hpp"

namespace kiln::fbx {
namespace {

using importing::PhongMaterial;
using scene::Slot;

/// The shaders of Maya and Max call one thing "Maya|baseColor", "Maya|TEX_color_map" or
/// "3dsMax|main|base_color". This leaves "basecolor" or "colormap".
std::string plain_name(std::string_view property) {
  std::string name = fold_case(property.substr(property.rfind('|') + 1));
  if (name.starts_with("tex_")) name.erase(0, 4);
  std::erase(name, '_');
  return name;
}

/// The properties that a program's own shader adds to a material.
class Shader {
 public:
  explicit Shader(const Properties& properties) : properties_(properties) {
    for (const Record* record : properties.records()) {
      const std::string_view name = record->text();
      if (name.find('|') != std::string_view::npos) names_.emplace(plain_name(name), name);
    }
  }

  /// The first that it has of those with these plain names.
  std::optional<dvec3> vector(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      const auto found = names_.find(name);
      if (found == names_.end()) continue;
      if (const std::optional<dvec3> value = properties_.vector(found->second)) return value;
    }
    return std::nullopt;
  }

  std::optional<float> number(std::initializer_list<std::string_view> names) const {
    const std::optional<dvec3> value = vector(names);
    return value ? std::optional(static_cast<float>(value->x)) : std::nullopt;
  }

  /// Whether what it calls roughness is glossiness.
  bool is_glossy() const { return number({"roughnessinv", "useglossiness"}) == 1.0F; }

 private:
  const Properties& properties_;
  std::map<std::string, std::string_view, std::less<>> names_;
};

PhongMaterial read_phong(const Properties& properties) {
  const auto color = [&](std::string_view name, std::string_view factor, double fallback) {
    return properties.vector(name).value_or(dvec3(fallback)) *
           properties.number(factor).value_or(1);
  };
  const dvec3 clear = color("TransparentColor", "TransparencyFactor", 0);
  PhongMaterial phong{.diffuse = color("DiffuseColor", "DiffuseFactor", 1),
                      .emission = color("EmissiveColor", "EmissiveFactor", 0),
                      .opacity = static_cast<float>(properties.number("Opacity").value_or(
                          1 - (clear.r + clear.g + clear.b) / 3))};
  // This undoes what Blender makes of a roughness.
  if (const std::optional<double> exponent = properties.number("ShininessExponent")) {
    phong.roughness = static_cast<float>(1 - std::sqrt(std::max(*exponent, 0.0)) / 10);
  }
  return phong;
}

/// Standard Surface, OpenPBR and Stingray in Maya; Physical, PBR and glTF in Max.
void read_physical(const Shader& shader, PhongMaterial& phong) {
  const std::optional<dvec3> base = shader.vector({"basecolor"});
  if (!base) return;
  phong.diffuse = scene::vec3(*base) * shader.number({"base", "baseweight"}).value_or(1);
  phong.emission =
      scene::vec3(shader.vector({"emissioncolor", "emitcolor", "emissive"}).value_or(dvec3(0))) *
      shader.number({"emission", "emissionweight", "emissiveintensity"}).value_or(1);
  phong.metallic = shader.number({"metalness", "metallic", "basemetalness"});
  phong.double_sided = shader.number({"doublesided"}) == 1.0F;
  if (const std::optional<float> value =
          shader.number({"specularroughness", "roughness", "glossiness"})) {
    phong.roughness = shader.is_glossy() ? 1 - *value : *value;
  }
}

/// What a map that is connected to this property is for.
std::optional<Slot> slot_of(std::string_view property, const Shader& shader, bool is_from_blender) {
  const std::string name = plain_name(property);
  if (is_one_of(name, "diffusecolor", "diffusetexture", "basecolor", "basecolormap", "colormap")) {
    return Slot::base_color;
  }
  if (is_one_of(name, "normalmap", "normaltexture", "normalcamera", "normmap", "bumpmap")) {
    return Slot::normal;
  }
  if (is_one_of(name, "emissivecolor", "emissivefactor", "emissivemap", "emissioncolor",
                "emissioncolormap", "emissionmap", "emitcolormap")) {
    return Slot::emission;
  }
  if (is_one_of(name, "aomap", "ambientocclusionmap")) return Slot::occlusion;
  if (is_one_of(name, "transparentcolor", "transparencyfactor", "opacity", "opacitymap",
                "cutoutmap", "alphamap", "geometryopacity", "geometryopacitymap")) {
    return Slot::opacity;
  }
  if (is_one_of(name, "roughness", "roughnessmap", "specularroughness", "specularroughnessmap",
                "glossinessmap")) {
    return shader.is_glossy() ? Slot::glossiness : Slot::roughness;
  }
  // Blender puts its roughness and metal maps, as they are, in the nearest places of Phong's.
  if (is_one_of(name, "shininess", "shininessexponent")) {
    return is_from_blender ? Slot::roughness : Slot::glossiness;
  }
  if (is_one_of(name, "metalness", "metalnessmap", "metallic", "metallicmap", "basemetalness",
                "basemetalnessmap") ||
      (is_from_blender && name == "reflectionfactor")) {
    return Slot::metallic;
  }
  return std::nullopt;
}

float normal_strength(const Properties& properties, const Shader& shader) {
  const float given =
      shader.number({"bumpmapamt"})
          .value_or(static_cast<float>(properties.number("BumpFactor").value_or(1)));
  return std::isfinite(given) ? given : 1;
}

/// A picture that is connected to a property of a material.
struct Map {
  std::string_view property;
  const Object* image = nullptr;
  std::string name;
  bool is_whole = false;  ///< No layers or shader nodes lie between the two.
  std::optional<Slot> slot;
};

std::vector<Map> maps_of(const Document& document, const Textures& textures, const Object& material,
                         importing::Import& import) {
  std::vector<Map> maps;
  for (const std::string_view type : {"Texture", "LayeredTexture"}) {
    for (const auto& [map, property] : document.links(material, type)) {
      document.spend(property.size());
      if (const Object* image = textures.find_image(*map)) {
        maps.push_back({property, image, textures.name_of(*image), image == map});
      } else {
        import.warn(fmt::format("its texture '{}' is left out, as it names no file",
                                textures.name_of(*map)));
      }
    }
  }
  return maps;
}

void warn_if_approximate(const Map& map, importing::Import& import) {
  // Max's Physical Material has this one place for both kinds.
  if (plain_name(map.property) == "bumpmap") {
    import.warn(fmt::format("its bump map '{}' is taken for a normal map", map.name));
  }
  if (!map.is_whole) {
    import.warn(fmt::format(
        "its texture '{}' stands in for the layers or the shader that it is part of", map.name));
  }
}

/// The name of the picture in each.
using FilledSlots = std::map<Slot, std::string>;

bool holds(const FilledSlots& filled, Slot slot, const Map& map) {
  return filled.contains(slot) && filled.at(slot) == map.name;
}

}  // namespace

Materials::Converted Materials::convert(const Object& material) {
  PhongMaterial phong = read_phong(material.properties);
  phong.name = document_.name_of(material);
  if (document_.is_from_blender()) {
    phong.metallic = static_cast<float>(material.properties.number("ReflectionFactor").value_or(0));
  }
  const Shader shader(material.properties);
  read_physical(shader, phong);
  if (import_.textures == kiln::Textures::skipped) return {to_metallic_roughness(std::move(phong))};

  Converted converted;
  std::vector<Map> maps = maps_of(document_, textures_, material, import_);
  for (Map& map : maps) map.slot = slot_of(map.property, shader, document_.is_from_blender());
  std::ranges::stable_partition(maps, [](const Map& map) { return map.slot != Slot::opacity; });
  FilledSlots filled;
  bool blends = false;
  for (const Map& map : maps) {
    if (map.slot == Slot::opacity && holds(filled, Slot::base_color, map)) {
      blends = true;  // By the colour map's own alpha.
    } else if (map.slot && !filled.contains(*map.slot)) {
      std::optional<scene::TextureUse> use = textures_.use(*map.image, *map.slot);
      if (!use) continue;
      if (map.slot == Slot::normal) use->strength = normal_strength(material.properties, shader);
      filled[*map.slot] = map.name;
      phong.textures.push_back(*use);
      converted.uv_set_names.push_back(map.image->properties.text("UVSet"));
      warn_if_approximate(map, import_);
    } else if (!map.slot || !holds(filled, *map.slot, map)) {
      import_.warn(
          fmt::format("its texture '{}' is left out, as glTF has no place for its kind", map.name));
    }
  }
  converted.material = to_metallic_roughness(std::move(phong));
  if (blends) converted.material.alpha_mode = scene::AlphaMode::blend;
  return converted;
}

uint32_t Materials::place_of(const Object* material, std::span<const std::string_view> uv_sets) {
  const auto [entry, is_new] = converted_.try_emplace(material);
  Converted& converted = entry->second;
  if (is_new && material != nullptr) converted = convert(*material);
  if (is_new && material == nullptr) {
    converted.material = importing::to_metallic_roughness({"DefaultMaterial", scene::vec3(0.8F)});
  }
  std::vector<int> sets;
  for (const std::string_view name : converted.uv_set_names) {
    const auto found = std::ranges::find(uv_sets, name);
    sets.push_back(found != uv_sets.end() ? static_cast<int>(found - uv_sets.begin()) : 0);
  }
  std::vector<scene::Material>& materials = import_.model.materials;
  const auto [place, is_first] = converted.places.try_emplace(sets, materials.size());
  if (is_first) {
    document_.spend(converted.material.name.size());
    scene::Material& copy = materials.emplace_back(converted.material);
    for (size_t i = 0; i < sets.size(); ++i) copy.textures[i].uv_set = sets[i];
  }
  return place->second;
}

}  // namespace kiln::fbx
