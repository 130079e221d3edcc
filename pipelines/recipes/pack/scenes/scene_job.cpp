#include "kiln/pipelines/recipes/pack/scenes/scene_job.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/formats/bytes/wire.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/common/scene_view.hpp"
#include "kiln/pipelines/recipes/common/shipping.hpp"
#include "kiln/pipelines/recipes/common/texture_jobs.hpp"
#include "kiln/pipelines/recipes/pack/options.hpp"
#include "kiln/ship/lean.hpp"

namespace kiln::pack {
namespace {

const auto light_option = choice_option<SceneLight>(
    "light",
    {{"vertex", SceneLight::vertex},
     {"lightmap", SceneLight::lightmap},
     {"none", SceneLight::none}},
    "For --target gltf: the baked light in vertex colours, as MOZ_lightmap, or not at all but with "
    "the map's lamps.");
const auto unit_option =
    number_option("unit", 0.0254, {1e-6, 1e6}, "For --target gltf: a map's unit, in metres.");

const Option<SceneOrder> scene_order_option{{.name = "scene"}, nullptr, from_value<SceneOrder>};
const auto files_option = input_option("scene files", {}).repeated("FILE");

std::vector<Look> read_looks(Bake& bake) {
  std::vector<Look> looks;
  looks.reserve(bake.job.needs.size());
  for (const Need& need : bake.job.needs) {
    // Its job has failed, and said why.
    const std::optional<Bytes> bytes = bake.files.read_if_present(need.path);
    looks.push_back(bytes ? wire::decode<Look>(*bytes) : Look());
  }
  return looks;
}

float diagonal_without_sky(scene::Scene& model) {
  const auto sky = std::ranges::find(model.nodes, "sky", &scene::Node::name);
  if (sky == model.nodes.end()) return ship::measure_extents(model).diagonal;
  const uint32_t box = std::exchange(sky->mesh, scene::none);
  const float diagonal = ship::measure_extents(model).diagonal;
  sky->mesh = box;
  return diagonal;
}

/// A map is seen from within, so its error goes by its unit and not by its size.
void quantize(Bake& bake, scene::Scene& model, const SceneSettings& settings) {
  constexpr float most_units = 0.07F;  // Which gives steps of a sixteenth.
  const float whole = ship::measure_extents(model).diagonal;
  ship::Precision precision = precision_of(bake.options, most_units * settings.unit / whole);
  if (bake.options.has(max_error_option))
    precision.max_error *= diagonal_without_sky(model) / whole;
  // A page has more texels than a texture.
  if (settings.light == SceneLight::lightmap) precision.uv_bits = std::max(precision.uv_bits, 14);
  ship::Quantizer quantizer(model, precision);
  parallel_for(model.meshes.size(), [&](size_t i) { quantizer.round(i, model.meshes[i].points); });
}

}  // namespace

OptionList scene_options() {
  return {&light_option,    &unit_option,         &geometry_option, &max_error_option,
          &textures_option, &texture_loss_option, &preview_option};
}

OptionList internal_scene_options() { return {&scene_order_option, &files_option}; }

SceneSettings scene_settings_of(const Job& job) {
  return {job.options.get(light_option), job.options.get(unit_option),
          job.options.find(overbright_option), picture_settings_of(job)};
}

Job scene_job(const Job& asked, const Path& map, const Path& output, const SceneOrder& order,
              std::span<const Path> files, std::vector<Need> looks) {
  Job job{.tool = asked.tool,
          .name = map,
          .inputs = {map},
          .output = output,
          .extension = "glb",
          .outputs = {output},
          .needs = std::move(looks)};
  OptionList kept = texture_options();
  kept.insert(kept.end(), {&target_option, &light_option, &unit_option, &geometry_option,
                           &max_error_option, &overbright_option});
  for (const OptionSpec* option : kept) {
    if (asked.options.has(*option)) job.options.set(*option, asked.options.value(*option));
  }
  job.options.set(scene_order_option, to_value(order));
  for (const Path& file : files) job.options.set(files_option, file.native());
  return job;
}

void bake_scene(Bake& bake) {
  const SceneSettings settings = scene_settings_of(bake.job);
  const gltf::Geometry geometry = geometry_of(bake.options);
  scene::Scene model = make_map_scene(bake, bake.options.get(scene_order_option),
                                      bake.options.all(files_option), read_looks(bake), settings);
  model.name = bake.job.output.stem();
  if (bake.options.has(preview_option)) write_preview(bake, draw_from_within(model));
  if (geometry != gltf::Geometry::plain && !model.meshes.empty()) quantize(bake, model, settings);
  optimize_meshes(model, geometry);
  ship::merge_equal(model);
  bake.stats["triangles"] = model.triangle_count();
  bake.stats["materials"] = model.materials.size();
  bake.outputs.write(bake.job.output, [&](ByteSink& sink) {
    const gltf::GlbSizes sizes = gltf::write_scene(model, sink, geometry);
    bake.stats["geometry"] =
        Json::Object{{"bytes", sizes.geometry}, {"gpu_bytes", sizes.gpu_geometry}};
    bake.stats["textures"] = Json::Object{{"bytes", sizes.images}};
  });
}

}  // namespace kiln::pack
