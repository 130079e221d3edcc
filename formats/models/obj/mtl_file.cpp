#include "kiln/formats/models/obj/mtl_file.hpp"

#include <cmath>
#include <map>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/formats/models/obj/limits.hpp"
#include "kiln/formats/models/obj/statements.hpp"

namespace kiln::obj {
namespace {

using scene::vec3;
using Kind = TextureMap::Kind;

std::optional<Kind> kind_of_map(std::string_view keyword, bool is_from_blender) {
  if (keyword == "map_kd") return Kind::color;
  if (is_one_of(keyword, "map_ke", "map_emissive")) return Kind::emission;
  if (is_one_of(keyword, "norm", "map_norm", "map_normal", "map_kn")) return Kind::normal;
  if (is_one_of(keyword, "bump", "map_bump")) return Kind::bump;
  if (keyword == "map_ka") return Kind::ambient;
  if (keyword == "map_ao") return Kind::occlusion;
  if (is_one_of(keyword, "map_d", "map_opacity")) return Kind::opacity;
  if (keyword == "map_pr") return Kind::roughness;
  if (keyword == "map_pm") return Kind::metallic;
  // Blender puts its roughness and metal maps, as they are, in the nearest places of Phong's.
  if (keyword == "map_ns") return is_from_blender ? Kind::roughness : Kind::glossiness;
  if (is_from_blender && is_one_of(keyword, "refl", "map_refl")) return Kind::metallic;
  if (keyword == "map_aat") return std::nullopt;  // A switch, and no image.
  if (keyword.starts_with("map_") || is_one_of(keyword, "disp", "decal", "refl"))
    return Kind::other;
  return std::nullopt;
}

/// Takes up to `most` finite numbers, which replace those of `values`. Returns how many.
int take_numbers(Words& words, int most, vec3& values) {
  int count = 0;
  for (Words after = words; count < most; words = after) {
    const std::optional<double> number = after.number();
    if (!number || !std::isfinite(static_cast<float>(*number))) break;
    values[count++] = static_cast<float>(*number);
  }
  return count;
}

/// Takes one option of a map with its values, if `words` begin with one.
bool take_option(Words& words, TextureMap& map) {
  Words rest = words;
  const std::string option = fold_case(rest.next());
  const auto numbers = [&](int most, vec3 values) {
    take_numbers(rest, most, values);
    return values;
  };
  bool is_lost = false;
  if (option == "-s") {
    map.transform.scale = numbers(3, vec3(1));
  } else if (option == "-o") {
    map.transform.offset = numbers(3, vec3(0));
  } else if (option == "-bm") {
    map.bump_strength = numbers(1, vec3(1)).x;
  } else if (option == "-clamp") {
    map.clamps = is_one_of(fold_case(rest.next()), "on", "1", "true");
  } else if (option == "-t") {
    is_lost = numbers(3, vec3(0)) != vec3(0);
  } else if (option == "-mm") {
    is_lost = numbers(2, {0, 1, 0}) != vec3(0, 1, 0);
  } else if (option == "-imfchan") {
    const std::string letter = fold_case(rest.next());
    const bool has_one_value = map.kind >= Kind::occlusion && map.kind <= Kind::metallic;
    is_lost = !has_one_value || !is_one_of(letter, "r", "g", "b", "m", "l");
    // The matte is alpha, and the luminance of a gray map is its red.
    if (!is_lost) map.channel = static_cast<int>(std::string_view("rgbml").find(letter) % 4);
  } else if (option == "-type") {
    is_lost = !rest.next().empty();
  } else if (is_one_of(option, "-blendu", "-blendv", "-boost", "-cc", "-texres", "-colorspace")) {
    rest.next();  // Hints for a renderer.
  } else {
    return false;
  }
  if (is_lost && std::ranges::count(map.lost_options, option) == 0)
    map.lost_options.push_back(option);
  words = rest;
  return true;
}

void take_options(Words& words, TextureMap& map) {
  while (take_option(words, map)) {
  }
}

/// Options stand before the file's name or after it, and the name may have spaces and dashes.
TextureMap read_map(Kind kind, const Statements& in) {
  TextureMap map{kind, std::string(in.keyword())};
  Words words = in.arguments();
  take_options(words, map);
  const std::string rest = words.name();
  for (size_t dash = 1; (dash = rest.find('-', dash)) != std::string::npos; ++dash) {
    if (rest[dash - 1] != ' ' && rest[dash - 1] != '\t') continue;
    Words after(std::string_view(rest).substr(dash));
    TextureMap with_more = map;
    if (!take_option(after, with_more)) continue;
    take_options(after, with_more);
    if (!after.next().empty()) break;
    with_more.file = Words(std::string_view(rest).substr(0, dash)).name();
    return with_more;
  }
  map.file = rest;
  return map;
}

/// The values of one material's statements, by keyword. A single number stands for three.
using Values = std::map<std::string, vec3, std::less<>>;

bool read_value(const Statements& in, Values& values) {
  const std::string_view keyword = in.keyword();
  const bool is_color = is_one_of(keyword, "kd", "ke", "tf", "kt");
  if (!is_color && !is_one_of(keyword, "d", "tr", "ns", "pr", "pm", "pc", "ps", "aniso")) {
    // These describe ambient light and highlights, which glTF derives from the rest.
    return is_one_of(keyword, "ka", "ks", "km", "ni", "illum", "sharpness", "map_aat", "pcr",
                     "anisor");
  }
  Words words = in.arguments();
  vec3 value(0);
  const int count = take_numbers(words, 3, value);
  if (is_color && count == 3) words.number();  // An alpha, which no reader heeds.
  if ((count != 1 && count != 3) || !words.next().empty()) return false;
  values.insert_or_assign(std::string(keyword), count == 1 ? vec3(value.x) : value);
  return true;
}

void interpret(const Values& values, MtlMaterial& material) {
  const auto color = [&](std::string_view key, float fallback) {
    const auto found = values.find(key);
    return found != values.end() ? found->second : vec3(fallback);
  };
  const auto number = [&](std::string_view key) {
    return values.contains(key) ? std::optional(color(key, 0).x) : std::nullopt;
  };
  importing::PhongMaterial& phong = material.phong;
  phong.diffuse = color("kd", default_gray);
  phong.emission = color("ke", 0);
  // Tr is 1 - d to most exporters, and d again to some. So d wins.
  phong.opacity = number("d").value_or(1 - number("tr").value_or(0));
  phong.shininess = std::max(number("ns").value_or(0), 0.0F);
  phong.roughness = number("pr");
  phong.metallic = number("pm");

  if (number("pc") > 0) material.lost.emplace_back("clearcoat");
  if (number("ps") > 0) material.lost.emplace_back("sheen");
  if (number("aniso") > 0) material.lost.emplace_back("anisotropy");
  // Exporters write both black and white for a material that lets nothing through.
  const vec3 filter = values.contains("tf") ? color("tf", 0) : color("kt", 0);
  if (phong.opacity >= 1 && filter != vec3(0) && filter != vec3(1)) {
    material.lost.emplace_back("transmission");
  }
}

}  // namespace

std::vector<MtlMaterial> read_mtl(ByteView bytes, std::string_view name,
                                  importing::Import& import) {
  std::vector<MtlMaterial> materials;
  Values values;
  const bool is_from_blender = text_of(bytes).starts_with("# Blender");
  Statements in(bytes);
  while (in.next()) {
    if (in.keyword().starts_with('#')) continue;
    if (in.keyword() == "newmtl") {
      if (!materials.empty()) interpret(std::exchange(values, {}), materials.back());
      materials.push_back({{.name = in.arguments().name()}});
      check_limit(materials.size(), most_materials, "materials");
    } else if (const std::optional<Kind> kind = kind_of_map(in.keyword(), is_from_blender);
               kind && !materials.empty()) {
      TextureMap map = read_map(*kind, in);
      if (!map.file.empty()) materials.back().maps.push_back(std::move(map));
      check_limit(materials.back().maps.size(), most_maps, "maps in one material");
    } else if (materials.empty() || !read_value(in, values)) {
      in.skip();
    }
  }
  if (!materials.empty()) interpret(values, materials.back());
  in.warn_of_skipped(import, name);
  return materials;
}

}  // namespace kiln::obj
