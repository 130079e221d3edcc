#include "kiln/tests/support/baked_mesh.hpp"

#include <cmath>
#include <random>
#include <utility>

#include "kiln/formats/byte_reader.hpp"
#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/mesh/triangle_tree.hpp"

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
  for (const Json& range : json.at("indices").array()) {
    Ids& indices = level.indices.emplace_back(range.at(1).integer());
    for (int64_t i = 0; i < range.at(1).integer(); ++i) indices[i] = word(range, i);
  }
  const Json& range = json.at("geomorphs");
  for (int64_t i = 0; i < range.at(1).integer(); ++i)
    level.pairs.push_back({word(range, 2 * i), word(range, 2 * i + 1)});
  return level;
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
  part.point_count = part.attributes.at("POSITION").size() / 3;
  for (const Json& primitive : json.at("primitives").array()) {
    if (primitive.at("attributes") != first.at("attributes"))
      fail(ErrorKind::invalid, "two point arrays");
    std::ranges::copy(glb.integers(primitive.at("indices").integer()),
                      std::back_inserter(part.own_indices));
  }
}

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

/// Gives equal numbers to the points whose chosen attributes are equal.
Ids identify(const BakedPart& part, bool whole_points) {
  std::vector<std::vector<float>> keys(part.point_count);
  for (const auto& [name, values] : part.attributes) {
    if (!whole_points && !name.ends_with("POSITION") && !name.starts_with("JOINTS") &&
        !name.starts_with("WEIGHTS"))
      continue;
    const size_t width = values.size() / part.point_count;
    for (size_t i = 0; i < values.size(); ++i) keys[i / width].push_back(values[i]);
  }
  std::map<std::vector<float>, uint32_t> known;
  Ids ids;
  for (std::vector<float>& key : keys)
    ids.push_back(known.try_emplace(std::move(key), known.size()).first->second);
  return ids;
}

/// The triangles, each turned to start at its least corner, in order.
template <class Corner>
std::vector<std::array<Corner, 3>> canonical(std::vector<std::array<Corner, 3>> triangles) {
  for (auto& triangle : triangles)
    std::ranges::rotate(triangle, std::ranges::min_element(triangle));
  std::ranges::sort(triangles);
  return triangles;
}

uint32_t resolve(const Level& level, uint32_t index, bool at_end) {
  if (index >= level.pairs.size()) return index;
  return at_end ? level.pairs[index].end : level.pairs[index].start;
}

/// One primitive by `ids`, without the triangles that have a vertex twice.
std::vector<mesh::Triangle> surviving(const Level& level, size_t primitive, bool at_end,
                                      const Ids& ids, const Ids& vertices) {
  std::vector<mesh::Triangle> triangles;
  const Ids& indices = level.indices[primitive];
  for (size_t i = 0; i < indices.size(); i += 3) {
    const auto [a, b, c] =
        std::array{resolve(level, indices[i], at_end), resolve(level, indices[i + 1], at_end),
                   resolve(level, indices[i + 2], at_end)};
    if (at_end &&
        (vertices[a] == vertices[b] || vertices[b] == vertices[c] || vertices[c] == vertices[a]))
      continue;
    triangles.push_back({ids[a], ids[b], ids[c]});
  }
  return canonical(std::move(triangles));
}

bool is_in_range(const BakedPart& part, const Level& level) {
  const auto is_point = [&](uint32_t index) { return index >= part.slots && index < level.points; };
  bool holds = level.points <= part.point_count && level.pairs.size() <= part.slots;
  for (const auto [start, end] : level.pairs) holds = holds && is_point(start) && is_point(end);
  for (const Ids& indices : level.indices) {
    for (const uint32_t index : indices)
      holds = holds && (index < level.pairs.size() || is_point(index));
  }
  return holds;
}

/// Whether all corners at a vertex go to one vertex, and all through slots or none.
bool vertices_stay_whole(const Level& level, const Ids& vertices) {
  std::map<uint32_t, std::pair<uint32_t, bool>> fates;
  for (const Ids& indices : level.indices) {
    for (const uint32_t index : indices) {
      const std::pair fate(vertices[resolve(level, index, true)], index < level.pairs.size());
      if (fates.try_emplace(vertices[resolve(level, index, false)], fate).first->second != fate)
        return false;
    }
  }
  return true;
}

bool is_closed_manifold(const Level& level, const Ids& vertices) {
  // Round each vertex, the faces must link up into one ring.
  std::map<uint32_t, std::map<uint32_t, uint32_t>> rings;
  for (size_t primitive = 0; primitive < level.indices.size(); ++primitive) {
    for (const mesh::Triangle& triangle : surviving(level, primitive, false, vertices, vertices)) {
      for (int i = 0; i < 3; ++i) {
        if (!rings[triangle[i]].emplace(triangle[(i + 1) % 3], triangle[(i + 2) % 3]).second)
          return false;
      }
    }
  }
  for (auto& [vertex, ring] : rings) {
    const uint32_t first = ring.begin()->first;
    uint32_t at = first;
    if (ring.size() < 3) return false;
    while (ring.contains(at)) at = ring.extract(at).mapped();
    if (at != first || !ring.empty()) return false;
  }
  return true;
}

bool has_sound_values(const BakedPart& part) {
  bool holds = true;
  for (const auto& [name, values] : part.attributes) {
    holds = holds && std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
  }
  for (size_t point = 0; point < part.point_count; ++point) {
    double sum = part.bones.empty() ? 1 : 0;
    for_each_influence(part, point, [&](size_t bone, float weight) {
      holds = holds && weight >= 0 && bone < part.bones.size();
      sum += weight;
    });
    holds = holds && std::abs(sum - 1) < 1e-6 &&
            std::abs(length(mesh::load(part.attributes.at("NORMAL"), 3 * point)) - 1) < 1e-3F;
  }
  return holds;
}

using Place = std::array<float, 3>;

Place place_of(vec3 point) { return {point.x, point.y, point.z}; }

std::vector<std::array<Place, 3>> visible(const std::vector<Corners>& triangles) {
  std::vector<std::array<Place, 3>> kept;
  for (const auto& [a, b, c] : triangles) {
    if (a != b && b != c && c != a) kept.push_back({place_of(a), place_of(b), place_of(c)});
  }
  return canonical(std::move(kept));
}

std::string broken_step(const BakedPart& part, size_t index, const Ids& points,
                        const Ids& vertices) {
  const Level& level = part.levels[index];
  for (size_t primitive = 0; primitive < level.indices.size(); ++primitive) {
    if (surviving(level, primitive, true, points, vertices) !=
        surviving(part.levels[index + 1], primitive, false, points, vertices)) {
      return "it does not end as the next begins";
    }
  }
  if (!vertices_stay_whole(level, vertices)) return "a vertex splits";
  for (const Stance& stance : stances()) {
    if (visible(draw(part, index, 1, stance)) != visible(draw(part, index + 1, 0, stance)))
      return "it pops";
  }
  return {};
}

mesh::TriangleTree tree_of(const std::vector<Corners>& triangles) {
  mesh::Points points({}, 3 * triangles.size());
  std::vector<mesh::Triangle> indices(triangles.size());
  for (uint32_t i = 0; i < points.size(); ++i)
    mesh::store(points[indices[i / 3][i % 3] = i], 0, triangles[i / 3][i % 3]);
  return {points, indices};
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
    const ByteReader words(glb.view(extension.at("bufferView").integer()), "the levels");
    for (const Json& level : extension.at("levels").array())
      part.levels.push_back(read_level(level, words));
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
    return mesh::Transform{axis * 0.1F, normalize(mesh::vec4(axis, 2))}.matrix();
  };
  return {
      {}, {bone}, {bone, [=](const std::string& name) { return 0.6F + 0.4F * noise(name, 3); }}};
}

std::vector<Corners> draw(const BakedPart& part, size_t level, float blend, const Stance& stance) {
  const Level& shown = part.levels[level];
  // Only the prefix that the level claims to need.
  std::vector<float> positions = part.attributes.at("POSITION");
  positions.resize(3 * shown.points);
  for (const std::string& target : part.targets) {
    const std::vector<float>& offsets = part.attributes.at(target + "/POSITION");
    const float weight = stance.weight(target);
    for (size_t i = 0; i < positions.size(); ++i) positions[i] += weight * offsets[i];
  }
  std::vector<mesh::mat4> matrices(part.bones.size());
  std::ranges::transform(part.bones, matrices.begin(), stance.bone);
  for (size_t point = 0; point < shown.points && !matrices.empty(); ++point) {
    const mesh::vec4 position(mesh::load(positions, 3 * point), 1);
    vec3 sum(0);
    for_each_influence(part, point, [&](size_t bone, float weight) {
      sum += vec3(matrices[bone] * position) * weight;
    });
    mesh::store(positions, 3 * point, sum);
  }
  runtime::fill_slots(positions.data(), 3, 3, shown.pairs.data(), shown.pairs.size(), blend);
  std::vector<Corners> triangles;
  for (const Ids& indices : shown.indices) {
    for (size_t i = 0; i < indices.size(); ++i) {
      if (i % 3 == 0) triangles.emplace_back();
      triangles.back()[i % 3] = mesh::load(positions, 3 * indices[i]);
    }
  }
  return triangles;
}

std::string broken_invariants(const BakedPart& part) {
  const auto say = [&](size_t level, std::string_view what) {
    return fmt::format("{}, level {}: {}", part.name, level, what);
  };
  if (!has_sound_values(part)) return say(0, "a value is unsound");
  const Ids points = identify(part, true);
  const Ids vertices = identify(part, false);
  const Level& first = part.levels.front();
  Ids all;
  for (const Ids& indices : first.indices) all.insert(all.end(), indices.begin(), indices.end());
  if (all != part.own_indices) return say(0, "the primitives have other indices");
  for (size_t level = 0; level < part.levels.size(); ++level) {
    if (!is_in_range(part, part.levels[level])) return say(level, "an index is out of range");
  }
  for (size_t slot = 0; slot < first.pairs.size(); ++slot) {
    if (points[slot] != points[first.pairs[slot].start]) return say(0, "a slot is not filled");
  }
  const bool is_closed = is_closed_manifold(first, vertices);
  for (size_t level = 0; level + 1 < part.levels.size(); ++level) {
    if (const std::string what = broken_step(part, level, points, vertices); !what.empty())
      return say(level, what);
    if (is_closed && !is_closed_manifold(part.levels[level + 1], vertices))
      return say(level + 1, "it is no closed manifold");
  }
  return part.levels.back().pairs.empty() ? "" : say(part.levels.size() - 1, "it has pairs");
}

bool has_source(const BakedPart& part, const mesh::Model& model, size_t mesh, bool wholly) {
  const mesh::Mesh& source = model.meshes[mesh];
  const mesh::PointFormat& format = source.points.format();
  using Key = std::pair<std::vector<float>, std::map<std::string, float>>;
  std::vector<std::pair<std::string, size_t>> columns{{"POSITION", 0}};
  if (format.uv_sets > 0) columns.emplace_back("TEXCOORD_0", format.uv(0));
  if (wholly) columns.emplace_back("NORMAL", format.normal());
  for (int i = 0; i < format.targets && wholly; ++i)
    columns.emplace_back(source.targets[i].name + "/POSITION", mesh::PointFormat::offset(i));
  const std::vector<mesh::Triangle> triangles = source.triangles();
  if (part.own_indices.size() != 3 * triangles.size()) return false;
  std::vector<std::array<Key, 3>> wanted(triangles.size());
  std::vector<std::array<Key, 3>> found(triangles.size());
  for (size_t corner = 0; corner < part.own_indices.size(); ++corner) {
    const mesh::PointView row = source.points[triangles[corner / 3][corner % 3]];
    const uint32_t point = part.own_indices[corner];
    Key& want = wanted[corner / 3][corner % 3];
    Key& have = found[corner / 3][corner % 3];
    for (const auto& [name, at] : columns) {
      const std::vector<float>& values = part.attributes.at(name);
      const size_t width = values.size() / part.point_count;
      std::copy_n(&row[at], width, std::back_inserter(want.first));
      std::copy_n(&values[point * width], width, std::back_inserter(have.first));
    }
    for (int i = 0; i < format.influences && wholly && row[format.weight(i)] > 0; ++i) {
      want.second[model.nodes[source.joints[static_cast<size_t>(row[format.joint(i)])].node].name] =
          row[format.weight(i)];
    }
    for_each_influence(part, point, [&](size_t bone, float weight) {
      if (wholly && weight > 0) have.second[part.bones[bone]] = weight;
    });
  }
  return canonical(std::move(wanted)) == canonical(std::move(found));
}

size_t open_edges(const std::vector<Corners>& triangles) {
  std::vector<std::pair<std::array<Place, 2>, int>> edges;
  for (const Corners& at : triangles) {
    for (int i = 0; i < 3; ++i) {
      const Place from = place_of(at[i]);
      const Place to = place_of(at[(i + 1) % 3]);
      if (from != to)
        edges.push_back({{std::min(from, to), std::max(from, to)}, from < to ? 1 : -1});
    }
  }
  std::ranges::sort(edges);
  size_t open = 0;
  int balance = 0;
  for (size_t i = 0; i < edges.size(); ++i) {
    balance += edges[i].second;
    if (i + 1 < edges.size() && edges[i + 1].first == edges[i].first) continue;
    open += std::abs(std::exchange(balance, 0));
  }
  return open;
}

size_t most_open_edges(const std::vector<BakedPart>& parts) {
  size_t most = 0;
  for (const Stance& stance : stances()) {
    for (size_t level = 0; level < parts.front().levels.size(); ++level) {
      for (const float blend : {0.0F, 0.37F, 1.0F}) {
        std::vector<Corners> all;
        for (const BakedPart& part : parts)
          std::ranges::copy(draw(part, level, blend, stance), std::back_inserter(all));
        most = std::max(most, open_edges(all));
      }
    }
  }
  return most;
}

size_t missed_targets(const BakedPart& part, const std::vector<double>& ratios) {
  size_t missed = ratios.size() == part.levels.size() ? 0 : ratios.size();
  for (size_t level = 0; level < std::min(ratios.size(), part.levels.size()); ++level) {
    const double target = ratios[level] * static_cast<double>(part.levels[0].triangles());
    const double gap = std::abs(static_cast<double>(part.levels[level].triangles()) - target);
    missed += gap > std::max(2.0, 0.02 * target) + 1e-9 ? 1 : 0;
  }
  return missed;
}

SurfaceError surface_error(const std::vector<Corners>& source, const std::vector<Corners>& other,
                           int samples) {
  SurfaceError error;
  std::minstd_rand random;
  const auto share = [&] { return static_cast<float>(random() % 65536) / 65536; };
  for (const auto& [from, to] : {std::pair(&source, &other), std::pair(&other, &source)}) {
    const mesh::TriangleTree tree = tree_of(*to);
    const auto probe = [&](vec3 point, double near_enough) {
      const double distance =
          std::sqrt(tree.nearest(point, static_cast<float>(near_enough)).foot.distance2);
      error.max = std::max(error.max, distance);
      return distance;
    };
    double total = 0;
    for (const Corners& at : *from) total += length(mesh::area_normal(at));
    double due = 0.5;
    for (const Corners& at : *from) {
      for (due += samples * length(mesh::area_normal(at)) / total; due >= 1;) {
        const float root = std::sqrt(share());
        const float along = share();
        error.rms +=
            std::pow(probe(mesh::point_at(at, {1 - root, root * along, root * (1 - along)}), 0), 2);
        --due;
      }
    }
    for (const Corners& at : *from) {
      for (const vec3 corner : at) probe(corner, error.max);
    }
  }
  mesh::Box box;
  for (const Corners& at : source) {
    for (const vec3 corner : at) box.add(corner);
  }
  return {std::sqrt(error.rms / (2 * samples)) / box.diagonal(), error.max / box.diagonal(),
          box.diagonal()};
}

std::vector<Corners> triangles_of(const std::vector<mesh::Mesh>& meshes) {
  std::vector<Corners> all;
  for (const mesh::Mesh& each : meshes) {
    for (const mesh::Triangle& triangle : each.triangles())
      all.push_back(each.points.corners(triangle));
  }
  return all;
}

}  // namespace kiln::test
