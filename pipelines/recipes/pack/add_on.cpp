#include <algorithm>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/materials/daemon_script.hpp"
#include "kiln/pipelines/recipes/pack/conversion.hpp"
#include "kiln/pipelines/recipes/pack/mount.hpp"

namespace kiln::pack {
namespace {

using Source = Specular::Source;

class AddOnPlanner {
 public:
  AddOnPlanner(Conversion& conversion, const std::string& archive)
      : conversion_(conversion),
        survey_(conversion.survey),
        target_(*conversion.settings.target),
        archive_(archive),
        folder_(staging_folder(target_, archive)) {}

  void plan() {
    for (const Asset& asset : survey_.assets().all()) {
      if (conversion_.wants(asset)) plan_maps_of(asset);
    }
    for (auto& [name, step] : scripts_) conversion_.steps.push_back(std::move(step));
    if (conversion_.steps.empty()) {
      return conversion_.notes.warnings.push_back(
          fmt::format("there is nothing to add for {}, so no add-on is written", target_.name));
    }
    conversion_.steps.push_back({"addon",
                                 {},
                                 archive_,
                                 Json::Object{{"root", Path(folder_).filename().string()},
                                              {"comment", add_on_comment(target_)}},
                                 folder_});
  }

 private:
  /// Why the engine would load no map for this image. Empty if it would.
  std::string obstacle_for(const Asset& asset) const {
    const File& file = *asset.file;
    if (file.pack->is_in_a_map ||
        std::ranges::count(target_.image_order.extensions, file.extension) == 0) {
      return fmt::format("{} loads no maps for {} files", target_.name, file.extension);
    }
    if (const File& choice = survey_.choice(file); &choice != &file) {
      return fmt::format("engines take {}", choice.path.string());
    }
    if (file.is_crunched()) return "Kiln cannot read .crn files";
    if (portable_name(file.image_name) != file.image_name) return "its name cannot be a file's";
    if (target_.needs_material_lines && asset.role == Role::albedo && takers_of(asset).empty()) {
      return survey_.has_lost_shader(file.image_name)
                 ? "its shader is in a script that cannot be parsed"
                 : "none of its materials is a plain albedo with a lightmap";
    }
    return "";
  }

  /// The materials that Daemon can be told of the maps in. Null stands for one without a script.
  std::vector<const FoundMaterial*> takers_of(const Asset& asset) const {
    std::vector<const FoundMaterial*> takers;
    std::set<std::string> names;
    for (const FoundMaterial* material : asset.materials) {
      const bool can_take = material->shader != nullptr ? can_take_maps(*material->shader)
                                                        : !survey_.has_lost_shader(material->name);
      if (can_take && material->file_in(materials::Slot::albedo) == asset.file &&
          names.insert(materials::key_of(material->name)).second) {
        takers.push_back(material);
      }
    }
    const std::string& name = asset.file->image_name;
    if (!asset.is_named && !survey_.has_shader(name) && !survey_.has_lost_shader(name)) {
      takers.push_back(nullptr);
    }
    return takers;
  }

  /// The name, without an extension, for a new map of this albedo. Empty if it is not to be had.
  std::string claim(const File& albedo, std::string_view suffix) {
    for (int number = 1; number == 1 || target_.needs_material_lines; ++number) {
      std::string name = fmt::format("{}{}{}", albedo.image_name, suffix,
                                     number == 1 ? "" : std::to_string(number));
      if (!survey_.assets().is_in_use(name) && claimed_.insert(fold_case(name)).second) return name;
    }
    return "";
  }

  std::string staged(const std::string& name) const { return folder_ + "/" + name; }

  /// Whether the engine gets this map of the artist's with no help.
  static bool is_known(const Asset& albedo, materials::Slot slot) {
    return std::ranges::any_of(albedo.materials, [&](const FoundMaterial* material) {
      return material->file_in(slot) != nullptr;
    });
  }

  void plan_maps_of(const Asset& asset) {
    Decision& decision = conversion_.decisions[asset.file];
    decision.specular = conversion_.decide_specular(asset);
    if (decision.specular.source == Source::none && asset.role != Role::albedo) return;
    decision.left_out = obstacle_for(asset);
    if (!decision.left_out.empty()) {
      decision.specular = {Source::none, decision.left_out};
      return;
    }
    materials::DaemonMaps maps{.normal = plan_normals(asset, decision),
                               .specular = plan_specular(asset, decision.specular)};
    if (!target_.needs_material_lines) return;
    const File* glow = asset.companion(Role::glow);
    if (glow != nullptr && !survey_.assets().of(*glow).is_named) maps.glow = glow->image_name;
    for (const FoundMaterial* material : takers_of(asset)) name_in_script(asset, material, maps);
  }

  /// These return the name that a material is to give, if any.
  std::string plan_specular(const Asset& asset, Specular& specular) {
    const File* given = asset.companion(Role::specular);
    if (specular.source == Source::artist && given == nullptr) return "";
    if (specular.source == Source::none) return "";
    const std::string wanted = asset.file->image_name + std::string(target_.specular_suffix);
    if (given != nullptr && target_.needs_material_lines) return given->image_name;
    if (given != nullptr && fold_case(given->image_name) == fold_case(wanted)) return "";

    std::string name = claim(*asset.file, target_.specular_suffix);
    if (name.empty()) {
      specular = {Source::none, fmt::format("the name {} is in use", wanted)};
      return "";
    }
    specular.output = name + ".png";
    Step& step = conversion_.add_specular_step(given != nullptr ? *given : *asset.file,
                                               staged(specular.output),
                                               given != nullptr ? 1 : specular.strength);
    if (given != nullptr) step.options["from"] = "specular";
    return name;
  }

  std::string plan_normals(const Asset& asset, Decision& decision) {
    const File* given = asset.companion(Role::normal);
    if (given == nullptr) return "";
    if (target_.needs_material_lines && is_known(asset, materials::Slot::normal)) return "";
    if (given->is_crunched()) return given->image_name;
    // Where a material names the map, it can as well name a copy that has been measured.
    for (const std::string_view suffix : target_.normal_suffixes) {
      if (!target_.needs_material_lines &&
          fold_case(given->image_name) == fold_case(asset.file->image_name) + std::string(suffix)) {
        return given->image_name;
      }
    }
    std::string name = claim(*asset.file, target_.normal_suffixes.front());
    if (name.empty()) return "";
    decision.normal_output = name + ".png";
    Step& step = conversion_.add_normal_step(*given, staged(decision.normal_output));
    // Only DarkPlaces takes alpha for height under this suffix. Daemon would multiply X by it.
    if (target_.has_directx_green) step.options["alpha"] = "none";
    return name;
  }

  /// A script is replaced whole, under its own name: among scripts, no order can be relied on.
  void name_in_script(const Asset& asset, const FoundMaterial* material,
                      const materials::DaemonMaps& maps) {
    const File* script = material != nullptr ? material->script : nullptr;
    Json record = Json::Object{{"name", material != nullptr
                                            ? materials::without_image_extension(material->name)
                                            : asset.file->image_name}};
    const auto put = [&](std::string_view key, const std::string& image, materials::Slot slot) {
      if (!image.empty() && (material == nullptr || material->find(slot) == nullptr)) {
        record[key] = image;
      }
    };
    put("normal", maps.normal, materials::Slot::normal);
    put("specular", maps.specular, materials::Slot::specular);
    put("glow", maps.glow, materials::Slot::glow);
    if (record.object().size() == 1) return;
    const std::string name = script != nullptr
                                 ? portable_name(script->name)
                                 : fmt::format("scripts/{}.shader", Path(archive_).stem().string());
    Step& step = scripts_[name];
    step.tool = "shader";
    step.output = staged(name);
    if (script != nullptr) step.options["script"] = script->path.string();
    step.options["material"].push_back(std::move(record));
    for (const std::string& image : {maps.normal, maps.specular}) {
      if (claimed_.contains(fold_case(image))) step.names.insert(staged(image + ".png"));
    }
  }

  Conversion& conversion_;
  const Survey& survey_;
  const Target& target_;
  std::string archive_;
  std::string folder_;
  std::set<std::string> claimed_;
  std::map<std::string, Step> scripts_;
};

}  // namespace

std::string add_on_comment(const Target& target) {
  return std::string(add_on_mark).append(target.name);
}

std::string staging_folder(const Target& target, const std::string& archive) {
  return fmt::format(".add-on/{}-{}", target.name, archive);
}

void plan_add_on(Conversion& conversion, const std::string& archive) {
  AddOnPlanner(conversion, archive).plan();
}

}  // namespace kiln::pack
