#include <array>

#include "kiln/formats/materials/daemon_script.hpp"
#include "kiln/pipelines/recipe/record.hpp"
#include "kiln/pipelines/recipes/common/if_baked.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::shader_tool {
namespace {

Option<std::string> name_field(std::string key, std::string help) {
  return text_option({.name = std::move(key), .help = std::move(help), .is_path_like = true});
}

const auto name = name_field("name", "The material.");
const auto diffuse = name_field("diffuse", "For a new material; by default its name.");
const auto normal = name_field("normal", "A normal map with DirectX's green.");
const auto specular = name_field("specular", "A specular map.");
const auto glow = name_field("glow", "A glow map.");

materials::DaemonMaps make_maps(const OptionValues& fields) {
  const auto get = [&](const Option<std::string>& field) {
    return fields.find(field).value_or("");
  };
  materials::DaemonMaps maps{get(name), get(diffuse), get(normal), get(specular), get(glow)};
  if (maps.material.empty()) refuse("a material needs a name");
  for (const std::string& text :
       {maps.material, maps.diffuse, maps.normal, maps.specular, maps.glow}) {
    // Daemon strips comments within quotes too.
    if (text.find_first_of("\"\r\n") != std::string::npos || text.ends_with('\\') ||
        text.find("//") != std::string::npos || text.find("/*") != std::string::npos) {
      refuse("a script cannot hold the name '{}'", text);
    }
  }
  return maps;
}

const auto script = input_option("script", "The script to start from; by default an empty one.");
const auto material =
    records_option<materials::DaemonMaps>("material", {&name, &diffuse, &normal, &specular, &glow},
                                          "The maps to name in one material.", make_maps);

constexpr auto script_extensions = std::to_array<std::string_view>({"shader"});

/// Takes out the maps that are among `images`, and the materials that this leaves with none.
std::vector<materials::DaemonMaps> without_images(std::vector<materials::DaemonMaps> all,
                                                  const std::set<Path>& images) {
  std::vector<materials::DaemonMaps> kept;
  for (materials::DaemonMaps& maps : all) {
    size_t dropped = 0;
    for (std::string* image : {&maps.normal, &maps.specular, &maps.glow}) {
      if (!images.contains(*image)) continue;
      image->clear();
      ++dropped;
    }
    if (dropped == 0 || !(maps.normal + maps.specular + maps.glow).empty()) {
      kept.push_back(std::move(maps));
    }
  }
  return kept;
}

/// As scripts name them: without an extension, and from the folder above that of the script.
std::set<Path> unbaked_images(Bake& bake) {
  const Path root = real_path(bake.job.output.parent_path()).parent_path();
  std::set<Path> images;
  for (const Path& file : find_unbaked(bake)) {
    images.insert(real_path(file).lexically_relative(root).replace_extension());
  }
  return images;
}

void bake_shader(Bake& bake) {
  const std::optional<Path> path = bake.options.find(script);
  const Bytes source = path ? bake.files.read(*path) : Bytes();
  const std::vector<materials::DaemonMaps> maps =
      without_images(bake.options.all(material), unbaked_images(bake));
  const std::string text = concerning(path.value_or(bake.job.output).string(),
                                      [&] { return add_maps(text_of(source), maps); });
  bake.outputs.write(bake.job.output, bytes_of(text));
  bake.stats["materials"] = maps.size();
}

}  // namespace

Recipe recipe() {
  return {.name = "shader",
          .summary = "Name normal, specular and glow maps in a shader script, as Daemon needs",
          .examples = {"-o new.shader --material name=textures/wall,specular=textures/wall_s",
                       "--script old/base.shader -o base.shader --material "
                       "name=textures/base/grate,normal=textures/base/grate_n"},
          .inputs = Recipe::Inputs::none,
          .output_extensions = script_extensions,
          .options = {&script, &material, &if_baked_option},
          .complete = make_needs_of_if_baked,
          .bake = bake_shader,
          .draws_preview = false};
}

}  // namespace kiln::shader_tool
