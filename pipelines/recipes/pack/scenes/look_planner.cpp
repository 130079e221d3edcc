#include "kiln/pipelines/recipes/pack/scenes/look_planner.hpp"

#include "kiln/formats/bytes/wire.hpp"

namespace kiln::pack {
namespace {

using materials::Kind;
using multipass::Fading;
using multipass::Light;
using multipass::Stage;

/// What the engine does that the material itself cannot show.
Json extras_of(const FoundMaterial& material, bool adds) {
  const materials::Drawing& drawing = material.drawing;
  Json extras;
  if (material.kind != Kind::solid) extras["kind"] = name_of(material.kind);
  if (!material.surface.empty()) extras["surface"] = material.surface;
  if (adds || material.blend == materials::Blend::add) extras["blend"] = "add";
  if (!adds && material.blend == materials::Blend::multiply) extras["blend"] = "multiply";
  if (drawing.brightens()) extras["brightens"] = true;
  if (drawing.is_decal) extras["decal"] = true;
  if (!drawing.rules.empty()) extras["rules"] = Json::array_of(drawing.rules);
  Json::Array frames;
  for (const materials::ImageUse& image : material.images) {
    if (image.slot == materials::Slot::albedo) frames.emplace_back(image.name);
  }
  if (frames.size() > 1) extras["frames"] = std::move(frames);
  return extras;
}

}  // namespace

ImageSource LookPlanner::Draft::source_of(const File* file, materials::ImagePart part) {
  if (file == nullptr) return {};
  const auto index = static_cast<int>(std::ranges::find(files, file) - files.begin());
  if (index == std::ssize(files)) files.push_back(file);
  return {index, part, file->name};
}

LookPlanner::Draft LookPlanner::draft_of(const FoundMaterial& material) const {
  Draft draft{{.settings = settings_.pictures}};
  for (size_t i = 0; i < material.drawn_files.size(); ++i) {
    draft.order.images.push_back(
        draft.source_of(material.drawn_files[i], material.drawing.images[i].part));
  }
  return draft;
}

void LookPlanner::add_engine_maps(const FoundMaterial& material, materials::Slot albedo,
                                  Draft& draft) {
  const File* file = material.file_in(albedo);
  if (file == nullptr) return;
  const Assets& assets = conversion_.survey.assets();
  const Asset& asset = assets.of(*file);
  const File* normals = asset.normals_in(material, albedo);
  draft.order.normal = draft.source_of(normals);
  draft.order.has_directx_green = normals != nullptr && assets.of(*normals).has_directx_green;
  const File* named =
      albedo == materials::Slot::albedo ? material.file_in(materials::Slot::specular) : nullptr;
  draft.order.specular =
      draft.source_of(named != nullptr ? named : asset.companion(Role::specular));
  const Specular specular = conversion_.decide_specular(asset);
  conversion_.decisions[file].specular = specular;
  if (specular.source == Specular::Source::guess && material.kind == Kind::solid) {
    draft.order.guess_strength = static_cast<float>(std::min(specular.strength, 100.0));
  }
}

Path LookPlanner::add(const Draft& draft, bool is_sky) {
  LookOrder order = draft.order;
  std::vector<Path> inputs;
  // By names that hold in any checkout, so that a cache serves them all.
  std::vector<std::string> names;
  std::optional<Path> table;
  for (const File* file : draft.files) {
    inputs.push_back(file->path);
    names.push_back(fmt::format("{}/{}/{}", file->pack->tree, file->pack->path.filename().string(),
                                file->name));
    conversion_.decisions.try_emplace(file);
    if (!table) table = conversion_.color_table_for(*file);
  }
  if (table) {
    order.color_table = static_cast<int>(inputs.size());
    inputs.push_back(*table);
  }
  Path output = expansion_.scratch_folder / (hex_of(wire::hash(std::tie(names, order))) + ".look");
  if (added_.insert(output).second) {
    const auto cube = is_sky ? std::optional(Path(output).replace_extension("ktx2")) : std::nullopt;
    expansion_.add(look_job(order, std::move(inputs), output, cube));
  }
  return output;
}

MaterialOrder LookPlanner::plan_material(const FoundMaterial& material, bool adds, float most_gain,
                                         std::vector<Need>& looks) {
  const materials::Drawing& drawing = material.drawing;
  MaterialOrder order{.name = material.name,
                      .adds = adds,
                      .is_two_sided = material.is_two_sided || drawing.faces_the_eye,
                      .shows_back = drawing.shows_back,
                      .is_decal = drawing.is_decal && material.shader != nullptr,
                      .decal_scale = drawing.decal_scale,
                      .extras = extras_of(material, adds)};
  // Quake 3 draws a shader without `skyparms` as a wall, whatever its flags say.
  if (drawing.sky ||
      (material.kind == Kind::sky && (material.shader == nullptr || drawing.stages.empty()))) {
    order.use = MaterialOrder::Use::sky;
  } else if (material.kind == Kind::tool ||
             (drawing.stages.empty() && material.script != nullptr && material.missing.empty())) {
    order.use = MaterialOrder::Use::hidden;
  }
  if (order.use != MaterialOrder::Use::drawn || drawing.stages.empty()) return order;

  Draft draft = draft_of(material);
  multipass::Stages& stages = draft.order.stages = drawing.stages;
  if (adds) {
    stages.resize(1);
    stages[0].light = Light::none;
    stages[0].destination = multipass::Factor::one;
  }
  order.takes_vertex_light = std::ranges::count(stages, Light::vertex, &Stage::light) > 0 &&
                             std::ranges::count(stages, Light::page, &Stage::light) == 0;
  order.fading = fading_of(stages);
  draft.order.is_for_engines = settings_.light != SceneLight::vertex;
  draft.order.most_gain = most_gain;
  const auto add_look = [&](float vertex_alpha, materials::Slot albedo) {
    Draft own = draft;
    own.order.vertex_alpha = vertex_alpha;
    if (own.order.is_for_engines) add_engine_maps(material, albedo, own);
    order.looks.push_back(static_cast<int>(looks.size()));
    looks.push_back({add(own), true});
  };
  add_look(order.fading == Fading::terrain || order.fading == Fading::out ? 0 : 1,
           materials::Slot::albedo);
  if (order.fading == Fading::terrain) add_look(1, materials::Slot::second_albedo);
  return order;
}

LookPlanner::SkyFiles LookPlanner::plan_sky(const FoundMaterial& sky) {
  Draft draft = draft_of(sky);
  draft.order.sky = sky.drawing.sky.value_or(multipass::Sky());
  const Path look = add(draft, true);
  return {look, Path(look).replace_extension("ktx2")};
}

}  // namespace kiln::pack
