#include "kiln/tests/support/baked_mesh.hpp"

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/gltf/members.hpp"

namespace kiln::test {
namespace {

using gltf::items_of;
using Level = BakedPart::Level;
using Ids = std::vector<uint32_t>;

Level read_level(const Json& json, const ByteReader& words) {
  const auto word = [&](const Json& range, int64_t i) {
    return words.at<uint32_t>(4 * (range.at(0).integer() + i));
  };
  Level level{static_cast<uint32_t>(json.at("points").integer()), json.at("error").number()};
  for (const Json& range : items_of(json, "indices")) {
    Ids& indices = level.indices.emplace_back(range.at(1).integer());
    for (int64_t i = 0; i < range.at(1).integer(); ++i) indices[i] = word(range, i);
  }
  const Json& range = json.at("geomorphs");
  for (int64_t i = 0; i < range.at(1).integer(); ++i)
    level.pairs.push_back({word(range, 2 * i), word(range, 2 * i + 1)});
  for (const Json& run : items_of(json, "ranges")) {
    level.ranges.push_back(
        {static_cast<uint32_t>(run.at(0).integer()), static_cast<uint32_t>(run.at(1).integer())});
  }
  return level;
}

void derive_levels(const gltf::GlbReader& glb, const Json& json, ByteView last_levels,
                   BakedPart& part) {
  for (const Json& primitive : json.at("primitives").array()) {
    Ids indices = glb.integers(primitive.at("indices").integer());
    Bytes lasts(last_levels.begin(), last_levels.begin() + std::ssize(indices) / 3);
    last_levels = last_levels.subspan(lasts.size());
    for (uint32_t level = 0; level < part.levels.size(); ++level) {
      part.levels[level].indices.push_back(indices);
      if (level + 1 == part.levels.size()) break;
      const auto& pairs = part.levels[level].pairs;
      const auto& next = part.levels[level + 1].pairs;
      indices.resize(3 * runtime::derive_next_level(indices.data(), lasts.data(),
                                                    indices.size() / 3, level, pairs.data(),
                                                    pairs.size(), next.data(), next.size()));
    }
  }
}

void read_points(const gltf::GlbReader& glb, const Json& json, BakedPart& part) {
  const Json& first = json.at("primitives").at(0);
  const auto read_all = [&](const std::string& prefix, const Json& accessors) {
    for (const auto& [name, index] : accessors.object())
      part.attributes[prefix + name] = glb.floats(index.integer());
  };
  read_all("", first.at("attributes"));
  for (const Json& target : items_of(first, "targets")) {
    part.targets.push_back(json.at("extras").at("targetNames").at(part.targets.size()).string());
    read_all(part.targets.back() + "/", target);
  }
  for (const std::string name : {"NORMAL", "TANGENT"}) {
    // A direction in bytes is only nearly of unit length.
    const Json* accessor = first.at("attributes").find(name);
    if (accessor == nullptr ||
        glb.item("accessors", accessor->integer()).find("normalized") == nullptr)
      continue;
    const size_t width = name == "NORMAL" ? 3 : 4;
    runtime::renormalize(part.attributes[name].data(), width, part.attributes[name].size() / width);
  }
  part.point_count = part.attributes.at("POSITION").size() / 3;
  for (const Json& primitive : json.at("primitives").array()) {
    if (primitive.at("attributes") != first.at("attributes"))
      fail(ErrorKind::invalid, "two point arrays");
    std::ranges::copy(glb.integers(primitive.at("indices").integer()),
                      std::back_inserter(part.own_indices));
  }
}

void skin(const BakedPart& part, const Stance& stance, std::span<const runtime::Range> ranges,
          std::vector<float>& positions) {
  std::vector<scene::mat4> matrices(part.bones.size());
  std::ranges::transform(part.bones, matrices.begin(), stance.bone);
  std::vector<uint16_t> joints;
  std::vector<float> weights;
  for (size_t point = 0; 3 * point < positions.size(); ++point) {
    for_each_influence(part, point, [&](size_t bone, float weight) {
      joints.push_back(static_cast<uint16_t>(bone));
      weights.push_back(weight);
    });
  }
  const size_t influences = 3 * joints.size() / positions.size();
  runtime::skin_points(positions.data(), nullptr,
                       {joints.data(), weights.data(), influences, &matrices[0][0][0]},
                       ranges.data(), ranges.size());
}

}  // namespace

size_t BakedPart::Level::triangles() const {
  size_t count = 0;
  for (const Ids& each : indices) count += each.size() / 3;
  return count;
}

std::vector<BakedPart> read_baked(ByteView bytes) {
  const gltf::GlbReader glb(bytes);
  std::vector<BakedPart> parts;
  for (const Json& json : items_of(glb.root(), "meshes")) {
    const Json& extension = json.at("extensions").at("KILN_mrm");
    BakedPart& part = parts.emplace_back(BakedPart{
        json.at("name").string(), static_cast<uint32_t>(extension.at("slots").integer())});
    part.junctions = items_of(extension, "junctions").size();
    read_points(glb, json, part);
    const bool is_packed = extension.at("version") == Json(2);
    const Json* view = extension.find(is_packed ? "pairs" : "bufferView");
    const ByteReader words(view != nullptr ? glb.view(view->integer()) : ByteView(), "the levels");
    for (const Json& level : extension.at("levels").array())
      part.levels.push_back(read_level(level, words));
    if (is_packed) derive_levels(glb, json, glb.view(extension.at("lastLevels").integer()), part);
  }
  for (const Json& node : items_of(glb.root(), "nodes")) {
    if (node.find("skin") == nullptr) continue;
    for (const Json& joint : glb.item("skins", node.at("skin").integer()).at("joints").array()) {
      parts[node.at("mesh").integer()].bones.push_back(
          glb.item("nodes", joint.integer()).at("name").string());
    }
  }
  return parts;
}

std::vector<Stance> stances() {
  const auto noise = [](const std::string& name, int salt) {
    return static_cast<float>(std::hash<std::string>()(name + std::to_string(salt)) % 1999) / 1000 -
           1;
  };
  const auto bone = [=](const std::string& name) {
    const vec3 axis(noise(name, 0), noise(name, 1), noise(name, 2));
    return scene::Transform{axis * 0.1F, normalize(scene::vec4(axis, 2))}.matrix();
  };
  return {
      {}, {bone}, {bone, [=](const std::string& name) { return 0.6F + 0.4F * noise(name, 3); }}};
}

std::vector<Corners> draw(const BakedPart& part, size_t level, float blend, const Stance& stance) {
  const Level& shown = part.levels[level];
  std::vector<runtime::Range> ranges = shown.ranges;
  if (ranges.empty()) ranges = {{part.slots, shown.points - part.slots}};
  // Only the points that the level claims to need.
  std::vector<float> positions(3 * shown.points, std::numeric_limits<float>::quiet_NaN());
  std::vector<runtime::Morph> morphs;
  morphs.reserve(part.targets.size());
  for (const std::string& target : part.targets)
    morphs.push_back({part.attributes.at(target + "/POSITION").data(), stance.weight(target)});
  runtime::morph_points(positions.data(), part.attributes.at("POSITION").data(), morphs.data(),
                        morphs.size(), ranges.data(), ranges.size());
  if (!part.bones.empty()) skin(part, stance, ranges, positions);
  runtime::fill_slots(positions.data(), 3, 3, shown.pairs.data(), shown.pairs.size(), blend);
  std::vector<Corners> triangles;
  for (const Ids& indices : shown.indices) {
    for (size_t i = 0; i < indices.size(); ++i) {
      if (i % 3 == 0) triangles.emplace_back();
      triangles.back()[i % 3] = scene::load(positions, 3 * indices[i]);
    }
  }
  return triangles;
}

}  // namespace kiln::test
