#include "kiln/formats/images/indexed.hpp"

#include <algorithm>
#include <cstring>

#include "kiln/core/error.hpp"
#include "kiln/formats/bsp/lumps.hpp"
#include "kiln/formats/images/codecs.hpp"

namespace kiln {
namespace {

using Game = IndexedImage::Game;

constexpr size_t table_bytes = sizeof(ColorTable);
constexpr uint8_t hole_index = 255;
constexpr uint8_t first_glowing_index = 224;

/// Both headers have a name, the width, the height and the offsets of four mips.
struct HeaderShape {
  std::string_view container;
  size_t name_bytes;
  size_t bytes;
};

constexpr HeaderShape mip_header{"mip", 16, 40};
constexpr HeaderShape wal_header{"wal", 32, 100};

/// Neither has a signature, but their first two mips follow the header without a gap.
bool fits(const ByteReader& file, const HeaderShape& shape) {
  if (file.size() < shape.bytes) return false;
  const auto field = [&](size_t i) {
    return uint64_t{file.at<uint32_t>(shape.name_bytes + 4 * i)};
  };
  return field(2) == shape.bytes && field(3) > shape.bytes &&
         field(3) == shape.bytes + field(0) * field(1);
}

ColorTable table_of(ByteView triples) {
  ColorTable table{};
  std::memcpy(table.data(), triples.data(), triples.size());
  return table;
}

/// GoldSrc puts a count and the colours after the last mip.
std::optional<ColorTable> own_colors(const ByteReader& file, const IndexedImage& image) {
  const uint64_t last_mip = file.at<uint32_t>(36);
  const uint64_t end = last_mip + static_cast<uint64_t>(image.width / 8) * (image.height / 8);
  if (last_mip == 0 || end + 2 >= file.size()) return std::nullopt;
  const size_t count = file.at<uint16_t>(end);
  if (count == 0 || count > 256) return std::nullopt;
  if (count < 256 && end + 2 + 3 * count > file.size()) return std::nullopt;  // Only padding.
  return table_of(file.view(end + 2, 3 * count));
}

/// The mean of the solid texels that it is given.
class MeanColor {
 public:
  void add(const uint8_t* texel) {
    if (texel[3] == 0) return;
    for (size_t c = 0; c < sum_.size(); ++c) sum_[c] += texel[c];
    ++count_;
  }

  bool empty() const { return count_ == 0; }

  void store(uint8_t* texel) const {
    for (size_t c = 0; c < sum_.size(); ++c) texel[c] = empty() ? 0 : sum_[c] / count_;
  }

 private:
  std::array<uint64_t, 3> sum_{};
  uint64_t count_ = 0;
};

void color_holes(Image& image) {
  const int width = image.width();
  const int height = image.height();
  MeanColor overall;
  for (size_t i = 0; i < image.texel_count(); ++i) overall.add(image.row(0) + 4 * i);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (image.texel(x, y)[3] != 0) continue;
      MeanColor around;
      for (int i = 0; i < 9; ++i) {
        around.add(image.texel((x + width + i % 3 - 1) % width, (y + height + i / 3 - 1) % height));
      }
      (around.empty() ? overall : around).store(image.texel(x, y));
    }
  }
}

}  // namespace

ColorTable decode_color_table(ByteView bytes) {
  constexpr size_t pcx_header_bytes = 128;
  // Photoshop's .act files may end in a count and an index.
  if (bytes.size() == table_bytes || bytes.size() == table_bytes + 4) {
    return table_of(bytes.first(table_bytes));
  }
  if (looks_like_pcx(bytes) && bytes.size() > pcx_header_bytes + table_bytes && bytes[3] == 8 &&
      bytes[65] == 1) {
    return table_of(bytes.last(table_bytes));
  }
  fail(ErrorKind::invalid,
       "this is no colour table, which is 768 bytes like palette.lmp, or an 8-bit PCX");
}

bool IndexedImage::is_hole(uint8_t index) const {
  return index == hole_index && (game == Game::quake2 || name.starts_with('{'));
}

bool IndexedImage::glows(uint8_t index) const {
  return game == Game::quake && index >= first_glowing_index && !is_hole(index);
}

size_t IndexedImage::hole_count() const {
  return is_hole(hole_index) ? std::ranges::count(indices, hole_index) : 0;
}

size_t IndexedImage::glow_count() const {
  return std::ranges::count_if(indices, [this](uint8_t index) { return glows(index); });
}

std::string_view indexed_container(ByteView bytes) {
  for (const HeaderShape& shape : {mip_header, wal_header}) {
    if (fits({bytes, "the texture"}, shape)) return shape.container;
  }
  return {};
}

IndexedImage parse_indexed(ByteView bytes, std::string_view container) {
  const bool is_wal = container == wal_header.container;
  const HeaderShape& shape = is_wal ? wal_header : mip_header;
  ByteReader file(bytes, "the texture");
  file.require(shape.bytes);
  IndexedImage image{is_wal ? Game::quake2 : Game::quake, bsp::name_at(file, 0, shape.name_bytes)};
  file.seek(shape.name_bytes);
  const uint32_t width = file.u32();
  const uint32_t height = file.u32();
  const uint32_t offset = file.u32();
  check_image_size(width, height);
  if (offset < shape.bytes) fail(ErrorKind::invalid, "the texture has a header, but no texels");
  image.width = static_cast<int>(width);
  image.height = static_cast<int>(height);
  image.indices = file.view(offset, uint64_t{width} * height);
  if (!is_wal) image.colors = own_colors(file, image);
  if (image.colors) image.game = Game::goldsrc;
  return image;
}

Image paint(const IndexedImage& image, const ColorTable& colors) {
  const bool has_holes = image.hole_count() > 0;
  Image painted(image.width, image.height, {has_holes ? Channels::rgba : Channels::rgb});
  uint8_t* out = painted.row(0);
  for (const uint8_t index : image.indices) {
    out = std::ranges::copy(colors[index], out).out;
    if (has_holes) *out++ = index == hole_index ? 0 : 255;
  }
  if (has_holes) color_holes(painted);
  return painted;
}

Image paint_glow(const IndexedImage& image, const ColorTable& colors) {
  Image painted(image.width, image.height, {Channels::rgb});
  uint8_t* out = painted.row(0);
  for (const uint8_t index : image.indices) {
    if (image.glows(index)) std::ranges::copy(colors[index], out);
    out += 3;
  }
  return painted;
}

}  // namespace kiln
