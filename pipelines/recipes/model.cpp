#include "kiln/core/parallel.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/mesh/reduce_scene.hpp"
#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/common/model_textures.hpp"
#include "kiln/pipelines/recipes/common/shipping.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/scene/tangents.hpp"
#include "kiln/ship/lean.hpp"
#include "kiln/ship/whole_positions.hpp"

namespace kiln::model_tool {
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

/// Returns the largest distance from the source.
float reduce(Bake& bake, scene::Scene& model, float ratio, const scene::Paints& paints) {
  const double wanted = ratio * static_cast<double>(model.triangle_count());
  const float error = mesh::reduce_scene(model, ratio, paints);
  if (static_cast<double>(model.triangle_count()) > 1.05 * wanted + 2) {
    bake.warn(bake.input(),
              fmt::format("it keeps {}, not {:.0f}: with fewer, its parts would open or vanish",
                          counted(model.triangle_count(), "triangle"), wanted));
  }
  return error;
}

/// The set of UVs that tangents are to follow, or -1 if the primitive is to get none.
int tangent_uv_set(const scene::Scene& model, scene::Primitive& primitive, bool for_all) {
  int set = for_all ? 0 : -1;
  for_each_material_index(primitive, [&](uint32_t material) {
    for (const scene::TextureUse& use : model.materials[material].textures) {
      if (use.slot == scene::Slot::normal || (set < 0 && use.role() == scene::Role::normal)) {
        set = use.uv_set;
      }
    }
  });
  return primitive.attributes.normals ? set : -1;
}

void add_tangents(scene::Scene& model, bool for_all) {
  parallel_for(model.meshes.size(), [&](size_t i) {
    scene::Mesh& mesh = model.meshes[i];
    std::vector<int> sets;
    for (scene::Primitive& primitive : mesh.primitives) {
      const bool has_own = mesh.points.format().tangents && primitive.attributes.tangents;
      sets.push_back(has_own ? -1 : tangent_uv_set(model, primitive, for_all));
    }
    if (std::ranges::max(sets) >= 0) make_tangents(mesh, sets);
  });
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
  Character character =
      read_character(bake, bake.job.inputs, Textures::read, Fidelity::as_authored);
  scene::Scene& model = character.model;
  const PlainSizes before = plain_sizes(model);
  const float diagonal = ship::measure_extents(model).diagonal;
  bake.stats["source_triangles"] = model.triangle_count();
  if (const std::optional<int> most = bake.options.find(max_bones)) limit_bones(bake, model, *most);
  // Kiln cannot decode all that it ships, so the preview has the source's textures.
  const bool previews = bake.options.has(preview_option);
  const float ratio = bake.options.get(simplify);
  const scene::Paints paints = previews || ratio < 1 ? read_paints(bake, model) : scene::Paints();
  std::vector<mesh::Exhibit> exhibits;
  if (previews) exhibits.push_back(exhibit_of(model, "source"));
  float error = ratio < 1 ? reduce(bake, model, ratio, paints) : 0;
  drop_unused_attributes(bake, model);
  const std::optional<bool> asked = bake.options.find(tangents);
  if (asked.value_or(geometry == Geometry::plain)) add_tangents(model, asked.has_value());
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

Recipe recipe() {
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

}  // namespace kiln::model_tool
