#include "kiln/formats/gltf/mrm_file.hpp"

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/scene/assemble.hpp"

namespace kiln::gltf {
namespace {

using mesh::Level;
using mesh::MultiMesh;
using scene::Scene;

/// Parts with the same `id` fit at every level.
Json describe(const mesh::Junction& junction) {
  MemorySink identity;
  for (const mesh::NamedVertex& vertex : junction.vertices) identity.number(vertex.position);
  identity.write(bytes_of(junction.collapses));
  identity.write(bytes_of(junction.counts));
  return Json::Object{{"id", fmt::format("{:016x}", hash_content(identity.bytes())[0])},
                      {"closed", junction.closed},
                      {"vertices", Json::array_of(junction.counts)}};
}

Json describe(const Level& level, MemorySink& words) {
  Json json = Json::Object{{"points", level.points}, {"error", level.error}};
  for (const std::vector<scene::Triangle>& triangles : level.triangles) {
    json["indices"].push_back(Json::Array{words.size() / 4, 3 * triangles.size()});
    words.write(bytes_of(triangles));
  }
  json["geomorphs"] = Json::Array{words.size() / 4, level.geomorphs.size()};
  words.write(bytes_of(level.geomorphs));
  json["ranges"] = Json::Array();
  for (const auto [first, count] : level.ranges)
    json["ranges"].push_back(Json::Array{first, count});
  return json;
}

void add_part(SceneWriter& writer, const scene::Mesh& source, const MultiMesh& part) {
  GlbBuilder& glb = writer.glb();
  MemorySink words;
  Json levels;
  for (const Level& level : part.levels) levels.push_back(describe(level, words));
  const int view = glb.add_view(words.bytes(), Target::indices);
  std::vector<int> indices;
  for (const Json& range : levels.at(0).at("indices").array()) {
    indices.push_back(
        glb.add("accessors", Json::Object{{"bufferView", view},
                                          {"byteOffset", 4 * range.at(0).integer()},
                                          {"componentType", static_cast<int>(Component::u32)},
                                          {"count", range.at(1)},
                                          {"type", "SCALAR"}}));
  }
  Json extension =
      Json::Object{{"version", 1}, {"slots", part.slots}, {"bufferView", view}, {"levels", levels}};
  for (const mesh::Junction* junction : part.junctions)
    extension["junctions"].push_back(describe(*junction));
  writer.add_mesh(source, {part.points, {}, indices, mrm_extension, std::move(extension)});
}

/// MSFT_lod swaps whole nodes, so a mesh's node must hold nothing else, and have no motion.
void isolate_meshes(Scene& model) {
  std::vector<bool> is_busy(model.nodes.size());
  for (const scene::Node& node : model.nodes) {
    if (node.parent != scene::none) is_busy[node.parent] = true;
    if (node.camera || node.light) is_busy[&node - model.nodes.data()] = true;
  }
  for (const scene::Clip& clip : model.clips) {
    for (const scene::Channel& channel : clip.channels) {
      if (channel.property != scene::Property::weights) is_busy[channel.node] = true;
    }
  }
  for (uint32_t node = 0; node < is_busy.size(); ++node) {
    if (is_busy[node] && model.nodes[node].mesh != scene::none) rehang_mesh(model, node, node);
  }
}

/// The share of the screen down to which each level is drawn. Triangles keep about their size on
/// the screen, from a model that fills half of it; the last level is never culled.
/// All parts change together, or their junctions would open.
Json screen_coverages(std::span<const MultiMesh> parts) {
  const auto target = [&](size_t level) {
    size_t sum = 0;
    for (const MultiMesh& part : parts) sum += part.levels[level].target;
    return static_cast<float>(sum);
  };
  Json coverages;
  for (size_t level = 1; level < parts.front().levels.size(); ++level) {
    coverages.push_back(0.5F * target(level) / target(0));
  }
  coverages.push_back(0);
  return coverages;
}

uint32_t add_lod_node(Scene& model, uint32_t node, size_t level, uint32_t shown) {
  const auto index = static_cast<uint32_t>(model.nodes.size());
  const scene::Node& source = model.nodes[node];
  model.nodes.push_back({.name = fmt::format("{} LOD{}", source.name, level),
                         .transform = source.transform,
                         .mesh = shown,
                         .instances = source.instances,
                         .is_detached = true,
                         .passthrough = {.extensions = source.passthrough.extensions}});
  for (scene::Clip& clip : model.clips) {
    const auto morphs = std::ranges::find(clip.channels, node, &scene::Channel::node);
    if (morphs == clip.channels.end()) continue;
    scene::Channel copy = *morphs;
    copy.node = index;
    clip.channels.push_back(std::move(copy));
  }
  return index;
}

/// A level without any needs its whole prefix.
std::vector<runtime::Range> read_ranges(const Json& json, const Level& level, uint32_t slots) {
  if (level.points < slots) fail(ErrorKind::invalid, "a level has fewer points than slots");
  if (json.find("ranges") == nullptr) return {{slots, level.points - slots}};
  std::vector<runtime::Range> ranges;
  uint32_t reached = slots;
  for (const Json& range : json.at("ranges").array()) {
    const uint32_t first = index_below(range.at(0), level.points);
    if (first < reached) fail(ErrorKind::invalid, "a level's ranges must rise from its slots on");
    ranges.push_back({first, index_below(range.at(1), size_t{1} + level.points - first)});
    reached = first + ranges.back().count;
  }
  return ranges;
}

Level read_level(const Json& json, const ByteReader& words, uint32_t slots) {
  Level level{index_below(json.at("points")), static_cast<float>(json.at("error").number())};
  const auto open = [&](const Json& range, uint64_t item_size) {
    return ByteReader(
        words.view(uint64_t{4} * index_below(range.at(0)), item_size * index_below(range.at(1))),
        "a level");
  };
  const auto point = [&](ByteReader& reader) { return index_below(reader.u32(), level.points); };
  for (ByteReader pairs = open(json.at("geomorphs"), 8); pairs.remaining() > 0;) {
    level.geomorphs.push_back({point(pairs), point(pairs)});
  }
  for (const Json& range : json.at("indices").array()) {
    std::vector<scene::Triangle>& triangles = level.triangles.emplace_back();
    for (ByteReader indices = open(range, 4); indices.remaining() > 0;) {
      for (const uint32_t index : triangles.emplace_back(
               scene::Triangle{point(indices), point(indices), point(indices)})) {
        if (index < slots) index_below(index, level.geomorphs.size());
      }
    }
  }
  level.ranges = read_ranges(json, level, slots);
  return level;
}

}  // namespace

void write_mrm(const Scene& model, std::span<const MultiMesh> parts, ByteSink& sink) {
  SceneWriter writer(model);
  for (size_t i = 0; i < parts.size(); ++i) add_part(writer, model.meshes[i], parts[i]);
  std::move(writer).write(sink);
}

Scene model_at_level(const Scene& model, std::span<const MultiMesh> parts, size_t level) {
  Scene result = model;
  for (size_t i = 0; i < parts.size(); ++i)
    result.meshes[i] = level_mesh(model.meshes[i], parts[i], level);
  return result;
}

void write_lods(const Scene& model, std::span<const MultiMesh> parts, ByteSink& sink) {
  Scene lods = model_at_level(model, parts, 0);
  isolate_meshes(lods);
  const Json coverages = screen_coverages(parts);
  for (uint32_t part = 0; part < parts.size(); ++part) {
    const auto first = static_cast<uint32_t>(lods.meshes.size());
    const size_t levels = parts[part].levels.size();
    for (size_t level = 1; level < levels; ++level) {
      lods.meshes.push_back(level_mesh(model.meshes[part], parts[part], level));
      lods.meshes.back().name += fmt::format(" LOD{}", level);
    }
    for (const uint32_t node : lods.nodes_showing(part)) {
      Json ids;
      for (size_t level = 1; level < levels; ++level) {
        ids.push_back(add_lod_node(lods, node, level, first + level - 1));
      }
      if (ids.is_null()) continue;
      auto& [extras, extensions] = lods.nodes[node].passthrough;
      extensions["MSFT_lod"] = Json::Object{{"ids", ids}};
      if (extras.is_null() || extras.is_object()) extras["MSFT_screencoverage"] = coverages;
    }
  }
  write_scene(lods, sink);
}

std::vector<Level> read_levels(const GlbReader& glb, const Json& mesh) {
  std::vector<Level> levels;
  const Json* extension = find_path(mesh, {"extensions", mrm_extension});
  if (extension == nullptr) return levels;
  concerning(mrm_extension, [&] {
    if (const int64_t version = extension->at("version").integer(); version != 1) {
      fail(ErrorKind::unsupported, "version {} is not known; this Kiln reads 1", version);
    }
    const ByteReader words(glb.view(extension->at("bufferView").integer()), "its buffer view");
    for (const Json& level : extension->at("levels").array()) {
      levels.push_back(read_level(level, words, index_below(extension->at("slots"))));
      if (levels.back().triangles.size() != items_of(mesh, "primitives").size()) {
        fail(ErrorKind::invalid, "a level needs one range of indices for each primitive");
      }
    }
  });
  return levels;
}

Bytes select_level(const GlbReader& glb, size_t level) {
  if (glb.binary().empty()) fail(ErrorKind::invalid, "the GLB file has no buffer for its levels");
  GlbBuilder copy;
  copy.add_view(glb.binary());
  copy.root() = without(glb.root(), {"buffers", "meshes"});
  for (Json json : items_of(glb.root(), "meshes")) {
    if (std::vector<Level> levels = read_levels(glb, json); !levels.empty()) {
      Level& wanted = levels[std::min(level, levels.size() - 1)];
      Json primitives;
      for (size_t i = 0; i < wanted.triangles.size(); ++i) {
        if (wanted.triangles[i].empty()) continue;
        for (scene::Triangle& triangle : wanted.triangles[i]) {
          for (uint32_t& point : triangle) {
            if (point < wanted.geomorphs.size()) point = wanted.geomorphs[point].start;
          }
        }
        Json primitive = json.at("primitives").at(i);
        primitive["indices"] = copy.add_accessor(bytes_of(wanted.triangles[i]), {Component::u32});
        primitives.push_back(std::move(primitive));
      }
      json["primitives"] = std::move(primitives);
    }
    copy.add("meshes", std::move(json));
  }
  MemorySink sink;
  copy.write(sink);
  return std::move(sink).take();
}

}  // namespace kiln::gltf
