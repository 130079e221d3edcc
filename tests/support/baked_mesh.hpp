#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "kiln/runtime/mrm.hpp"
#include "kiln/scene/scene.hpp"

// Reads and draws KILN_mrm as an engine would, from the manual and the runtime header alone.
namespace kiln::test {

using scene::Corners;
using scene::vec3;

struct BakedPart {
  struct Level {
    uint32_t points = 0;
    double error = 0;
    std::vector<std::vector<uint32_t>> indices;
    std::vector<runtime::Geomorph> pairs;
    std::vector<runtime::Range> ranges;  ///< Empty in files that have none.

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

/// Calls `visit(bone, weight)`, also for spare influences.
template <class Visit>
void for_each_influence(const BakedPart& part, size_t point, Visit visit) {
  auto joints = part.attributes.lower_bound("JOINTS_0");
  auto weights = part.attributes.lower_bound("WEIGHTS_0");
  for (; joints != part.attributes.end() && joints->first.starts_with("JOINTS_");
       ++joints, ++weights) {
    for (size_t i = 4 * point; i < 4 * point + 4; ++i)
      visit(static_cast<size_t>(joints->second[i]), weights->second[i]);
  }
}

std::vector<BakedPart> read_baked(ByteView bytes);

/// Goes by names, so it means the same for parts from different files.
struct Stance {
  std::function<scene::mat4(const std::string&)> bone = [](auto&) { return scene::mat4(1); };
  std::function<float(const std::string&)> weight = [](auto&) { return 0.0F; };
};

/// At rest, wildly posed, and both posed and morphed.
std::vector<Stance> stances();

/// Morphs, skins, fills the slots, and gives the triangles.
std::vector<Corners> draw(const BakedPart& part, size_t level, float blend,
                          const Stance& stance = {});

}  // namespace kiln::test
