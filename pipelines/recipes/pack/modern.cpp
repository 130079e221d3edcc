#include <algorithm>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/pack/conversion.hpp"

namespace kiln::pack {
namespace {

using materials::Slot;

bool holds_data(Role role) {
  return role == Role::specular || role == Role::height || role == Role::mask;
}

class ModernPlanner {
 public:
  explicit ModernPlanner(Conversion& conversion)
      : conversion_(conversion), survey_(conversion.survey), settings_(conversion.settings) {}

  void plan() {
    for (const SurveyedMap& map : survey_.maps()) plan_map(map);
    // The pack's own images get their names before any guess does.
    for (const Asset& asset : survey_.assets().all()) {
      if (conversion_.wants(asset)) plan_texture(asset);
    }
    for (const Asset& asset : survey_.assets().all()) {
      if (!output_of(asset.file).empty()) plan_specular(asset);
    }
    for (const Pack& pack : survey_.packs()) plan_materials(pack);
  }

 private:
  /// `name` in the pack's tree, with a number after it if it is taken.
  std::string claim(const Pack& pack, const std::string& name, std::string_view ending,
                    bool avoids_images = false) {
    for (int number = 1;; ++number) {
      const std::string numbered = number == 1 ? name : name + std::to_string(number);
      if (avoids_images && survey_.assets().is_in_use(numbered)) continue;
      std::string output = fmt::format("{}/{}{}", pack.tree, portable_name(numbered), ending);
      if (claimed_.insert(fold_case(output)).second) return output;
    }
  }

  std::string output_of(const File* file) const {
    const auto decision = conversion_.decisions.find(file);
    return decision == conversion_.decisions.end() ? "" : decision->second.output;
  }

  void choose_format(Step& step, std::string_view bc_format) const {
    if (settings_.compression == Compression::bc) step.options["format"] = bc_format;
    if (settings_.compression == Compression::astc) step.options["format"] = "astc4x4";
  }

  void plan_map(const SurveyedMap& map) {
    const File& file = *map.file;
    const Path folder = claim(*file.pack, file.name_without_extension(), "");
    // The tool adds the map's stem to the folder that it is given.
    const bool keeps_stem = folder.filename() == file.path.stem();
    const std::string parent = keeps_stem ? folder.parent_path() : folder;
    map_folders_[&map] = keeps_stem ? folder : folder / file.path.stem();
    Step& step =
        conversion_.steps.emplace_back(Step{"lightmap", file.path, parent, settings_.encoding});
    for (const Path& stray : map.strays) step.options["side-file"].push_back(stray.string());
    for (const auto& [material, page] : map.material_pages) {
      step.options["material-page"].push_back(
          Json::Object{{"material", material}, {"file", page.string()}});
    }
    if (settings_.overbright) step.options["overbright"] = *settings_.overbright;
    warn_of_styles(map);
  }

  /// q3map2 adds a stage to a shader for each further style.
  void warn_of_styles(const SurveyedMap& map) {
    const size_t count = std::ranges::count_if(map.materials, [&](const FoundMaterial& material) {
      const int own_pages = map.material_pages.contains(material.name) ? 1 : 0;
      return std::ranges::count(material.images, Slot::light, &materials::ImageUse::slot) >
             own_pages;
    });
    if (count == 0) return;
    conversion_.notes.warn(
        map.file->path, fmt::format("its pages lack the further light styles in the shaders of {}",
                                    counted(count, "material")));
  }

  void plan_texture(const Asset& asset) {
    const File& file = *asset.file;
    Decision& decision = conversion_.decisions[&file];
    const File& choice = survey_.choice_in_pack(file);
    if (asset.role == Role::lightmap) {
      decision.left_out = "it is a page of a map, and goes into that map's folder";
    } else if (&choice != &file && !asset.is_named && !asset.is_drawn) {
      decision.left_out = fmt::format("engines take {}", choice.name);
    } else {
      // Where two of one name are both in use, the second keeps its old extension too.
      decision.output = claim(*file.pack, &choice == &file ? file.image_name : file.name, ".ktx2");
      if (asset.role != Role::normal) return plan_colors(asset, decision.output);
      plan_normals(asset, decision.output);
    }
  }

  void plan_normals(const Asset& asset, const std::string& output) {
    Step& step = conversion_.add_normal_step(*asset.file, output);
    choose_format(step, asset.is_specular_mask ? "bc3" : "bc5");
    if (asset.is_specular_mask) {
      if (step.options.find("profile") != nullptr) step.options["packing"] = "xyz";
    } else if (settings_.compression == Compression::bc) {
      step.options["packing"] = "rg";
      step.options["alpha"] = "none";
    }
  }

  void plan_colors(const Asset& asset, const std::string& output) {
    Step& step = conversion_.add_step("texture", *asset.file, output);
    step.options["role"] = holds_data(asset.role) ? "data" : "color";
    const bool has_alpha = asset.alpha != AlphaRole::unused || holds_data(asset.role);
    if (!has_alpha) step.options["alpha"] = "none";
    if (has_alpha && asset.alpha != AlphaRole::opacity) step.options["alpha"] = "data";
    if (asset.alpha == AlphaRole::opacity) step.options["alpha"] = "opacity";
    if (asset.alpha_test && asset.alpha == AlphaRole::opacity) {
      step.options["alpha-test"] = *asset.alpha_test;
    }
    const bool is_opaque = !has_alpha || is_one_of(asset.file->extension, "jpg", "jpeg", "pcx");
    choose_format(step, is_opaque ? "bc1" : "bc3");
  }

  void plan_specular(const Asset& asset) {
    const File& file = *asset.file;
    Specular& specular = conversion_.decisions[&file].specular = conversion_.decide_specular(asset);
    if (specular.source != Specular::Source::guess) {
      specular.output = output_of(asset.companion(Role::specular));
      return;
    }
    const std::string name = file.image_name + std::string(settings_.target->specular_suffix);
    specular.output = claim(*file.pack, name, ".ktx2", true);
    choose_format(conversion_.add_specular_step(file, specular.output, specular.strength),
                  settings_.gloss ? "bc3" : "bc1");
  }

  /// The fields of one `--material` that name files, from the folder of materials.json.
  void add_files(const FoundMaterial& material, Step& step, Json& record) const {
    const auto relative = [&, home = Path(step.output).parent_path()](const std::string& output) {
      step.names.insert(output);
      return Path(output).lexically_relative(home).generic_string();
    };
    const auto put = [&](std::string_view key, const std::string& output) {
      if (!output.empty() && record.find(key) == nullptr) record[key] = relative(output);
    };
    const auto put_all = [&](std::string_view key, Slot slot, size_t fewest) {
      std::vector<std::string> names;
      for (size_t i = 0; i < material.images.size(); ++i) {
        const std::string output = output_of(material.files[i]);
        if (material.images[i].slot == slot && !output.empty()) names.push_back(relative(output));
      }
      if (names.size() >= fewest) record[key] = Json::array_of(names);
    };
    const File* albedo = material.file_in(Slot::albedo);
    put("albedo", output_of(albedo));
    put("second-albedo", output_of(material.file_in(Slot::second_albedo)));
    put_all("frames", Slot::albedo, 2);
    put_all("layers", Slot::layer, 1);
    for (const auto& [slot, role] :
         {std::pair(Slot::normal, Role::normal), std::pair(Slot::specular, Role::specular),
          std::pair(Slot::height, Role::height), std::pair(Slot::glow, Role::glow)}) {
      put(name_of(role), output_of(material.file_in(slot)));
      if (albedo == nullptr) continue;
      const Asset& asset = survey_.assets().of(*albedo);
      put(name_of(role), output_of(role == Role::normal ? asset.normals_in(material, Slot::albedo)
                                                        : asset.companion(role)));
    }
    if (output_of(albedo).empty()) return;
    const Specular& specular = conversion_.decisions.at(albedo).specular;
    // The image may serve a wall as well as this liquid.
    const bool is_its_own = material.kind == materials::Kind::solid ||
                            survey_.assets().of(*albedo).role != Role::albedo;
    if (specular.source == Specular::Source::guess && is_its_own) {
      put("specular", specular.output);
      record["guessed"] = true;
    }
  }

  Json record_of(const FoundMaterial& material, const std::string& map, Step& step) const {
    Json record = Json::Object{{"map", map}, {"name", material.name}};
    const auto put_number = [&](std::string_view key, float number) {
      if (number > 0) record[key] = std::min(number, 1e6F);
    };
    if (material.kind != materials::Kind::solid) record["kind"] = name_of(material.kind);
    if (!material.surface.empty()) record["surface"] = material.surface;
    add_files(material, step, record);
    if (material.blend != materials::Blend::opaque) record["blend"] = name_of(material.blend);
    put_number("alpha-test", material.alpha_test.value_or(0));
    if (material.inverts_alpha_test) record["invert-alpha-test"] = true;
    if (material.is_two_sided) record["two-sided"] = true;
    if (material.kind != materials::Kind::tool && material.drawing.is_unlit())
      record["unlit"] = true;
    if (material.drawing.brightens()) record["brightens"] = true;
    if (material.glows_by_alpha) record["glow-by-alpha"] = true;
    if (const std::optional<Slot> slot = material.specular_in_alpha_of) {
      record["specular-by-alpha"] = slot == Slot::albedo ? "albedo" : "normal";
    }
    if (const auto* albedo = material.find(Slot::albedo); albedo != nullptr && albedo->clamps) {
      record["clamp"] = true;
    }
    put_number("light", material.light);
    put_number("frame-rate", material.frame_rate);
    if (!material.tc_mods.empty()) {
      record["tc-mods"] = Json::array_of(material.tc_mods);
    }
    if (!material.missing.empty()) {
      record["missing"] = Json::array_of(material.missing);
    }
    return record;
  }

  void plan_materials(const Pack& pack) {
    Step step{.tool = "materials", .output = pack.tree + "/materials.json"};
    for (const SurveyedMap& map : survey_.maps()) {
      if (map.file->pack != &pack) continue;
      const std::string folder = map_folders_.at(&map).lexically_relative(pack.tree);
      for (const FoundMaterial& material : map.materials) {
        step.options["material"].push_back(record_of(material, folder, step));
      }
    }
    if (!pack.is_base && !pack.is_in_a_map &&
        (!step.options.object().empty() || has_outputs(pack))) {
      conversion_.steps.push_back(std::move(step));
    }
  }

  bool has_outputs(const Pack& pack) const {
    return std::ranges::any_of(pack.files,
                               [&](const File& file) { return !output_of(&file).empty(); });
  }

  Conversion& conversion_;
  const Survey& survey_;
  const Settings& settings_;
  std::set<std::string> claimed_;
  std::map<const SurveyedMap*, Path> map_folders_;
};

}  // namespace

void plan_modern(Conversion& conversion) { ModernPlanner(conversion).plan(); }

}  // namespace kiln::pack
