#include "kiln/formats/bsp/source_leaves.hpp"

#include <cmath>

#include "kiln/core/error.hpp"

namespace kiln::bsp {
namespace {

using source::limited;

constexpr int deepest_node = 1024;
constexpr size_t most_samples_in_a_leaf = 64;  // Compilers keep 16.

/// Version 0 has an ambient cube in each leaf, and Strata's version 2 has wide fields.
Table leaf_table(Lumps& lumps) {
  return limited(lumps, "leaves", lumps.entry("leaves").version == 1 ? 32 : 56);
}

Leaf read_leaf(const ByteReader& record, bool wide) {
  const bool is_solid = (record.at<uint32_t>(0) & 1) != 0;
  if (wide)
    return {is_solid, record.at<int32_t>(8) & 0x1FFFF, {vec3_at(record, 12), vec3_at(record, 24)}};
  const auto corner = [&](size_t at) {
    return glm::vec3(record.at<int16_t>(at), record.at<int16_t>(at + 2),
                     record.at<int16_t>(at + 4));
  };
  return {is_solid, record.at<uint16_t>(6) & 0x1FF, {corner(8), corner(14)}};
}

glm::vec3 bytes_at(const ByteReader& record, size_t at) {
  return {record.at<uint8_t>(at), record.at<uint8_t>(at + 1), record.at<uint8_t>(at + 2)};
}

/// Unlike a lightmap's luxels, these are not 255 times the light.
AmbientCube cube_at(const ByteReader& record, size_t offset) {
  AmbientCube cube;
  for (size_t side = 0; side < 6; ++side, offset += 4) {
    const int exponent = std::min<int>(record.at<int8_t>(offset + 3), 32);
    cube.sides[side] = bytes_at(record, offset) * std::ldexp(1.0F, exponent);
  }
  return cube;
}

}  // namespace

LeafTree::LeafTree(Lumps& lumps) {
  const Table leaves = leaf_table(lumps);
  const bool wide = lumps.entry("leaves").version == 2;
  for (int64_t i = 0; i < std::ssize(leaves); ++i) leaves_.push_back(read_leaf(leaves[i], wide));
  const Table planes = lumps.table("planes", 20);
  const Table nodes = limited(lumps, "nodes", lumps.entry("nodes").version == 1 ? 48 : 32);
  std::vector<int> depths(nodes.size());
  for (int64_t i = 0; i < std::ssize(nodes); ++i) {
    const ByteReader plane = planes[nodes[i].at<int32_t>(0)];
    nodes_.push_back({{vec3_at(plane, 0), plane.at<float>(12)},
                      {nodes[i].at<int32_t>(4), nodes[i].at<int32_t>(8)}});
    for (const int32_t child : nodes_.back().children) {
      if (child < 0) {
        leaves.require(-1 - child, 1);
        continue;
      }
      nodes.require(child, 1);
      if (child <= i || depths[i] == deepest_node) {
        fail(ErrorKind::invalid, "node {} leads back, or lies over {} deep", i, deepest_node);
      }
      depths[child] = std::max(depths[child], depths[i] + 1);
    }
  }
}

std::optional<size_t> LeafTree::leaf_at(glm::vec3 point) const {
  if (nodes_.empty()) return std::nullopt;
  int32_t at = 0;
  while (at >= 0) at = nodes_[at].children[dot(nodes_[at].plane, {point, -1}) < 0 ? 1 : 0];
  return -1 - at;
}

glm::vec3 AmbientCube::light_on(glm::vec3 normal) const {
  glm::vec3 light{};
  for (int axis = 0; axis < 3; ++axis) {
    light += normal[axis] * normal[axis] * sides[2 * axis + (normal[axis] < 0 ? 1 : 0)];
  }
  return light;
}

AmbientLight::AmbientLight(Lumps& lumps, lightmap::Set set, const LeafTree& tree) {
  const bool is_hdr = set == lightmap::Set::hdr && lumps.has("HDR ambient light");
  const std::string_view light = is_hdr ? "HDR ambient light" : "ambient light";
  const std::string_view index = is_hdr ? "HDR ambient index" : "ambient index";
  const bool is_in_leaves = !lumps.has(light) && lumps.entry("leaves").version == 0;
  const bool has_places = !is_in_leaves && lumps.has(index);
  const Table samples =
      is_in_leaves ? leaf_table(lumps) : limited(lumps, light, has_places ? 28 : 24);
  for (int64_t i = 0; i < std::ssize(samples); ++i) {
    samples_.push_back({cube_at(samples[i], is_in_leaves ? 30 : 0),
                        has_places ? bytes_at(samples[i], 24) / 255.0F : glm::vec3(0.5F)});
  }
  if (has_places) {
    const bool wide = lumps.bytes(index).size() == 8 * tree.leaves().size();
    read_ranges(lumps.table(index, wide ? 8 : 4), wide, tree);
    return;
  }
  for (size_t leaf = 0; leaf < std::min(samples_.size(), tree.leaves().size()); ++leaf) {
    ranges_.push_back({leaf, 1, tree.leaves()[leaf].box});
  }
}

void AmbientLight::read_ranges(const Table& index, bool wide, const LeafTree& tree) {
  const auto field = [&](size_t leaf, size_t which) -> size_t {
    const ByteReader record = index[static_cast<int64_t>(leaf)];
    return wide ? record.at<uint32_t>(4 * which) : record.at<uint16_t>(2 * which);
  };
  for (size_t leaf = 0; leaf < tree.leaves().size(); ++leaf) {
    // A leaf without samples names a neighbour in place of its first.
    const bool borrows = field(leaf, 0) == 0 && field(leaf, 1) < tree.leaves().size();
    const size_t owner = borrows ? field(leaf, 1) : leaf;
    const Range range{field(owner, 1), std::min(field(owner, 0), most_samples_in_a_leaf),
                      tree.leaves()[owner].box};
    if (range.count > 0 && range.first + range.count > samples_.size()) {
      fail(ErrorKind::invalid, "leaf {} has samples past the last", owner);
    }
    ranges_.push_back(range);
  }
}

AmbientCube AmbientLight::at(size_t leaf, glm::vec3 point) const {
  if (leaf >= ranges_.size()) return {};
  const auto& [first, count, box] = ranges_[leaf];
  AmbientCube cube;
  float total = 0;
  for (size_t i = first; i < first + count; ++i) {
    const float weight =
        1 / (scene::length2(mix(box.low, box.high, samples_[i].share) - point) + 1);
    for (size_t side = 0; side < 6; ++side)
      cube.sides[side] += weight * samples_[i].cube.sides[side];
    total += weight;
  }
  if (!(total > 0)) return {};
  for (glm::vec3& side : cube.sides) side /= total;
  return cube;
}

}  // namespace kiln::bsp
