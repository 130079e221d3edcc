#pragma once

#include <map>

#include "kiln/formats/models/read_model.hpp"
#include "kiln/mesh/crowd.hpp"
#include "kiln/mesh/preview.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

// How recipes read and show models.
namespace kiln {

extern const Option<float> scale_option;

std::span<const std::string_view> glb_extension();

/// Files joined into one model.
struct Character {
  scene::Scene model;
  std::vector<Path> sources;   ///< For each mesh, the file that it came from.
  double metres_per_unit = 1;  ///< Of the first.
  /// What `--in-place` has taken out of each clip, by its name.
  std::map<std::string, scene::vec3> velocities;
};

/// With its warnings passed on. It may hold only clips.
ImportedModel read_model_file(Bake& bake, const Path& path, Textures textures);

/// A character that is to be reduced gets normals everywhere, and one root. One that stays as it
/// was authored keeps its flat primitives, and gets a root only if a skin needs one.
enum class Fidelity { for_reduction, as_authored };

/// Applies `--scale`, `--clips` and `--in-place`. What was lost becomes the job's warnings, and
/// what was mended its `repairs`.
Character read_character(Bake& bake, std::span<const Path> paths,
                         Textures textures = Textures::read,
                         Fidelity fidelity = Fidelity::for_reduction);

/// Keeps each vertex's `most` strongest bones, with a warning if any had more.
void limit_bones(Bake& bake, scene::Scene& model, int most);

/// For each mesh, the names of the nodes that show it.
std::vector<Json::Array> node_names_by_mesh(const scene::Scene& model);

Json describe_repairs(const scene::Repairs& repairs);

scene::Paints read_paints(Bake& bake, const scene::Scene& model);

/// The model at rest, labelled with its number of triangles.
mesh::Exhibit exhibit_of(const scene::Scene& model, std::string_view label);

/// A row of frames for each of a few clips.
Image draw_crowd(const mesh::Crowd& crowd);

}  // namespace kiln
