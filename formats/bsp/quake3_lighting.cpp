#include <algorithm>
#include <map>
#include <set>

#include "kiln/core/convert.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/families.hpp"
#include "kiln/formats/bsp/quake3.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/lightmap/light.hpp"

namespace kiln::bsp::quake3 {
namespace {

using lightmap::Encoding;
using lightmap::layout_for;

constexpr int max_external_page = 9999;

/// By the index that surfaces use.
using Images = std::map<int, Image>;

/// For each surface, the file that its material takes its light from, or null.
std::vector<const Path*> material_pages_of(const MapFile& file, Lumps& lumps,
                                           const Table& surfaces) {
  std::vector<const Path*> paths(surfaces.size());
  if (file.material_pages.empty()) return paths;
  std::map<std::string, const Path*> by_key;
  for (const auto& [name, path] : file.material_pages) by_key[materials::key_of(name)] = &path;
  const Table shaders = lumps.table("shaders", 72);
  for_each_face(surfaces.size(), [&](int face) {
    paths[face] = by_key[materials::key_of(shader_name(shaders[surfaces[face].at<int32_t>(0)]))];
  });
  return paths;
}

/// In a map without internal `pages`, the indices name external ones.
std::set<int> used_images(const Table& surfaces, const Dialect& dialect, const Table& pages,
                          std::span<const Path* const> material_pages) {
  std::set<int> used;
  for_each_face(surfaces.size(), [&](int face) {
    if (material_pages[face] != nullptr) return;
    const ByteReader surface = surfaces[face];
    const size_t slots = dialect.style_count == 1
                             ? 1
                             : std::max<size_t>(styles_at<uint8_t>(surface, 28, 4).size(), 1);
    for (size_t slot = 0; slot < slots; ++slot) {
      const auto index = surface.at<int32_t>(dialect.surface_pages + 4 * slot);
      if (index < 0) continue;
      if (!pages.empty() || index > max_external_page) pages.require(index, 1);
      used.insert(index);
    }
  });
  return used;
}

Images internal_images(const Table& pages, int side) {
  Images images;
  for (int index = 0; index < std::ssize(pages); ++index) {
    Image& image = images[index] = Image(side, side, layout_for(Encoding::display, Channels::rgb));
    std::ranges::copy(pages[index].take(image.bytes().size()), image.row(0));
  }
  return images;
}

Path external_path(const Path& map, int index) {
  return Path(map).replace_extension() / fmt::format("lm_{:04}", index);
}

Image decode_page(ByteView bytes, const Path& path) {
  const DecodedTexture decoded = concerning(path.string(), [&] { return decode_texture(bytes); });
  const Image& image = decoded.texture.base();
  const bool is_float = image.layout().sample == Sample::f32;
  return convert(image, layout_for(is_float ? Encoding::linear : Encoding::display, Channels::rgb));
}

std::optional<Image> read_external_image(const MapFile& file, int index) {
  for (const char* extension : {"tga", "png", "jpg", "webp", "hdr"}) {
    const Path path = external_path(file.path, index).replace_extension(extension);
    const std::optional<Bytes> bytes = file.read_side_file(file.path.stem() / path.filename());
    if (bytes) return decode_page(*bytes, path);
  }
  return std::nullopt;
}

bool are_all_even(const std::set<int>& indices) {
  return std::ranges::all_of(indices, [](int index) { return index % 2 == 0; });
}

Images external_images(const MapFile& file, const std::set<int>& used, Warnings& warnings) {
  constexpr size_t most_misses = 64;
  const bool may_be_deluxe = are_all_even(used);
  Images images;
  std::vector<int> missing;
  for (const int index : used) {
    std::optional<Image> light;
    if (missing.size() < most_misses) light = read_external_image(file, index);
    if (!light) {
      missing.push_back(index);
      continue;
    }
    images[index] = std::move(*light);
    if (!may_be_deluxe) continue;
    if (auto next = read_external_image(file, index + 1)) images[index + 1] = std::move(*next);
  }
  if (!missing.empty()) {
    warnings.push_back(fmt::format("it lacks {}, such as {}.tga",
                                   counted(missing.size(), "external page"),
                                   external_path(file.path, missing.front()).string()));
  }
  return images;
}

/// Deluxemaps alternate light and direction, and nothing reliable in the map says so.
bool are_deluxe(const Images& images, const std::set<int>& used) {
  if (used.empty() || !are_all_even(used)) return false;
  std::vector<const Image*> odd;
  for (const auto& [index, image] : images) {
    if (index % 2 == 0) continue;
    if (image.layout().sample != Sample::u8) return false;
    odd.push_back(&image);
  }
  return lightmap::hold_directions(odd);
}

/// Returns the new page's number.
int add_page(Image light, std::vector<lightmap::Page>& pages) {
  const bool is_float = light.layout().sample == Sample::f32;
  pages.emplace_back().layers.push_back(
      {"light", is_float ? Encoding::linear : Encoding::display, std::move(light)});
  return static_cast<int>(pages.size()) - 1;
}

/// Returns the page of each image of light.
std::map<int, int> make_pages(Images images, bool deluxe, std::vector<lightmap::Page>& pages) {
  std::map<int, int> page_of;
  for (auto& [index, image] : images) {
    if (deluxe && index % 2 == 1) {
      image.reinterpret(Content::data);
      pages.back().layers.push_back({"direction", Encoding::direction, std::move(image)});
      continue;
    }
    page_of[index] = add_page(std::move(image), pages);
  }
  return page_of;
}

}  // namespace

PageNumbers read_lighting(const MapFile& file, const ReadOptions& options, Lumps& lumps,
                          const Table& surfaces, const Dialect& dialect, LitMap& map) {
  const Table pages = lumps.table("lightmaps", 3 * dialect.page_side * dialect.page_side);
  const std::vector<const Path*> material_pages = material_pages_of(file, lumps, surfaces);
  const std::set<int> used = used_images(surfaces, dialect, pages, material_pages);
  const bool is_external = pages.empty() && !used.empty();
  Images images = is_external ? external_images(file, used, map.warnings)
                              : internal_images(pages, dialect.page_side);
  const bool deluxe = are_deluxe(images, used);
  if (is_external) map.features.emplace_back("external-pages");
  if (deluxe) map.features.emplace_back("deluxe");

  lightmap::Lighting& lighting = map.lighting;
  const std::map<int, int> page_of_image = make_pages(std::move(images), deluxe, lighting.pages);
  std::map<Path, int> page_of_file;
  PageNumbers page_of(surfaces.size());
  for (int face = 0; face < std::ssize(surfaces); ++face) {
    const auto image = surfaces[face].at<int32_t>(dialect.surface_pages);
    if (const Path* path = material_pages[face]) {
      const auto [entry, is_new] = page_of_file.try_emplace(*path);
      if (is_new)
        entry->second = add_page(decode_page(file.files.read(*path), *path), lighting.pages);
      page_of[face] = entry->second;
    } else if (page_of_image.contains(image)) {
      page_of[face] = page_of_image.at(image);
    }
    if (page_of[face]) ++lighting.faces_on_pages;
  }
  if (!lighting.pages.empty()) {
    const bool is_float = lighting.pages[0].layers[0].encoding == Encoding::linear;
    map.sets.push_back(is_float ? lightmap::Set::hdr : lightmap::Set::ldr);
  }
  lighting.set = choose_set(map, options);
  lighting.origin = pages.empty() && (is_external || !page_of_file.empty())
                        ? "external pages"
                        : lumps.title("lightmaps");
  lighting.usual_overbright = 1;
  return page_of;
}

}  // namespace kiln::bsp::quake3
