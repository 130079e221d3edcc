#include "kiln/pipelines/recipes/pack/scenes/plan_scenes.hpp"

#include "kiln/core/measure.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/pipelines/recipes/pack/scenes/look_planner.hpp"
#include "kiln/pipelines/recipes/pack/scenes/scene_job.hpp"

namespace kiln::pack {
namespace {

constexpr std::string_view stem_placeholder = "{stem}";

/// One map's job, as it is put together.
struct Draft {
  const SurveyedMap& map;
  Path output;
  SceneOrder order;
  std::vector<Path> files;
  std::vector<Need> looks;

  int add_file(const Path& path) {
    files.push_back(path);
    return static_cast<int>(files.size()) - 1;
  }
};

class ScenePlanner {
 public:
  ScenePlanner(Expansion& expansion, Conversion& conversion)
      : expansion_(expansion),
        conversion_(conversion),
        asked_(expansion.job.batch.front()),
        settings_(scene_settings_of(asked_)),
        looks_(expansion, conversion, settings_) {}

  void plan(const SurveyedMap& map) {
    const std::string stem = portable_name(Path(map.file->name).stem().string());
    Draft draft{map,
                claim(conversion_.settings.output_folder / map.file->pack->tree / stem, ".glb")};
    plan_materials(draft);
    plan_props(draft);
    plan_sky(draft);
    plan_cubemaps(draft);
    SceneOrder& order = draft.order;
    for (const Path& stray : map.strays) order.strays.push_back(draft.add_file(stray));
    for (const auto& [material, page] : map.material_pages) {
      order.page_materials.push_back(material);
      order.page_files.push_back(draft.add_file(page));
    }
    order.missing = map.missing;
    order.missing.insert(order.missing.end(), map.scenery.missing.begin(),
                         map.scenery.missing.end());
    Job job =
        scene_job(asked_, map.file->path, draft.output, order, draft.files, std::move(draft.looks));
    if (asked_.options.has(preview_option))
      job.options.set(preview_option, preview_path(draft.output).native());
    expansion_.add(std::move(job));
  }

 private:
  /// With a number before its ending if that name is taken.
  Path claim(const Path& name, std::string_view ending) {
    for (int number = 1;; ++number) {
      const Path path = tidy_path(fmt::format(
          "{}{}{}", name.string(), number > 1 ? fmt::format("-{}", number) : "", ending));
      if (claimed_.insert(fold_case(path.native())).second) return path;
    }
  }

  Path preview_path(const Path& scene) {
    std::string path = asked_.options.get(preview_option);
    if (path.find(stem_placeholder) == std::string::npos && conversion_.survey.maps().size() > 1) {
      refuse("--preview needs {} in its name, since there are several maps", stem_placeholder);
    }
    const std::string stem = scene.stem();
    for (size_t at = 0; (at = path.find(stem_placeholder, at)) < path.size(); at += stem.size())
      path.replace(at, stem_placeholder.size(), stem);
    return claim(Path(path).replace_extension(), Path(path).extension().native());
  }

  /// How much a vertex colour would have to brighten a texture, in display values.
  float most_gain(const SurveyedMap& map) const {
    constexpr float usual = 2;
    if (settings_.light != SceneLight::vertex) return 1;
    if (map.format != "quake3") return usual;
    // Its engines differ, and only the map's light tells which it is for.
    try {
      const Bytes bytes = expansion_.files.read(map.file->path);
      const bsp::MapFile file{bytes, map.file->path, expansion_.files, map.strays,
                              map.material_pages};
      return std::min(usual, read_map(file, {.mesh = false}).lighting.most_gain());
    } catch (const Error&) {
      return 1;  // Its own job fails, and says why.
    }
  }

  void plan_materials(Draft& draft) {
    const float gain = most_gain(draft.map);
    const auto add = [&](const FoundMaterial& material, bool adds) {
      draft.order.materials.push_back(looks_.plan_material(material, adds, gain, draft.looks));
    };
    for (const FoundMaterial& material : draft.map.materials) {
      if (!material.renderings.empty()) add(material, false);
      if (std::ranges::any_of(material.renderings, &lightmap::Rendering::adds)) add(material, true);
    }
    for (const FoundMaterial& material : draft.map.scenery.materials) add(material, false);
  }

  void plan_props(Draft& draft) const {
    for (const FoundModel& found : draft.map.scenery.models) {
      ModelOrder& model = draft.order.models.emplace_back(
          ModelOrder{found.name, found.skin, found.body, {}, found.materials});
      for (size_t i = 0; i < found.files.size(); ++i)
        model.files[i] = draft.add_file(found.files[i]->path);
    }
    for (const File* light : draft.map.scenery.prop_lights) {
      const bool is_read = light != nullptr && settings_.light != SceneLight::none;
      draft.order.prop_lights.push_back(is_read ? draft.add_file(light->path) : no_file);
    }
  }

  Job probe_job(const Path& source, const Path& output, int side) const {
    Job job{.tool = "env", .name = source, .inputs = {source}, .output = output};
    Json options = conversion_.settings.encoding;
    options["size"] = side;
    job.options = OptionValues(options);
    return job;
  }

  void plan_sky(Draft& draft) {
    constexpr int side = 128;
    std::vector<const FoundMaterial*> skies;
    if (const std::optional<FoundMaterial>& named = draft.map.scenery.sky) skies.push_back(&*named);
    for (const FoundMaterial& material : draft.map.materials) {
      const bool has_image = std::ranges::any_of(material.drawn_files,
                                                 [](const File* file) { return file != nullptr; });
      if (material.drawing.sky && has_image && !draft.map.scenery.sky) skies.push_back(&material);
    }
    if (skies.empty()) return;
    const FoundMaterial& sky = *skies.front();
    if (std::ranges::any_of(skies, [&](const FoundMaterial* other) {
          return other->drawn_files != sky.drawn_files;
        })) {
      conversion_.notes.warn(
          draft.map.file->path,
          fmt::format("a scene has one sky, so {} stands for all {}", sky.name, skies.size()));
    }
    const auto [look, cube] = looks_.plan_sky(sky);
    draft.order.sky = static_cast<int>(draft.looks.size());
    draft.looks.push_back({look, true});
    const Path folder = draft.output.parent_path();
    const auto [probe, is_new] = sky_probes_.try_emplace({folder, cube});
    if (is_new) {
      probe->second =
          claim(folder / "probes" / portable_name(Path(sky.name).filename().string()), ".ktx2");
      Job job = probe_job(cube, probe->second, side);
      job.name = sky.name;
      job.needs = {{cube}};
      expansion_.add(std::move(job));
    }
    draft.order.sky_probe = probe->second.lexically_relative(folder);
  }

  /// The side of a cubemap that has been built. Until then it is black, or not there.
  std::optional<int> built_side(const File* cubemap) const try {
    if (cubemap == nullptr) return std::nullopt;
    const Texture cube = decode_texture(expansion_.files.read(cubemap->path)).texture;
    const bool is_black = std::ranges::all_of(cube.levels.front(), [](const Image& face) {
      const std::vector<ChannelRange> ranges = measure_channels(face);
      return std::ranges::all_of(std::span(ranges).first(face.layout().color_count()),
                                 [](const ChannelRange& range) { return range.max <= 0; });
    });
    return is_black || cube.shape != Shape::cube ? std::nullopt
                                                 : std::optional(cube.base().width());
  } catch (const Error&) {
    return std::nullopt;
  }

  void plan_cubemaps(Draft& draft) {
    const Path folder = draft.output.parent_path();
    size_t unbuilt = 0;
    for (const auto& [origin, file] : draft.map.scenery.cubemaps) {
      std::string path = draft.order.sky_probe;
      if (const std::optional<int> side = built_side(file)) {
        const Path name = portable_name(Path(file->name).stem().stem().string());
        const Path output = claim(folder / "probes" / draft.output.stem() / name, ".ktx2");
        Job job = probe_job(file->path, output, std::clamp(*side, 32, 256));
        job.options.parse(find_option(find_recipe(expansion_.recipes, job.tool).options, "up"),
                          "z");
        expansion_.add(std::move(job));
        path = output.lexically_relative(folder);
      } else {
        ++unbuilt;
      }
      if (!path.empty()) draft.order.probes.push_back({{origin.x, origin.y, origin.z}, path});
    }
    if (unbuilt == 0) return;
    conversion_.notes.warn(
        draft.map.file->path,
        fmt::format("it has {}, {}", counted(unbuilt, "unbuilt or broken cubemap"),
                    draft.order.sky_probe.empty() ? "and no sky for a probe to show"
                                                  : "where probes show the sky"));
  }

  Expansion& expansion_;
  Conversion& conversion_;
  const Job& asked_;
  SceneSettings settings_;
  LookPlanner looks_;
  std::set<std::string> claimed_;
  std::map<std::pair<Path, Path>, Path> sky_probes_;  ///< By their pack's folder and their cube.
};

}  // namespace

void plan_scenes(Expansion& expansion, Conversion& conversion) {
  if (conversion.survey.maps().empty() && conversion.notes.unreadable.empty())
    refuse("--target gltf makes scenes of maps, and the inputs hold none");
  ScenePlanner planner(expansion, conversion);
  for (const SurveyedMap& map : conversion.survey.maps()) {
    if (!map.format.empty()) planner.plan(map);
  }
}

}  // namespace kiln::pack
