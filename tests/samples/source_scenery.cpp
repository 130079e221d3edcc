#include "kiln/tests/samples/source_scenery.hpp"

#include <map>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/tests/samples/map_parts.hpp"

namespace kiln::samples {
namespace {

using LumpMap = std::map<size_t, Bytes>;

Bytes lump_of(ByteView map, size_t index) {
  const ByteReader file(map, "the map");
  const ByteView lump =
      file.view(file.at<uint32_t>(8 + 16 * index), file.at<uint32_t>(12 + 16 * index));
  return {lump.begin(), lump.end()};
}

Bytes prop_lump(const MapScenery& scenery, int map_version) {
  Bytes lump;
  Record(lump, 4).put(0, scenery.props.size());
  for (const StaticProp& prop : scenery.props) Record(lump, 128).text(0, prop.model);
  Record(lump, scenery.prop_version >= 12 ? 8 : 6).put(0, 1);
  Record(lump, 4).put(0, scenery.props.size());
  const bool has_wide_flags =
      scenery.prop_size == 72 && map_version == 20 && scenery.prop_version != 9;
  for (size_t i = 0; i < scenery.props.size(); ++i) {
    const StaticProp& prop = scenery.props[i];
    Record record(lump, 88);
    record.vector(0, prop.origin).vector(12, prop.angles).put<uint16_t>(24, i).put(32, prop.skin);
    record.vector(44, prop.lighting_origin).vector(76, prop.scale);
    const auto [r, g, b, a] = prop.tint;
    if (has_wide_flags) record.put(64, prop.flags);
    if (!has_wide_flags) record.put<uint8_t>(31, prop.flags).put<uint8_t>(64, r, g, b, a);
    lump.resize(lump.size() - 88 + scenery.prop_size);
  }
  return lump;
}

/// The props go at the end of the map, since the list's offsets count from its start.
Bytes game_lumps(Bytes& map, const MapScenery& scenery) {
  const Bytes props = prop_lump(scenery, map[4]);
  Bytes list;
  Record(list, 20)
      .put(0, 1)
      .text(4, "prps")
      .put<uint16_t>(8, scenery.pack ? 1 : 0, scenery.prop_version)
      .put(12, map.size(), props.size());
  const Bytes stored = scenery.pack ? scenery.pack(props) : props;
  if (scenery.pack) Record(map, 12).text(0, "LZMA").put(4, props.size(), stored.size() - 5);
  append(map, stored);
  return list;
}

/// The leaves are the main room, the sky's room and the ground.
void add_tree(LumpMap& lumps, int ambient) {
  Record(lumps[1], 40).put<float>(0, 0, 0, 1, -1).put<float>(20, 1, 0, 0, sky_room_start);
  Record(lumps[5], 64).put(0, 0, 1, -3).put(32, 1, -2, -1);
  Record(lumps[10], 96)
      .put<int16_t>(6, 1, -4096, -4096, -1, sky_room_start, 4096, 4096)
      .put<int16_t>(38, 2, sky_room_start, -4096, -1, 8192, 4096, 4096)
      .put(64, 1);
  Record(lumps[52], 12).put<uint16_t>(0, 1, 0);  // The others borrow from the first.
  Record sample(lumps[56], 28);
  for (int side = 0; side < 6; ++side) {
    sample.put<uint8_t>(size_t{4} * side, ambient + side, ambient + side, ambient + side, 256 - 6);
  }
}

void add_overlay(LumpMap& lumps, const FloorOverlay& overlay) {
  const size_t texture = lumps[44].size() / 4;
  Record(lumps[2], 32).put(12, texture, map_texture_size.x, map_texture_size.y);
  Record(lumps[44], 4).put(0, lumps[43].size());
  Record(lumps[43], overlay.material.size() + 1).text(0, overlay.material);
  Record record(lumps[45], 352);
  record.put<uint16_t>(4, lumps[6].size() / 72, overlay.faces.size() | overlay.order << 14);
  Record(lumps[6], 72).put(68, texture);
  for (size_t i = 0; i < overlay.faces.size(); ++i) record.put(8 + 4 * i, overlay.faces[i]);
  const float half = overlay.side / 2;
  record.put<float>(264, 0, 1, 1, 0, -half, -half, 1, -half, half, 0, half, half, 0, half, -half,
                    0);
  record.vector(328, overlay.origin).vector(340, {0, 0, 1});
}

}  // namespace

Bytes with_scenery(Bytes map, const MapScenery& scenery) {
  LumpMap lumps;
  for (const size_t index : {0, 2, 6, 43, 44}) lumps[index] = lump_of(map, index);
  std::erase(lumps[0], 0);
  lumps[0].insert(lumps[0].begin() + 1, scenery.world_keys.begin(), scenery.world_keys.end());
  append(lumps[0], bytes_of(scenery.entities));
  lumps[35] = game_lumps(map, scenery);
  if (!scenery.embedded_files.empty()) lumps[40] = scenery.embedded_files;
  add_tree(lumps, scenery.ambient);
  for (const glm::ivec3 at : scenery.cubemaps) Record(lumps[42], 16).put(0, at.x, at.y, at.z);
  for (const FloorOverlay& overlay : scenery.overlays) add_overlay(lumps, overlay);
  for (const MapLamp& lamp : scenery.lamps) {
    Record(lumps[15], 88)
        .vector(0, lamp.position)
        .vector(12, lamp.color)
        .vector(24, lamp.direction)
        .put(40, lamp.kind, lamp.style)
        .put<float>(48, 0.8660254, 0.7071068, 1, 0, 0, 0, 1);
  }
  for (const auto& [index, lump] : lumps) {
    map.resize(round_up<size_t>(map.size(), 4));
    Bytes entry;
    Record(entry, 12).put(0, map.size(), lump.size(), index == 10 ? 1 : 0);
    std::ranges::copy(entry, &map[8 + 16 * index]);
    append(map, lump);
  }
  return map;
}

}  // namespace kiln::samples
