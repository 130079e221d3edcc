#include "kiln/formats/bsp/read_map.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/families.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/lightmap/styles.hpp"

namespace kiln::bsp {
namespace {

using namespace std::string_view_literals;
using Reader = LitMap (*)(const MapFile&, const ReadOptions&);

/// The first match counts. Quake and GoldSrc start with their version, 29 and 30.
constexpr auto signatures = std::to_array<std::pair<std::string_view, Reader>>({
    {"VBSP", read_source},
    {"PSBV", read_source},
    {"rBSP", read_titanfall},
    {"\x1D\0\0\0"sv, read_quake},
    {"\x1E\0\0\0"sv, read_quake},
    {"BSP2", read_quake},
    {"2PSB", read_quake},
    {"QBSP", read_quake},
    {"IBSP\x26\0\0\0"sv, read_quake},
    {"IBSP", read_quake3},
    {"RBSP", read_quake3},
    {"FBSP", read_quake3},
});

Reader reader_for(ByteView bytes) {
  for (const auto& [magic, reader] : signatures) {
    if (has_magic(bytes, magic)) return reader;
  }
  return nullptr;
}

[[noreturn]] void fail_unknown(ByteView bytes) {
  if (has_magic(bytes, "BZh")) {
    fail(ErrorKind::unsupported,
         "it is packed with bzip2; name the map inside it, as in a.bsp.bz2/a.bsp");
  }
  const auto first_word = ByteReader(bytes, "the map").at<uint32_t>(0);
  if (first_word < 256) fail_version("Quake", static_cast<int>(first_word), "29 and 30");
  fail(ErrorKind::unsupported, "this is no BSP map of a known family");
}

void add_warnings(LitMap& map) {
  const lightmap::Lighting& lighting = map.lighting;
  if (const auto& tiling = lighting.tiling;
      tiling && !tiling->is_exact() && !lighting.has_fallback) {
    map.warnings.push_back(fmt::format(
        "the faces do not tile {} ({} unused, {} read twice), so the variant may be misread",
        lighting.origin, counted(tiling->gaps, "byte"), tiling->overlaps));
  }
  if (map.mesh && map.mesh->mended_vertices > 0) {
    map.warnings.push_back(fmt::format("mended NaN or infinity in {} of the mesh's vertices",
                                       map.mesh->mended_vertices));
  }
}

}  // namespace

std::optional<Bytes> MapFile::read_side_file(const Path& name) const {
  const std::string relative = name.generic_string();
  const std::string ending = fold_case("/" + relative.substr(relative.starts_with("../") ? 3 : 0));
  for (const Path& stray : strays) {
    if (fold_case("/" + stray.generic_string()).ends_with(ending)) return files.read(stray);
  }
  const Path beside = path.parent_path() / name;
  return files.read_if_present(relative.starts_with("../") ? beside.lexically_normal() : beside);
}

bool is_map(ByteView bytes) { return reader_for(bytes) != nullptr; }

LitMap read_map(const MapFile& file, const ReadOptions& options) {
  const Reader reader = reader_for(file.bytes);
  if (reader == nullptr) fail_unknown(file.bytes);
  LitMap map = reader(file, options);
  if (options.sum_styles) lightmap::sum_styles(map.lighting);
  if (options.guess_direction && map.format != "quake3") {
    map.warnings.emplace_back("only Quake 3 maps have a light grid, so no direction is guessed");
  }
  add_warnings(map);
  return map;
}

LitMap survey_map(ByteView bytes) {
  FileReader unused(no_files());
  return read_map({bytes, {}, unused}, {.mesh = false, .only_survey = true});
}

std::span<const std::string_view> map_extensions() {
  static constexpr std::array extensions{"bsp"sv};
  return extensions;
}

std::optional<lightmap::Set> choose_set(const LitMap& map, const ReadOptions& options) {
  if (map.sets.empty()) return std::nullopt;
  if (options.set && std::ranges::count(map.sets, *options.set) == 0) {
    fail(ErrorKind::invalid, "it has no {} lighting, only {}; use --set auto",
         name_of(*options.set), name_of(map.sets.front()));
  }
  return options.set.value_or(map.sets.front());
}

DrawnMaterial* DrawnMaterials::add(const std::string& name,
                                   std::optional<lightmap::Rendering> rendering) {
  const auto [entry, is_new] = places_.try_emplace(name, materials_.size());
  if (is_new) materials_.push_back({name});
  if (rendering) uses_.emplace(entry->second, *rendering);
  return is_new ? &materials_.back() : nullptr;
}

std::vector<DrawnMaterial> DrawnMaterials::finish() && {
  for (const auto& [place, rendering] : uses_) materials_[place].renderings.push_back(rendering);
  return std::move(materials_);
}

void fail_version(std::string_view family, int version, std::string_view known) {
  fail(ErrorKind::unsupported, "version {} of {} maps is unknown; Kiln reads {}", version, family,
       known);
}

void check_lightmap_size(double width, double height) {
  if (std::min(width, height) < 1 || std::max(width, height) > max_image_side) {
    fail(ErrorKind::invalid, "its lightmap cannot have {}x{} luxels", width, height);
  }
}

void check_inside(lightmap::ByteRange range, const lightmap::Lighting& lighting) {
  if (range.begin < 0 || range.end > std::ssize(lighting.bytes)) {
    fail(ErrorKind::invalid, "its luxels lie at bytes {} to {}, outside {}, which has {}",
         range.begin, range.end, lighting.origin, lighting.bytes.size());
  }
}

}  // namespace kiln::bsp
