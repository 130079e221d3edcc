#include "kiln/pipelines/recipes/pack/scenery.hpp"

#include <set>

#include "kiln/formats/bsp/source_scenery.hpp"
#include "kiln/formats/models/mdl/studio_model.hpp"

namespace kiln::pack {
namespace {

using materials::Slot;

constexpr std::array sides{"rt", "lf", "bk", "ft", "up", "dn"};

/// Quake 2 loads it even for a map without a sky face.
constexpr std::string_view quake2_sky = "unit1_";

class SceneryFinder {
 public:
  SceneryFinder(const bsp::LitMap& contents, MaterialLibrary& library, const Lookup& lookup,
                Preferred preferred, Notes& notes)
      : contents_(contents),
        library_(library),
        lookup_(lookup),
        preferred_(preferred),
        notes_(notes) {}

  FoundScenery find(ByteView bytes) && {
    find_sky();
    if (contents_.format == "goldsrc") {
      for (const lightmap::Decal& decal : find_decals(contents_.entities))
        add_goldsrc_decal(decal.material);
    }
    try {
      if (contents_.format == "source") find_source_scenery(bsp::read_scenery(bytes));
    } catch (const Error&) {
      return {};  // The map's own job fails, and says why.
    }
    return std::move(found_);
  }

 private:
  void find_source_scenery(const bsp::Scenery& scenery) {
    for (const lightmap::Overlay& overlay : scenery.overlays) add_material(overlay.material);
    for (const lightmap::Decal& decal : scenery.decals) add_material(decal.material);
    std::set<std::tuple<std::string, int, int>> seen;
    for (const bsp::Prop& prop : scenery.props) {
      if (seen.emplace(prop.model, prop.skin, prop.body).second) add_model(prop);
      found_.prop_lights.push_back(first_of(prop.light_files));
    }
    // Their folder has the name that the map had when it was compiled.
    std::map<std::string, const File*> cubes;
    for (const Pack* pack : preferred_) {
      for (const File& file : pack->files) {
        const std::string name = fold_case(file.name);
        if (pack->is_in_a_map && name.starts_with("materials/maps/"))
          cubes[Path(name).filename()] = &file;
      }
    }
    for (const bsp::Cubemap& cubemap : scenery.cubemaps) {
      const auto name = std::ranges::find_if(
          cubemap.file_names, [&](const auto& each) { return cubes.contains(each); });
      found_.cubemaps.push_back(
          {cubemap.origin, name != cubemap.file_names.end() ? cubes[*name] : nullptr});
    }
  }

  const File* first_of(std::span<const std::string> names) const {
    for (const std::string& name : names) {
      if (const File* file = lookup_.find(name, preferred_)) return file;
    }
    return nullptr;
  }

  /// Null if it has been added before.
  FoundMaterial* add_material(const std::string& name) {
    if (!names_.insert(fold_case(name)).second) return nullptr;
    FoundMaterial& material =
        found_.materials.emplace_back(library_.find(contents_.format, {name}, preferred_));
    found_.missing.insert(found_.missing.end(), material.missing.begin(), material.missing.end());
    return &material;
  }

  void add_goldsrc_decal(const std::string& name) {
    FoundMaterial* material = add_material(name);
    if (material == nullptr || material->drawing.images.empty()) return;
    material->drawing.images.front().part = materials::ImagePart::decal_mask;
    material->drawing.stages = {{.image = 0,
                                 .light = multipass::Light::page,
                                 .source = multipass::Factor::source_alpha,
                                 .destination = multipass::Factor::one_minus_source_alpha,
                                 .clamps = true}};
  }

  void add_model(const bsp::Prop& prop) {
    const std::string stem = Path(prop.model).replace_extension();
    const FoundModel wanted{
        prop.model,
        prop.skin,
        prop.body,
        {lookup_.find(prop.model, preferred_), lookup_.find(stem + ".vvd", preferred_),
         first_of(std::array{stem + ".dx90.vtx", stem + ".vtx", stem + ".dx80.vtx"})}};
    const auto* lacking = std::ranges::find(wanted.files, nullptr);
    if (lacking != wanted.files.end()) {
      constexpr std::array endings{".mdl", ".vvd", ".dx90.vtx"};
      return found_.missing.push_back(stem + endings.at(lacking - wanted.files.begin()));
    }
    FoundModel& model = found_.models.emplace_back(wanted);
    std::vector<std::vector<std::string>> slots;
    try {
      slots = studio::read_materials(notes_.files.read(model.files[0]->path)).candidates(prop.skin);
    } catch (const Error&) {
      return;  // The scene reads it too, and names the fault.
    }
    constexpr std::string_view folder = "materials/";
    for (const std::vector<std::string>& candidates : slots) {
      const File* vmt = first_of(candidates);
      const Path path =
          vmt != nullptr ? vmt->name : (candidates.empty() ? "materials/unnamed" : candidates[0]);
      add_material(model.materials.emplace_back(
          Path(path).replace_extension().string().substr(folder.size())));
    }
  }

  /// With the engine's own choice where the map makes none.
  std::string sky_name() const {
    const std::string& format = contents_.format;
    const bsp::Entity& world = contents_.entities.front();
    std::string name = materials::tidy_name(
        world.value(is_one_of(format, "source", "goldsrc") ? "skyname" : "sky"));
    const bool shows_sky = std::ranges::count(contents_.materials, materials::Kind::sky,
                                              &bsp::DrawnMaterial::kind) > 0;
    if (format == "quake3") return "";
    if (!name.empty()) return name;
    if (format == "quake2") return std::string(quake2_sky);
    return format == "goldsrc" && shows_sky ? "desert" : "";
  }

  void find_sky() {
    const std::string name = contents_.entities.empty() ? "" : sky_name();
    if (name.empty()) return;
    materials::Material material{.name = name, .kind = materials::Kind::sky};
    materials::Drawing drawing;
    multipass::Sky box;
    for (const std::string side : sides) {
      multipass::Stage stage;
      std::string image =
          fmt::format("{}env/{}{}.tga", contents_.format == "quake2" ? "" : "gfx/", name, side);
      if (contents_.format == "source") {
        const materials::Drawing own =
            library_.find("source", {fmt::format("skybox/{}{}", name, side)}, preferred_).drawing;
        if (!own.stages.empty()) stage = own.stages.front();
        image = stage.image >= 0 ? own.images[stage.image].name
                                 : fmt::format("materials/skybox/{}{}.vtf", name, side);
      }
      stage.image = drawing.add_image(image, materials::ImagePart::colors);
      stage.clamps = true;
      box.box.push_back(stage);
      material.images.push_back({Slot::layer, image, true});
    }
    drawing.sky = std::move(box);
    FoundMaterial sky = library_.with_files(std::move(material), std::move(drawing), preferred_);
    if (sky.missing.size() == sides.size() && name == quake2_sky) return;
    // One name for a box that is not there at all.
    if (sky.missing.size() == sides.size()) return found_.missing.push_back("the sky " + name);
    found_.missing.insert(found_.missing.end(), sky.missing.begin(), sky.missing.end());
    found_.sky = std::move(sky);
  }

  const bsp::LitMap& contents_;
  MaterialLibrary& library_;
  const Lookup& lookup_;
  Preferred preferred_;
  Notes& notes_;
  FoundScenery found_;
  std::set<std::string> names_;
};

}  // namespace

FoundScenery find_scenery(ByteView bytes, const bsp::LitMap& contents, MaterialLibrary& library,
                          const Lookup& lookup, Preferred preferred, Notes& notes) {
  return SceneryFinder(contents, library, lookup, preferred, notes).find(bytes);
}

}  // namespace kiln::pack
