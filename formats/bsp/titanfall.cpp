#include <algorithm>

#include "kiln/formats/bsp/families.hpp"
#include "kiln/formats/bsp/lumps.hpp"
#include "kiln/texture/mips.hpp"

namespace kiln::bsp {
namespace {

constexpr int titanfall1_version = 29;
constexpr int titanfall2_version = 37;
constexpr size_t lump_count = 128;
constexpr size_t header_size = 16 + 16 * lump_count;
constexpr LumpName page_headers{0x53, "lightmap headers"};
constexpr LumpName sky_lump{0x62, "sky lightmaps"};
constexpr LumpName real_time_lump{0x69, "real-time lightmaps"};

struct Lump {
  std::string title;
  Bytes bytes;
};

LumpEntry entry_of(ByteView file, size_t index) {
  return read_plain_directory(file, 16 + 16 * index, 1).front();
}

/// A file beside the map takes the place of the lump, as it does in the game.
Lump read_lump(const MapFile& file, LumpName name, LitMap& map) {
  Lump lump{fmt::format("lump {:#x}", name.index)};
  if (!name.name.empty()) lump.title += fmt::format(" ({})", name.name);
  const Path path = Path(file.path) += fmt::format(".{:04x}.bsp_lump", name.index);
  if (std::optional<Bytes> external = file.read_side_file(path.filename())) {
    map.features = {"external-lumps"};
    lump.bytes = std::move(*external);
    return lump;
  }
  const ByteView bytes = lump_in(file.bytes, entry_of(file.bytes, name.index),
                                 fmt::format("{} has no file {}, and", lump.title, path.string()));
  lump.bytes.assign(bytes.begin(), bytes.end());
  return lump;
}

/// Throws for any lump that is neither in the map nor beside it, as in a download cut short.
void check_directory(const MapFile& file, LitMap& map) {
  for (size_t index = 0; index < lump_count; ++index) {
    const LumpEntry entry = entry_of(file.bytes, index);
    if (uint64_t{entry.offset} + entry.length > file.bytes.size()) {
      read_lump(file, {index, {}}, map);
    }
  }
}

std::vector<Size> page_sizes(const Lump& lump) {
  const Table headers(lump.bytes, 8, lump.title);
  std::vector<Size> sizes;
  for (int page = 0; page < std::ssize(headers); ++page) {
    const Size size{headers[page].at<uint16_t>(4), headers[page].at<uint16_t>(6)};
    concerning(lump.title, [&] { check_image_size(size.width, size.height); });
    sizes.push_back(size);
  }
  return sizes;
}

/// One of the images that a lump holds for each page.
struct Part {
  std::string_view name;
  int divisor = 1;  ///< Of the page's width and height.

  Size size_on(Size page) const { return {page.width / divisor, page.height / divisor}; }
};

uint64_t bytes_for(std::span<const Part> parts, std::span<const Size> pages) {
  uint64_t bytes = 0;
  for (const Size page : pages) {
    for (const Part& part : parts) {
      bytes += uint64_t{4} * part.size_on(page).width * part.size_on(page).height;
    }
  }
  return bytes;
}

/// Nothing says how many of `parts` a lump has, so its length decides. It has at least `fewest`.
void add_layers(const Lump& lump, std::span<const Part> parts, size_t fewest,
                std::span<const Size> sizes, LitMap& map) {
  while (parts.size() > fewest && bytes_for(parts, sizes) > lump.bytes.size()) {
    parts = parts.first(parts.size() - 1);
  }
  ByteReader reader(lump.bytes, lump.title);
  reader.require(bytes_for(parts, sizes));
  for (size_t page = 0; page < sizes.size(); ++page) {
    for (const Part& part : parts) {
      const auto [width, height] = part.size_on(sizes[page]);
      if (width == 0 || height == 0) continue;
      Image image(width, height, layout_for(lightmap::Encoding::data, Channels::rgba));
      std::ranges::copy(reader.take(image.bytes().size()), image.row(0));
      map.lighting.pages[page].layers.push_back(
          {std::string(part.name), lightmap::Encoding::data, std::move(image)});
    }
  }
  if (reader.remaining() > 0) {
    map.warnings.push_back(
        fmt::format("the pages do not tile {} ({} bytes unused), so the variant may be misread",
                    lump.title, reader.remaining()));
  }
}

}  // namespace

LitMap read_titanfall(const MapFile& file, const ReadOptions& options) {
  const ByteReader header(file.bytes, "the map's directory");
  const int version = header.at<uint16_t>(4);
  if (version != titanfall1_version && version != titanfall2_version) {
    fail_version("Respawn", version, "29 (Titanfall) and 37 (Titanfall 2)");
  }
  header.require(header_size);
  LitMap map{"titanfall", version == titanfall1_version ? "titanfall" : "titanfall2", version};
  if (options.only_survey) return map;
  const std::vector<Size> sizes = page_sizes(read_lump(file, page_headers, map));
  const Lump sky = read_lump(file, sky_lump, map);
  const Lump real_time = read_lump(file, real_time_lump, map);
  check_directory(file, map);
  if (sizes.empty() || (sky.bytes.empty() && real_time.bytes.empty())) return map;

  map.sets = {lightmap::Set::ldr};
  map.lighting.set = choose_set(map, options);
  map.lighting.origin = sky.title;
  map.lighting.pages.resize(sizes.size());
  add_layers(sky, std::array<Part, 2>{{{"sky_a"}, {"sky_b"}}}, 2, sizes, map);
  if (!real_time.bytes.empty()) {
    add_layers(real_time, std::array<Part, 3>{{{"rtl_a"}, {"rtl_b"}, {"rtl_c", 2}}}, 1, sizes, map);
  }
  return map;
}

}  // namespace kiln::bsp
