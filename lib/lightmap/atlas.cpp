#include "kiln/lightmap/atlas.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "kiln/core/error.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln::lightmap {
namespace {

/// Faces can share their luxels, so the size of a file does not bound its pages.
constexpr int64_t max_atlas_bytes = int64_t{1} << 32;

/// A face's cell is its luxels, the padding, and more padding up to the alignment.
std::vector<Size> cell_sizes(std::span<const LitFace> faces, int padding, int alignment,
                             const PageRule& rule) {
  std::vector<Size> cells;
  cells.reserve(faces.size());
  for (const LitFace& face : faces) {
    const Size cell{round_up(face.width + 2 * padding, alignment),
                    round_up(face.height + 2 * padding, alignment)};
    if (const int side = std::max(cell.width, cell.height); side > rule.longest_side()) {
      fail(ErrorKind::limit,
           "face {} takes {}x{} luxels with its padding; use --page-size {} or more", face.index,
           cell.width, cell.height, rule.side_for(side));
    }
    cells.push_back(cell);
  }
  return cells;
}

void fill_cell(const LitFace& face, const uint8_t* luxels, int stride, Place corner, Size cell,
               int padding, Image& image) {
  const size_t texel_bytes = image.layout().texel_bytes();
  for (int y = 0; y < cell.height; ++y) {
    const ptrdiff_t row = std::clamp(y - padding, 0, face.height - 1);
    uint8_t* out = image.texel(corner.x, corner.y + y);
    for (int x = 0; x < cell.width; ++x) {
      const int column = std::clamp(x - padding, 0, face.width - 1);
      const uint8_t* luxel = luxels + (row * face.width + column) * stride;
      for (size_t byte = 0; byte < texel_bytes; ++byte) *out++ = luxel[byte];
    }
  }
}

/// For each layer that a page has, the faces on it and where their luxels are.
struct Cell {
  size_t face;
  size_t offset;
};
using PageContents = std::map<size_t, std::vector<Cell>>;

std::vector<PageContents> contents_of(const Lighting& lighting, const Packing& packing) {
  std::vector<PageContents> pages(packing.pages.size());
  int64_t bytes = 0;
  for (size_t face = 0; face < lighting.faces.size(); ++face) {
    const int page = packing.places[face].page;
    const auto [width, height] = packing.pages[page];
    for (const auto& [layer, offset] : lighting.faces[face].luxels) {
      std::vector<Cell>& cells = pages[page][layer];
      if (cells.empty()) bytes += int64_t{width} * height * lighting.layers[layer].stride;
      cells.push_back({face, offset});
    }
  }
  if (bytes > max_atlas_bytes) fail(ErrorKind::limit, "the pages would take over 4 GiB");
  return pages;
}

double total_area(std::span<const Size> sizes) {
  double area = 0;
  for (const Size& size : sizes) area += static_cast<double>(size.width) * size.height;
  return area;
}

}  // namespace

// A face is sampled no nearer than padding + 1/2 to the edge of its cell, and a bilinear sample of
// level k reaches 2^k / 2 from its centre.
int AtlasSettings::level_count() const {
  return mips ? static_cast<int>(std::bit_width(2U * padding + 1)) : 1;
}

Atlas build_atlas(Lighting& lighting, const AtlasSettings& settings) {
  if (lighting.faces.empty()) return {std::move(lighting.pages)};
  const int alignment = settings.block_side << (settings.level_count() - 1);
  const PageRule rule{settings.max_side, std::lcm(4, alignment), settings.power_of_two};
  const std::vector<Size> cells = cell_sizes(lighting.faces, settings.padding, alignment, rule);
  const Packing packing = pack_rectangles(cells, rule);
  const std::vector<PageContents> contents = contents_of(lighting, packing);

  Atlas atlas{std::vector<Page>(contents.size()), packing.places,
              total_area(cells) / total_area(packing.pages)};
  parallel_for(contents.size(), [&](size_t page) {
    const auto [width, height] = packing.pages[page];
    for (const auto& [index, members] : contents[page]) {
      const StoredLayer& layer = lighting.layers[index];
      Image image(width, height, layout_for(layer.encoding, layer.channels));
      for (const auto& [face, offset] : members) {
        fill_cell(lighting.faces[face], &lighting.bytes[offset], layer.stride, packing.places[face],
                  cells[face], settings.padding, image);
      }
      atlas.pages[page].layers.push_back({layer.name, layer.encoding, std::move(image)});
    }
  });
  for (Place& place : atlas.places) {
    place.x += settings.padding;
    place.y += settings.padding;
  }
  return atlas;
}

void map_to_pages(const Lighting& lighting, const Atlas& atlas, Mesh& mesh) {
  for (Surface& surface : mesh.surfaces) {
    const auto face = std::ranges::lower_bound(lighting.faces, surface.face, {}, &LitFace::index);
    if (face == lighting.faces.end() || face->index != surface.face) continue;
    const Place& place = atlas.places[face - lighting.faces.begin()];
    const Page& page = atlas.pages[place.page];
    const glm::vec2 first_centre = glm::vec2(place.x, place.y) + 0.5F;
    const glm::vec2 last_luxel(face->width - 1, face->height - 1);
    surface.page = place.page;
    for (Vertex& vertex : surface.vertices) {
      const glm::vec2 luxel = clamp(vertex.lightmap, glm::vec2(0), last_luxel);
      vertex.lightmap = (first_centre + luxel) / glm::vec2(page.width(), page.height());
    }
  }
}

}  // namespace kiln::lightmap
