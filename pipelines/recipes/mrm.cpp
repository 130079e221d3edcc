#include <set>

#include "kiln/core/parallel.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/gltf/mrm_file.hpp"
#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/mrm/inputs.hpp"
#include "kiln/pipelines/recipes/mrm/matching.hpp"
#include "kiln/pipelines/recipes/mrm/options.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/scene/node_names.hpp"

namespace kiln {
namespace {

using namespace mrm;
using mesh::MultiMesh;

std::vector<MultiMesh> reduce_parts(Bake& bake, Character& character,
                                    std::span<const mesh::Border> borders,
                                    const JunctionFile& file) {
  constexpr size_t poses_from_clips = 4;
  scene::Scene& model = character.model;
  std::vector<std::vector<mesh::Seal>> seals;
  for (uint32_t i = 0; i < borders.size(); ++i) {
    Warnings warnings;
    const std::vector<mesh::Fit> fits = fit_junctions(borders[i], file.junctions);
    seals.push_back(concerning(character.sources[i].string(),
                               [&] { return mesh::snap(model, i, borders[i], fits, warnings); }));
    bake.warn(character.sources[i], warnings);
  }
  const auto globals = telling_poses(model, poses_from_clips, true);
  std::vector<MultiMesh> parts(model.meshes.size());
  parallel_for(parts.size(), [&](size_t i) {
    const scene::Mesh& part = model.meshes[i];
    parts[i] = mesh::build_multi_mesh(part, file.ratios,
                                      mesh::poses_for_reduction(model, part, globals), seals[i]);
  });
  return parts;
}

void warn_of_missed_targets(Bake& bake, const Path& source, const std::string& name,
                            const MultiMesh& part) {
  const auto missed = std::ranges::find(part.levels, false, &mesh::Level::is_on_target);
  if (missed == part.levels.end()) return;
  std::string_view cause =
      "no further collapse would keep its surface whole, its handles open and its faces unflipped";
  if (missed->triangle_count() <= 4) cause = "a closed part keeps its last four";
  if (!part.junctions.empty()) cause = "its junctions come first";
  bake.warn(source, fmt::format("part {} has {} at level {}, not {}: {}", name,
                                counted(missed->triangle_count(), "triangle"),
                                missed - part.levels.begin(), missed->target, cause));
}

Json describe(const scene::Scene& model, uint32_t mesh, const MultiMesh& part) {
  Json json = Json::Object{{"name", model.meshes[mesh].name},
                           {"nodes", describe_nodes(model, mesh)},
                           {"points", part.points.size()},
                           {"slots", part.slots},
                           {"junctions", part.junctions.size()}};
  for (const mesh::Level& level : part.levels) {
    json["levels"].push_back(Json::Object{{"triangles", level.triangle_count()},
                                          {"target", level.target},
                                          {"points", level.points},
                                          {"error", level.error}});
  }
  return json;
}

void write_outputs(Bake& bake, const scene::Scene& model, std::span<const MultiMesh> parts,
                   const JunctionFile& used) {
  bake.outputs.write(bake.job.output, [&](ByteSink& sink) { gltf::write_mrm(model, parts, sink); });
  if (const std::optional<Path> path = bake.options.find(lod_out)) {
    bake.outputs.write(*path, [&](ByteSink& sink) { gltf::write_lods(model, parts, sink); });
  }
  if (const std::optional<Path> path = bake.options.find(save_junctions)) {
    bake.outputs.write(*path, [&](ByteSink& sink) { write_junction_file(used, sink); });
  }
  if (!bake.options.has(preview_option)) return;
  std::vector<mesh::Exhibit> exhibits;
  exhibits.reserve(used.ratios.size());
  for (size_t level = 0; level < used.ratios.size(); ++level) {
    exhibits.push_back(
        exhibit_of(gltf::model_at_level(model, parts, level), fmt::format("level {}", level)));
  }
  write_preview(bake, draw_exhibits(exhibits, read_paints(bake, model), 5));
}

/// Players of this file have been promised steps and straight lines.
void linearize_clips(Bake& bake, scene::Scene& model) {
  bool has_cubic_keys = false;
  for (scene::Clip& clip : model.clips) {
    for (scene::Channel& channel : clip.channels) {
      if (channel.interpolation != scene::Interpolation::cubic) continue;
      channel = linearized(channel);
      has_cubic_keys = true;
    }
  }
  if (has_cubic_keys) {
    bake.warn(bake.input(), "its cubic-spline keys become linear ones, 60 to a second");
  }
}

void bake_mrm(Bake& bake) {
  Character character = read_parts(bake, bake.job.inputs, Textures::read);
  linearize_clips(bake, character.model);
  const std::vector<mesh::Border> borders =
      mesh::survey_borders(character.model, bake.options.find(tolerance).value_or(0));
  const JunctionFile file = junctions_for(bake, character, borders);
  const std::vector<MultiMesh> parts = reduce_parts(bake, character, borders, file);
  write_outputs(bake, character.model, parts, file);
  std::set<const mesh::Junction*> met;
  for (uint32_t i = 0; i < parts.size(); ++i) {
    warn_of_missed_targets(bake, character.sources[i], quoted_part(character.model, i), parts[i]);
    bake.stats["parts"].push_back(describe(character.model, i, parts[i]));
    met.insert(parts[i].junctions.begin(), parts[i].junctions.end());
  }
  bake.stats["ratios"] = Json::array_of(file.ratios);
  bake.stats["junctions"] = met.size();
  bake.stats["clips"] = with_velocities(describe_clips(character.model), character);
}

}  // namespace

Recipe mrm_recipe() {
  return {.name = "mrm",
          .summary = "Bake levels of detail that blend without a pop, in parts that stay sealed",
          .examples = {"knight.glb -o knight_mrm.glb --preview levels.png",
                       "rock.obj -o rock.glb --ratios 1,0.5,0.25 --lod-out rock_lods.glb",
                       "torso.fbx leg.fbx -o baked --save-junctions body.json",
                       "boot.fbx -o baked --junctions body.json"},
          .inputs = Recipe::Inputs::joinable,
          .input_extensions = model_extensions(),
          .output_extensions = glb_extension(),
          .options = all_options(),
          .internal_options = {&shared_junctions},
          .check = check,
          .expand = expand,
          .bake = bake_mrm,
          .overrides = overrides()};
}

}  // namespace kiln
