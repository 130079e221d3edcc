#include "kiln/formats/bsp/source_props.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/materials/material.hpp"

namespace kiln::bsp {
namespace {

constexpr size_t most_props = 1 << 17;
constexpr size_t name_size = 128;

constexpr uint32_t static_props_id = 0x73707270;  // "sprp"
constexpr uint32_t detail_props_id = 0x64707270;  // "dprp"

constexpr uint32_t has_lighting_origin = 0x2;
constexpr uint32_t lacks_vertex_light = 0x40;

struct GameLump {
  int version = 0;
  Bytes bytes;
};

/// Without bytes if the map has none. Offsets count from the start of the file.
GameLump read_game_lump(ByteView file, source::OpenMap& map, uint32_t id) {
  ByteReader list(map.lumps.bytes("game lumps"), "the list of game lumps", map.order);
  for (uint32_t left = list.size() > 0 ? list.u32() : 0; left > 0; --left) {
    const ByteReader entry(list.take(16), "a game lump's entry", map.order);
    if (entry.at<uint32_t>(0) != id) continue;
    const auto version = entry.at<uint16_t>(6);
    const auto offset = entry.at<uint32_t>(8);
    const bool is_packed = (entry.at<uint16_t>(4) & 1) != 0 && has_magic(file, "LZMA", offset);
    if (is_packed) return {version, unpack_lump(file.subspan(offset))};
    const ByteView stored = lump_in(file, {offset, entry.at<uint32_t>(12)}, "their game lump");
    return {version, {stored.begin(), stored.end()}};
  }
  return {};
}

/// Versions were reused, so the size of a record says more.
struct PropLayout {
  bool has_wide_flags = false;
  bool has_directx_levels = false;
  size_t tint = 0;  ///< Its offset, or 0.
  size_t scales = 0;
};

PropLayout layout_of(int map_version, int version, size_t size) {
  if (version < 4 || version > 13 || size < 56 || size > 88 || size % 4 != 0) {
    fail(ErrorKind::unsupported, "Kiln does not know version {}, with {} bytes a prop", version,
         size);
  }
  // The branch of 2013 has the size of a lightmap at 68, and Black Mesa a tint after that.
  if (size >= 72 && version != 9 && (size == 72 || map_version <= 20)) {
    return {.has_wide_flags = true, .has_directx_levels = true, .tint = size >= 76 ? 72U : 0U};
  }
  PropLayout layout{.has_directx_levels = size >= 64 && version <= 7,
                    .tint = size >= 68 ? 64U : 0U};
  if (size >= 80) layout.scales = size == 88 ? 3 : 1;
  return layout;
}

float scale_or_one(float scale) { return std::isnormal(scale) && scale > 0 ? scale : 1; }

glm::vec3 finite_at(const ByteReader& record, size_t offset) {
  const glm::vec3 vector = vec3_at(record, offset);
  if (!std::isfinite(dot(vector, vector))) fail(ErrorKind::invalid, "its place is not finite");
  return vector;
}

std::vector<std::string> light_files_of(int64_t index, lightmap::Set set) {
  std::vector names{fmt::format("sp_hdr_{}.vhv", index), fmt::format("sp_{}.vhv", index)};
  if (set == lightmap::Set::ldr) std::swap(names[0], names[1]);
  return names;
}

/// Whether it only stands in for another on graphics cards before DirectX 9.
bool is_fallback(const ByteReader& record, const PropLayout& layout) {
  const int last_level = layout.has_directx_levels ? record.at<uint16_t>(62) : 0;
  return last_level > 0 && last_level < 90;
}

Prop read_prop(const ByteReader& record, const PropLayout& layout, const Table& names,
               std::vector<std::string> light_files) {
  Prop prop{.model = materials::tidy_name(name_at(names[record.at<uint16_t>(24)], 0, name_size)),
            .skin = record.at<int32_t>(32),
            .origin = finite_at(record, 0),
            .rotation = rotation_of(finite_at(record, 12))};
  const uint32_t flags = layout.has_wide_flags ? record.at<uint32_t>(64) : record.at<uint8_t>(31);
  if ((flags & has_lighting_origin) != 0) prop.lighting_origin = finite_at(record, 44);
  if ((flags & lacks_vertex_light) == 0) prop.light_files = std::move(light_files);
  for (int channel = 0; channel < 4 && layout.tint != 0; ++channel) {
    prop.tint[channel] = static_cast<float>(record.at<uint8_t>(layout.tint + channel)) / 255;
  }
  for (int axis = 0; axis < 3 && layout.scales > 0; ++axis) {
    prop.scale[axis] = scale_or_one(record.at<float>(76 + 4 * (axis % layout.scales)));
  }
  return prop;
}

int whole_number(const Entity& entity, std::string_view key) {
  return static_cast<int>(std::clamp(entity.number(key), 0.0F, 1e9F));
}

}  // namespace

std::vector<Prop> read_static_props(ByteView file, source::OpenMap& map, lightmap::Set set) {
  const GameLump lump = read_game_lump(file, map, static_props_id);
  if (lump.bytes.empty()) return {};
  ByteReader reader(lump.bytes, "their game lump", map.order);
  const Table names(reader.take(uint64_t{reader.u32()} * name_size), name_size,
                    "the list of models");
  reader.skip(uint64_t{reader.u32()} *
              (lump.version >= 12 ? 4 : 2));  // The leaves that they touch.
  const size_t count = reader.u32();
  if (count == 0) return {};
  if (count > most_props) fail(ErrorKind::limit, "there are {}; the most is {}", count, most_props);
  const size_t size = reader.remaining() / count;
  const PropLayout layout = layout_of(map.version, lump.version, size);
  const Table records(reader.take(reader.remaining()), size, "the list of props", map.order);
  std::vector<Prop> props;
  for (int64_t i = 0; i < std::ssize(records); ++i) {
    if (is_fallback(records[i], layout)) continue;
    props.push_back(concerning(fmt::format("prop {}", i), [&] {
      return read_prop(records[i], layout, names, light_files_of(i, set));
    }));
  }
  return props;
}

size_t count_detail_props(ByteView file, source::OpenMap& map) {
  constexpr size_t sprite_size = 32;
  const GameLump lump = read_game_lump(file, map, detail_props_id);
  if (lump.bytes.empty()) return 0;
  ByteReader reader(lump.bytes, "their game lump", map.order);
  for (const uint64_t size : {name_size, sprite_size}) reader.skip(reader.u32() * size);
  return reader.u32();
}

std::vector<Prop> entity_props(std::span<const Entity> entities) {
  std::vector<Prop> props;
  for (uint32_t index = 1; index < entities.size(); ++index) {
    const Entity& entity = entities[index];
    const std::string name = entity.classname();
    const bool is_prop =
        name.starts_with("prop_") || is_one_of(name, "cycler", "dynamic_prop", "physics_prop");
    if (!is_prop || entity.is_hidden || !fold_case(entity.value("model")).ends_with(".mdl"))
      continue;
    const glm::vec3 color =
        entity.value("rendercolor").empty() ? glm::vec3(255) : entity.vector("rendercolor");
    props.push_back(
        {.model = materials::tidy_name(entity.value("model")),
         .skin = whole_number(entity, "skin"),
         .body = std::max(whole_number(entity, "body"), whole_number(entity, "SetBodyGroup")),
         .origin = entity.origin,
         .rotation = entity.rotation,
         .scale = glm::vec3(scale_or_one(entity.number("modelscale"))),
         .tint = {clamp(color / 255.0F, 0.0F, 1.0F), entity.rendering.opacity},
         .entity = index});
  }
  return props;
}

}  // namespace kiln::bsp
