#include "kiln/texture/normal_map.hpp"

#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/texture/normal_survey.hpp"

namespace kiln {
namespace {

RowSource unit_vectors(const NormalSource& source, int channels) {
  const bool is_signed = holds_signed_vectors(source.image);
  // Or else the strength would turn the rounding of a flat texel into a slope.
  const bool snaps = source.strength > 1 && source.image.layout().sample == Sample::u8;
  return {source.image.width(), source.image.height(), channels, [=](int y, Row row) {
            load_vectors(source.image, y, source.packing, is_signed, row);
            if (snaps) snap_to_flat(row);
            normalize_vectors(row, source.strength, source.flip_green);
          }};
}

/// One texel for each of the normal map's: the mean where `gray` is finer, else the nearest.
Image fitted(const Image& gray, Size size, Sampling sampling) {
  const RowSource rows{gray.width(), gray.height(), 1,
                       [&](int y, Row row) { load_row(gray, y, row); }};
  const Planes coarse = resample(rows, std::min(size.width, gray.width()),
                                 std::min(size.height, gray.height()), sampling);
  const Layout layout{Channels::gray, Sample::u16, Content::data};
  return generate_image(size.width, size.height, layout, [&](int y, Row row) {
    const float* values = coarse.row(y * coarse.height() / size.height)[0];
    for (int x = 0; x < size.width; ++x) row[0][x] = values[x * coarse.width() / size.width];
  });
}

}  // namespace

bool NormalSource::has_height() const { return has_room_for_height(packing) && !is_opaque(image); }

Texture bake_normals(const NormalSource& source, Packing packing, bool keep_height,
                     const MipSettings& settings) {
  const Layout layout{packed_channels(packing, keep_height), settings.sample, Content::normals,
                      Alpha::data};
  Texture texture;
  // The chain carries means at their own length, so each level weighs all texels under it alike.
  for_each_level(unit_vectors(source, keep_height ? 4 : 3), settings, [&](const RowSource& level) {
    texture.levels.emplace_back().push_back(
        generate_image(level.width, level.height, layout, [&](int y, Row row) {
          level.load(y, row);
          normalize_vectors(row);
          pack_vectors(packing, row);
        }));
  });
  return texture;
}

Texture bake_roughness(const NormalSource& source, const Image& roughness,
                       const MipSettings& settings) {
  const RowSource normals = unit_vectors(source, 3);
  const Image given = fitted(roughness, {normals.width, normals.height}, settings.sampling);
  const RowSource both{normals.width, normals.height, 4, [&](int y, Row row) {
                         normals.load(y, row);
                         load_row(given, y, row.slice(3, 1));
                       }};
  const Layout layout{Channels::gray, settings.sample, Content::data};
  Texture texture;
  for_each_level(both, settings, [&](const RowSource& level) {
    texture.levels.emplace_back().push_back(
        generate_image(level.width, level.height, layout, [&](int y, Row row) {
          level.load(y, row);
          widen_roughness(row);
        }));
  });
  return texture;
}

Image light_normals(const NormalSource& source) {
  const RowSource normals = unit_vectors(source, 3);
  return generate_image(normals.width, normals.height, {Channels::gray}, [&](int y, Row row) {
    normals.load(y, row);
    for (int x = 0; x < row.width; ++x) {
      const float facing = -0.5F * row[0][x] + 0.7F * row[1][x] + 0.51F * row[2][x];
      row[0][x] = 0.02F + 0.6F * std::max(facing, 0.0F);
    }
    encode_srgb(row.slice(0, 1));
  });
}

}  // namespace kiln
