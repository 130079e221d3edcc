#include "kiln/pipelines/recipes/mrm/outputs.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/formats/gltf/mrm_file.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/mesh/lod_scenes.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/common/model_textures.hpp"
#include "kiln/pipelines/recipes/common/shipping.hpp"
#include "kiln/pipelines/recipes/mrm/inputs.hpp"
#include "kiln/pipelines/recipes/mrm/options.hpp"

namespace kiln::mrm {
namespace {

using gltf::Geometry;
using mesh::MultiMesh;

void draw_levels(Bake& bake, const scene::Scene& model, std::span<const MultiMesh> parts) {
  std::vector<mesh::Exhibit> exhibits(parts.front().levels.size());
  for (size_t level = 0; level < exhibits.size(); ++level) {
    exhibits[level] =
        exhibit_of(model_at_level(model, parts, level), fmt::format("level {}", level));
  }
  write_preview(bake, draw_exhibits(exhibits, read_paints(bake, model), 5));
}

/// Equal values stay equal, so the end of a geomorph is still the next level to the bit.
void quantize(Bake& bake, scene::Scene& model, std::span<MultiMesh> parts) {
  ship::Quantizer quantizer(model, precision_of(bake.options));
  parallel_for(parts.size(), [&](size_t i) {
    std::vector<scene::vec3> sealed;
    for (const mesh::Junction* junction : parts[i].junctions) {
      for (const mesh::NamedVertex& vertex : junction->vertices) sealed.push_back(vertex.position);
    }
    quantizer.round(i, parts[i].points, std::move(sealed));
  });
  note_error(bake, quantizer.finish(), quantizer.diagonal());
}

void write_plain_levels(Bake& bake, const Path& path, scene::Scene levels) {
  const Geometry geometry = geometry_of(bake.options);
  if (geometry != Geometry::plain) optimize_meshes(levels, geometry);
  bake.outputs.write(path, [&](ByteSink& sink) { gltf::write_scene(levels, sink, geometry); });
}

}  // namespace

const Option<LodLayout> lod_layout = choice_option<LodLayout>(
    "lod-layout",
    {{"msft-lod", LodLayout::msft_lod},
     {"siblings", LodLayout::siblings},
     {"files", LodLayout::files}},
    "How --lod-out holds the levels: by MSFT_lod, as nodes NAME_LOD1, or as files STEM_LOD1.glb.");

const Option<Path> level_files = output_option("level files", {}, {}).repeated("FILE");

Job with_level_files(Job job, FileReader& files) {
  if (job.options.get(lod_layout) != LodLayout::files) return job;
  size_t levels = 0;
  try {
    levels = given_junctions(files, job.options).ratios.size();
  } catch (const Error&) {
    return job;  // It reads that file too, and fails.
  }
  const Path common = job.options.get(lod_out);
  job.options.unset(lod_out);
  for (size_t level = 0; level < levels; ++level) {
    const std::string name =
        fmt::format("{}_LOD{}{}", common.stem().native(), level, common.extension().native());
    job.options.set(level_files, Path(common).replace_filename(name).native());
  }
  return job;
}

void write_outputs(Bake& bake, Character& character, std::span<MultiMesh> parts,
                   const JunctionFile& used) {
  const OptionValues& options = bake.options;
  const Geometry geometry = geometry_of(options);
  scene::Scene& model = character.model;
  const PlainSizes before = plain_sizes(model);
  if (options.has(preview_option)) draw_levels(bake, model, parts);
  ship_textures(bake, character);
  drop_unused_attributes(bake, model);
  if (geometry != Geometry::plain) quantize(bake, model, parts);
  bake.outputs.write(bake.job.output, [&](ByteSink& sink) {
    note_sizes(bake, before, gltf::write_mrm(model, parts, sink, geometry));
  });
  if (const std::optional<Path> path = options.find(lod_out)) {
    const bool are_siblings = options.get(lod_layout) == LodLayout::siblings;
    const auto nodes = are_siblings ? mesh::LodNodes::siblings : mesh::LodNodes::msft_lod;
    write_plain_levels(bake, *path, model_with_lods(model, parts, nodes));
  }
  const std::vector<Path> paths = options.all(level_files);
  for (size_t level = 0; level < paths.size(); ++level) {
    write_plain_levels(bake, paths[level], model_at_level(model, parts, level));
  }
  if (const std::optional<Path> path = options.find(save_junctions)) {
    bake.outputs.write(*path, [&](ByteSink& sink) { write_junction_file(used, sink); });
  }
}

}  // namespace kiln::mrm
