#include "kiln/core/parallel.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/common/model_textures.hpp"
#include "kiln/pipelines/recipes/common/shipping.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/ship/lean.hpp"
#include "kiln/ship/whole_positions.hpp"

namespace kiln {
namespace {

using gltf::Geometry;

const auto simplify = number_option("simplify", 1, {1e-6, 1}, "The share of triangles to keep.");
const auto tangents = toggle_option(
    "tangents", false,
    "Make missing tangents. By default, only for normal maps and under --geometry plain.");
const auto max_bones = integer_option("max-bones", std::nullopt, {1, 32},
                                      "The most bones that move one vertex; by default all.");

void expand(Expansion& expansion) {
  for (Job& job : list_clip_folders(expansion)) add_with_textures(expansion, std::move(job));
}

/// Returns the farthest that the surface has moved.
float quantize(Bake& bake, scene::Scene& model) {
  const Geometry geometry = geometry_of(bake.options);
  if (geometry == Geometry::plain) return 0;
  ship::Quantizer quantizer(model, precision_of(bake.options));
  parallel_for(model.meshes.size(), [&](size_t i) { quantizer.round(i, model.meshes[i].points); });
  const float error = quantizer.finish();
  if (geometry == Geometry::quantized) ship::make_positions_whole(model);
  return error;
}

void bake_model(Bake& bake) {
  const Geometry geometry = geometry_of(bake.options);
  Character character = read_character(bake, bake.job.inputs, Textures::read, Fidelity::as_authored);
  scene::Scene& model = character.model;
  const PlainSizes before = plain_sizes(model);
  const float diagonal = ship::measure_extents(model).diagonal;
  bake.stats["source_triangles"] = model.triangle_count();
  if (const std::optional<int> most = bake.options.find(max_bones)) limit_bones(bake, model, *most);
  // Kiln cannot decode all that it ships, so the preview has the source's textures.
  const bool previews = bake.options.has(preview_option);
  const scene::Paints paints = previews ? read_paints(bake, model) : scene::Paints();
  std::vector<mesh::Exhibit> exhibits;
  if (previews) exhibits.push_back(exhibit_of(model, "source"));
  float error = 0;
  drop_unused_attributes(bake, model);
  error += quantize(bake, model);
  if (previews) {
    exhibits.push_back(exhibit_of(model, "baked"));
    write_preview(bake, draw_exhibits(exhibits, paints, 2));
  }
  ship_textures(bake, character);
  optimize_meshes(model, geometry);
  ship::merge_equal(model);
  bake.outputs.write(bake.job.output, [&](ByteSink& sink) {
    note_sizes(bake, before, gltf::write_scene(model, sink, geometry));
  });
  note_error(bake, error, diagonal);
  bake.stats["triangles"] = model.triangle_count();
  bake.stats["clips"] = with_velocities(describe_clips(model), character);
}

}  // namespace

Recipe model_recipe() {
  return with_model_textures(
      {.name = "model",
       .summary = "Turn any model into a standard GLB that is small and ready to draw",
       .examples = {"knight.fbx -o knight.glb --scale 0.01 --clips moves",
                    "art -o baked --profile web --max-size 1024",
                    "rock.obj -o rock.glb --simplify 0.25 --geometry quantized"},
       .inputs = Recipe::Inputs::joinable,
       .input_extensions = model_extensions(),
       .output_extensions = glb_extension(),
       .options = with_geometry_options(
           {&simplify, &tangents, &max_bones, &scale_option, &clips_option, &in_place_option}),
       .expand = expand,
       .bake = bake_model,
       .overrides = {&scale_option, &tangents}});
}

}  // namespace kiln
