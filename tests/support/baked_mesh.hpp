#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "kiln/mesh/model.hpp"
#include "kiln/runtime/mrm.hpp"

// Reads and draws KILN_mrm as an engine would, from the manual and the runtime header alone.
namespace kiln::test {

using mesh::Corners;
using mesh::vec3;

struct BakedPart {
  struct Level {
    uint32_t points = 0;
    double error = 0;
    std::vector<std::vector<uint32_t>> indices;
    std::vector<runtime::Geomorph> pairs;

    size_t triangles() const;
  };

  std::string name;
  uint32_t slots = 0;
  size_t point_count = 0;
  size_t junctions = 0;
  /// By glTF's names; those of a morph target start with its name and a slash.
  std::map<std::string, std::vector<float>> attributes;
  std::vector<std::string> targets;
  std::vector<std::string> bones;
  std::vector<uint32_t> own_indices;  ///< Of all primitives.
  std::vector<Level> levels;
};

std::vector<BakedPart> read_baked(ByteView bytes);

/// Goes by names, so it means the same for parts from different files.
struct Stance {
  std::function<mesh::mat4(const std::string&)> bone = [](auto&) { return mesh::mat4(1); };
  std::function<float(const std::string&)> weight = [](auto&) { return 0.0F; };
};

/// At rest, wildly posed, and both posed and morphed.
std::vector<Stance> stances();

/// Morphs, skins, fills the slots, and gives the triangles.
std::vector<Corners> draw(const BakedPart& part, size_t level, float blend,
                          const Stance& stance = {});

/// Whatever breaks the invariants between levels, in words. Empty if all hold.
std::string broken_invariants(const BakedPart& part);

/// Whether level 0 has exactly the mesh's triangles, with their positions and first UVs, and with
/// `wholly` their normals, skin and morph offsets too.
bool has_source(const BakedPart& part, const mesh::Model& model, size_t mesh, bool wholly);

/// The edges that are not drawn as often the other way round, by the bits of their ends.
size_t open_edges(const std::vector<Corners>& triangles);

/// The most open edges of the parts drawn together, at any level, at several blends, in any stance.
size_t most_open_edges(const std::vector<BakedPart>& parts);

/// The levels that miss `ratios` by more than 2% and two triangles.
size_t missed_targets(const BakedPart& part,
                      const std::vector<double>& ratios = {1, .9, .8, .7, .6, .5, .4, .3, .2, .1});

/// Between two surfaces, sampled by area both ways, in units of the first one's diagonal.
struct SurfaceError {
  double rms = 0;
  double max = 0;  ///< Also over all corners.
  double diagonal = 0;
};

SurfaceError surface_error(const std::vector<Corners>& source, const std::vector<Corners>& other,
                           int samples = 10000);

std::vector<Corners> triangles_of(const std::vector<mesh::Mesh>& meshes);

}  // namespace kiln::test
