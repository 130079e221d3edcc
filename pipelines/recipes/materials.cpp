#include <algorithm>
#include <array>
#include <unordered_map>

#include "kiln/pipelines/recipe/record.hpp"
#include "kiln/pipelines/recipes/common/if_baked.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::materials_tool {
namespace {

/// A field of `--material`, which gives the member of that name in the file.
using Field = Option<Json>;

template <class T>
Field field_from(const Option<T>& option) {
  return {option, option.parse,
          [read = option.read](const Json& value) { return Json(read(value)); }};
}

enum class Holds { text, paths };

Field text_field(std::string name, std::string help, Holds holds = Holds::paths) {
  return field_from(text_option(
      {.name = std::move(name), .help = std::move(help), .is_path_like = holds == Holds::paths}));
}

Field list_field(std::string name, std::string help, Holds holds = Holds::paths) {
  Field list = text_field(std::move(name), std::move(help) + ", with | between them.", holds);
  list.separator = '|';
  return {list, list.parse, from_value<Json>};
}

Field choice_field(std::string name, const std::vector<std::string>& choices, Default fallback,
                   std::string help) {
  return field_from(name_option(std::move(name), choices, fallback, std::move(help)));
}

Field toggle_field(std::string name, std::string help) {
  return field_from(toggle_option(std::move(name), false, std::move(help)));
}

Field number_field(std::string name, double most, std::string help) {
  return field_from(number_option(std::move(name), std::nullopt, {0, most}, std::move(help)));
}

const auto map = text_option(
    {.name = "map", .help = "The folder of the map that draws it.", .is_path_like = true});

/// Every material has these members, if only as null.
const std::array usual_fields{
    text_field("name", "As in the map's mesh."),
    choice_field("kind", {"solid", "sky", "liquid", "fog", "tool"}, Default::first, "What it is."),
    text_field("albedo", "A file, from the folder of the output."),
    text_field("normal", "Likewise."),
    text_field("specular", "Likewise."),
    text_field("glow", "Likewise."),
    number_field("alpha-test", 1, "Texels with less alpha are holes."),
    toggle_field("two-sided", "Its back is drawn too."),
    choice_field("blend", {"opaque", "alpha", "add", "multiply"}, Default::first,
                 "How it meets what lies behind it.")};

const std::array rare_fields{
    toggle_field("guessed", "The specular map is a guess."),
    text_field("surface", "What it is made of.", Holds::text),
    text_field("height", "A file."),
    text_field("second-albedo", "A file that vertex alpha blends in."),
    list_field("frames", "The files of an animated albedo"),
    number_field("frame-rate", 1e6, "Frames a second."),
    list_field("layers", "The files of its other stages"),
    list_field("tc-mods", "What moves the albedo", Holds::text),
    toggle_field("clamp", "The albedo does not repeat."),
    toggle_field("invert-alpha-test", "Texels that pass the test are the holes."),
    toggle_field("unlit", "The baked light plays no part in it."),
    toggle_field("brightens", "Its blend multiplies what lies behind it by more than 1."),
    toggle_field("glow-by-alpha", "The albedo's alpha marks what glows."),
    choice_field("specular-by-alpha", {"albedo", "normal"}, Default::none,
                 "The map whose alpha is the specular mask."),
    number_field("light", 1e6, "What it gave off when the map was compiled."),
    list_field("missing", "The names that no pack has")};

OptionList all_fields() {
  OptionList fields{&map};
  for (const Field& field : usual_fields) fields.push_back(&field);
  for (const Field& field : rare_fields) fields.push_back(&field);
  return fields;
}

struct MapMaterial {
  std::string map;
  Json entry;
};

MapMaterial make_material(const OptionValues& values) {
  MapMaterial material{values.find(map).value_or("")};
  const auto put = [&](const Field& field) {
    std::string key = field.name;
    std::ranges::replace(key, '-', '_');
    material.entry[key] = values.has(field) || !field.fallback.empty() ? values.get(field) : Json();
  };
  std::ranges::for_each(usual_fields, put);
  for (const Field& field : rare_fields) {
    if (values.has(field)) put(field);
  }
  if (material.entry.at("name").is_null()) refuse("a material needs a name");
  return material;
}

const auto material_option = records_option<MapMaterial>("material", all_fields(),
                                                         "One material of one map.", make_material);

constexpr auto index_extensions = std::to_array<std::string_view>({"json"});

/// The material with these files moved to a member `failed`, so that all others can be loaded.
Json without_files(const Json& material, const std::set<std::string>& files) {
  std::set<std::string> failed;
  const auto has_failed = [&](const Json& name) {
    if (!name.is_string() || !files.contains(name.string())) return false;
    failed.insert(name.string());
    return true;
  };
  Json kept;
  for (const auto& [key, value] : material.object()) {
    if (value.is_array()) {
      Json::Array items = value.array();
      std::erase_if(items, has_failed);
      if (!items.empty()) kept[key] = std::move(items);
    } else if (key != "guessed" || !has_failed(material.at("specular"))) {
      kept[key] = has_failed(value) ? Json() : value;
    }
  }
  if (!failed.empty()) kept["failed"] = Json::array_of(failed);
  return kept;
}

void bake_materials(Bake& bake) {
  std::set<std::string> unbaked;
  const Path home = real_path(bake.job.output.parent_path());
  for (const Path& file : find_unbaked(bake)) {
    unbaked.insert(real_path(file).lexically_relative(home));
  }
  // Each material has a line, under its map. Maps come in the order first met.
  std::vector<std::pair<std::string, std::string>> maps;
  std::unordered_map<std::string, size_t> places;
  const std::vector<MapMaterial> materials = bake.options.all(material_option);
  for (const MapMaterial& material : materials) {
    const auto [place, is_new] = places.try_emplace(material.map, maps.size());
    if (is_new) maps.emplace_back(material.map, "");
    maps[place->second].second +=
        (is_new ? "\n  " : ",\n  ") + without_files(material.entry, unbaked).dump();
  }
  std::string text = R"({"version": 1, "maps": [)";
  for (const auto& [folder, lines] : maps) {
    text += fmt::format("{}\n {{\"folder\": {}, \"materials\": [{}]}}",
                        text.ends_with('[') ? "" : ",", Json(folder).dump(), lines);
  }
  bake.outputs.write(bake.job.output, bytes_of(text + "]}\n"));
  bake.stats = Json::Object{{"maps", maps.size()}, {"materials", materials.size()}};
}

}  // namespace

Recipe recipe() {
  return {.name = "materials",
          .summary = "Write the materials.json that ties maps to their textures",
          .examples = {"-o materials.json --material "
                       "map=maps/dm1,name=fence,albedo=fence.ktx2,alpha-test=0.5,two-sided"},
          .inputs = Recipe::Inputs::none,
          .output_extensions = index_extensions,
          .options = {&material_option, &if_baked_option},
          .complete = make_needs_of_if_baked,
          .bake = bake_materials,
          .draws_preview = false};
}

}  // namespace kiln::materials_tool
