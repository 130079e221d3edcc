#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/mrm_file.hpp"

namespace kiln::gltf {
namespace {

using mesh::Level;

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

/// The items of a `[first, count]` in a view of u32.
template <class Item>
std::vector<Item> read_items(const ByteReader& words, const Json& range, size_t divisor = 1) {
  const size_t count = index_below(range.at(1));
  if (count % divisor != 0) fail(ErrorKind::invalid, "{} indices are no whole triangles", count);
  const ByteView bytes =
      words.view(uint64_t{4} * index_below(range.at(0)), count / divisor * sizeof(Item));
  std::vector<Item> items(count / divisor);
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(items.data()));
  return items;
}

void check_points(const Level& level, uint32_t slots) {
  for (const auto [start, end] : level.geomorphs) index_below(std::max(start, end), level.points);
  for (const std::vector<scene::Triangle>& triangles : level.triangles) {
    for (const scene::Triangle& triangle : triangles) {
      for (const uint32_t index : triangle) {
        index_below(index, index < slots ? level.geomorphs.size() : level.points);
      }
    }
  }
}

void derive_triangles(const GlbReader& glb, const Json& mesh, ByteReader last_levels,
                      std::vector<Level>& levels) {
  for (const Json& primitive : items_of(mesh, "primitives")) {
    std::vector<uint32_t> indices = glb.integers(primitive.at("indices").integer());
    size_t count = indices.size() / 3;
    const ByteView own = last_levels.take(count);
    Bytes lasts(own.begin(), own.end());
    for (uint32_t level = 0; level < levels.size(); ++level) {
      levels[level].triangles.push_back(read_items<scene::Triangle>(
          ByteReader(bytes_of(indices), "a level"), Json::Array{0, 3 * count}, 3));
      if (level + 1 == levels.size()) break;
      const auto& pairs = levels[level].geomorphs;
      const auto& next = levels[level + 1].geomorphs;
      count = runtime::derive_next_level(indices.data(), lasts.data(), count, level, pairs.data(),
                                         pairs.size(), next.data(), next.size());
    }
  }
}

std::vector<Level> read_mrm_extension(const GlbReader& glb, const Json& mesh,
                                      const Json& extension) {
  constexpr size_t most_levels = 256;
  const int64_t version = extension.at("version").integer();
  if (version != 1 && version != 2) {
    fail(ErrorKind::unsupported, "version {} is not known; this Kiln reads 1 and 2", version);
  }
  const auto open = [&](std::string_view key) {
    return ByteReader(glb.view(extension.at(key).integer()), "its buffer view");
  };
  const bool has_words = version == 1 || extension.find("pairs") != nullptr;
  const ByteReader words =
      has_words ? open(version == 1 ? "bufferView" : "pairs") : ByteReader({}, "its pairs");
  const uint32_t slots = index_below(extension.at("slots"));
  std::vector<Level> levels;
  for (const Json& json : extension.at("levels").array()) {
    Level& level = levels.emplace_back(
        Level{index_below(json.at("points")), static_cast<float>(json.at("error").number())});
    level.geomorphs = read_items<runtime::Geomorph>(words, json.at("geomorphs"));
    level.ranges = read_ranges(json, level, slots);
    if (version == 2) continue;
    for (const Json& range : json.at("indices").array()) {
      level.triangles.push_back(read_items<scene::Triangle>(words, range, 3));
    }
    if (level.triangles.size() != items_of(mesh, "primitives").size()) {
      fail(ErrorKind::invalid, "a level needs one range of indices for each primitive");
    }
  }
  if (version == 2) {
    index_below(levels.size(), most_levels + 1);
    derive_triangles(glb, mesh, open("lastLevels"), levels);
  }
  for (const Level& level : levels) check_points(level, slots);
  return levels;
}

}  // namespace

std::vector<Level> read_levels(const GlbReader& glb, const Json& mesh) {
  const Json* extension = find_path(mesh, {"extensions", mrm_extension});
  if (extension == nullptr) return {};
  return concerning(mrm_extension, [&] { return read_mrm_extension(glb, mesh, *extension); });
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
