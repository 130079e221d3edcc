#pragma once

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"
#include "kiln/ship/quantizer.hpp"

// How the geometry and clips of a model are shipped. model_textures.hpp has the textures.
namespace kiln {

extern const Option<gltf::Geometry> geometry_option;
extern const Option<float> max_error_option;

/// `own`, followed by `--geometry` and the options that refine it.
OptionList with_geometry_options(OptionList own);

/// What `--geometry` says, or else the profile.
gltf::Geometry geometry_of(const OptionValues& options);

/// `usual_error` serves without `--max-error`.
ship::Precision precision_of(const OptionValues& options, float usual_error = 5e-4F);

/// Where the geometry is not plain, drops the attributes that no material uses, with a warning.
void drop_unused_attributes(Bake& bake, scene::Scene& model);

/// The last step before plain meshes are written: welds their points and orders their triangles.
void optimize_meshes(scene::Scene& model, gltf::Geometry geometry);

/// What a scene's arrays take in plain floats, with indices of 32 bits.
struct PlainSizes {
  size_t geometry = 0;
  size_t clips = 0;
};
PlainSizes plain_sizes(const scene::Scene& model);

/// Adds `geometry`, `animation`, `json_bytes` and `gpu_bytes` to the stats, after the textures'.
void note_sizes(Bake& bake, const PlainSizes& before, const gltf::GlbSizes& after);

/// Adds `error` and `relative_error` to the stats.
void note_error(Bake& bake, float error, float diagonal);

}  // namespace kiln
