#include "kiln/formats/bsp/source_lumps.hpp"

#include <algorithm>
#include <array>

#include "kiln/formats/bsp/families.hpp"
#include "kiln/formats/bsp/geometry.hpp"

namespace kiln::bsp::source {
namespace {

constexpr size_t lump_count = 64;
constexpr size_t header_size = 1036;

constexpr auto lump_names = with_quakes_lumps(std::to_array<LumpName>({
    {1, "planes"},
    {2, "texdata"},
    {5, "nodes"},
    {10, "leaves"},
    {15, "lamps"},
    {26, "displacements"},
    {33, "displacement vertices"},
    {35, "game lumps"},
    {40, "embedded files"},
    {42, "cubemaps"},
    {43, "texture names"},
    {44, "texture name offsets"},
    {45, "overlays"},
    {50, "water overlays"},
    {51, "HDR ambient index"},
    {52, "ambient index"},
    {53, "HDR lighting"},
    {54, "HDR lamps"},
    {55, "HDR ambient light"},
    {56, "ambient light"},
    {58, "HDR faces"},
    {59, "level flags"},
    {61, "overlay levels"},
}));

std::vector<LumpEntry> read_directory(ByteReader header, int version) {
  header.seek(8);
  std::vector<LumpEntry> entries(lump_count);
  for (LumpEntry& entry : entries) {
    entry = {header.u32(), header.u32(), header.u32(), header.u32()};
    if (version != cso2_version) continue;
    // Its size field has another byte order, and a flag in the version says what is packed.
    entry.unpacked_size = (entry.version >> 16) != 0 || entry.unpacked_size != 0 ? 1 : 0;
    entry.version &= 0xFFFF;
  }
  return entries;
}

/// Left 4 Dead 2 puts each lump's version first, and nothing in its header says so.
bool mend_l4d2_order(std::vector<LumpEntry>& entries, size_t file_size) {
  const auto is_misplaced = [&](const LumpEntry& entry) {
    return entry.length > 0 &&
           (entry.offset < header_size || uint64_t{entry.offset} + entry.length > file_size);
  };
  std::vector<LumpEntry> shifted = entries;
  for (LumpEntry& entry : shifted) {
    entry = {entry.length, entry.version, entry.offset, entry.unpacked_size};
  }
  const auto has_small_version = [](const LumpEntry& entry) { return entry.version < header_size; };
  if (!std::ranges::all_of(shifted, has_small_version) ||
      std::ranges::count_if(shifted, is_misplaced) >=
          std::ranges::count_if(entries, is_misplaced)) {
    return false;
  }
  entries = std::move(shifted);
  return true;
}

std::string_view variant_of(int version) {
  if (version >= 19 && version <= 21) return "source";
  if (version == strata_version) return "strata";
  if (version == cso2_version) return "cso2";
  fail_version("Source", version, "19 to 21, 25 and 100");
}

}  // namespace

OpenMap open_map(ByteView file) {
  const std::endian order = has_magic(file, "PSBV") ? std::endian::big : std::endian::little;
  const ByteReader header(file, "the map's directory", order);
  const auto version = header.at<int32_t>(4);
  const std::string_view variant = variant_of(version);
  std::vector<std::string> features;
  if (order == std::endian::big) features.emplace_back("big-endian");
  std::vector<LumpEntry> entries = read_directory(header, version);
  if (version == 21 && mend_l4d2_order(entries, file.size())) features.emplace_back("l4d2-order");
  Lumps lumps(file, std::move(entries), lump_names, order);
  if (lumps.has_packed_lumps()) features.emplace_back("lzma");
  return {version, variant, std::move(features), order, std::move(lumps)};
}

Table limited(Lumps& lumps, std::string_view name, size_t record_size, size_t most) {
  Table table = lumps.table(name, record_size);
  if (table.size() > most) {
    fail(ErrorKind::limit, "{} has {} records; the most is {}", lumps.title(name), table.size(),
         most);
  }
  return table;
}

std::string_view face_lump_for(const Lumps& lumps, std::optional<lightmap::Set> set) {
  const bool wants_hdr = set == lightmap::Set::hdr || !lumps.has("faces");
  return wants_hdr && lumps.has("HDR faces") ? "HDR faces" : "faces";
}

TextureData::TextureData(Lumps& lumps)
    : records_(lumps.table("texdata", 32)),
      name_offsets_(lumps.table("texture name offsets", 4)),
      names_(lumps.table("texture names", 1)),
      name_bytes_(lumps.bytes("texture names")) {}

std::string TextureData::name(int32_t index) const {
  if (index < 0 || records_.empty()) return "unnamed";
  const int32_t start = name_offsets_[records_[index].at<int32_t>(12)].i32();
  names_.require(start, 1);
  return materials::tidy_name(name_at({name_bytes_, "a name"}, start, names_.size() - start));
}

std::optional<glm::ivec2> TextureData::size(int32_t index) const {
  return index < 0 || records_.empty() ? std::nullopt : size_at(records_[index], 16);
}

}  // namespace kiln::bsp::source
