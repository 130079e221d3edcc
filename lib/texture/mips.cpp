#include "kiln/texture/mips.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kiln/core/convert.hpp"
#include "kiln/core/error.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/texture/coverage.hpp"
#include "kiln/texture/resample_kernels.hpp"

namespace kiln {
namespace {

/// The rows of an image as they are filtered.
RowSource filterable(const Image& image) {
  const int channels = image.layout().channel_count();
  return {image.width(), image.height(), channels, [&image, channels](int y, Row row) {
            load_linear_row(image, y, row);
            if (image.layout().has_opacity()) weight_by_opacity(row.slice(0, channels));
          }};
}

/// The reverse of `filterable`.
Image to_image(const Planes& planes, Layout layout, const std::optional<AlphaScale>& alpha_scale) {
  const RowSource rows = rows_of(planes);
  return generate_image(rows.width, rows.height, layout, [&](int y, Row row) {
    rows.load(y, row);
    if (layout.has_opacity()) remove_opacity_weight(row.slice(0, rows.channels));
    if (layout.content == Content::srgb_color) encode_srgb(row.slice(0, layout.color_count()));
    if (alpha_scale)
      alpha_scale->apply({row[layout.color_count()], row[layout.color_count()] + row.width});
  });
}

std::vector<Planes> resample_each(const std::vector<RowSource>& sources, Size size,
                                  Sampling sampling) {
  std::vector<Planes> results(sources.size());
  parallel_for(sources.size(), [&](size_t i) {
    results[i] = resample(sources[i], size.width, size.height, sampling);
  });
  return results;
}

Size shrunk_to(Size source, int max_size) {
  const int longest = std::max(source.width, source.height);
  const double scale = max_size > 0 ? std::min(1.0, static_cast<double>(max_size) / longest) : 1;
  const auto scaled = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  return {scaled(source.width), scaled(source.height)};
}

int side_unit(const MipSettings& settings) {
  return settings.fit == BlockFit::none ? 1 : settings.block_side;
}

/// Before any side grows to whole blocks.
Size limited_size(Size source, const MipSettings& settings) {
  const int unit = side_unit(settings);
  return shrunk_to(source,
                   settings.max_size > 0 ? std::max(settings.max_size / unit, 1) * unit : 0);
}

Size base_size(Size source, const MipSettings& settings) {
  const auto [width, height] = limited_size(source, settings);
  return {round_up(width, side_unit(settings)), round_up(height, side_unit(settings))};
}

RowSource padded(const RowSource& rows, Size size) {
  return {size.width, size.height, rows.channels, [rows](int y, Row row) {
            rows.load(std::min(y, rows.height - 1),
                      {row.data, row.stride, rows.width, row.channels});
            for (int c = 0; c < rows.channels; ++c) {
              std::fill(row[c] + rows.width, row[c] + row.width, row[c][rows.width - 1]);
            }
          }};
}

Image padded(const Image& image, Size size) {
  const RowSource rows = padded({image.width(), image.height(), image.layout().channel_count(),
                                 [&](int y, Row row) { load_row(image, y, row); }},
                                size);
  return generate_image(size.width, size.height, image.layout(), rows.load);
}

/// Level 0 alone, at its final size.
Texture padded(Texture texture, MipSettings settings) {
  const Size source = size_of(texture.base());
  const Size base = base_size(source, settings);
  const Size content = content_size(source, settings);
  if (content == base) return texture;
  if (texture.shape == Shape::cube) {
    fail(ErrorKind::unsupported, "the faces of a cube cannot be padded; use --fit-blocks resize");
  }
  settings.mips = false;
  settings.max_size = std::max(content.width, content.height);
  settings.fit = BlockFit::none;
  texture = build_mips(std::move(texture), settings);
  for (Image& image : texture.levels.front()) image = padded(image, base);
  return texture;
}

}  // namespace

Size content_size(Size source, const MipSettings& settings) {
  return settings.fit == BlockFit::pad ? limited_size(source, settings)
                                       : base_size(source, settings);
}

std::vector<Size> level_sizes(Size source, const MipSettings& settings, int depth) {
  const Size base = base_size(source, settings);
  std::vector<Size> sizes{base};
  for (int i = 1; settings.mips && i < full_mip_count(base.width, base.height, depth); ++i) {
    sizes.push_back({mip_size(base.width, i), mip_size(base.height, i)});
  }
  return sizes;
}

void for_each_level(const RowSource& source, const MipSettings& settings,
                    const std::function<void(const RowSource&)>& visit) {
  const Size source_size{source.width, source.height};
  const std::vector<Size> sizes = level_sizes(source_size, settings);
  const Size content = content_size(source_size, settings);
  RowSource rows = source;
  Planes level;
  const auto hold = [&](Size size) {
    level = resample(rows, size.width, size.height, settings.sampling);
    rows = rows_of(level);
  };
  // A level that is nearly as large as the source is not held in floats.
  if (2 * content.height <= source.height) {
    hold(content);
  } else if (content != source_size) {
    rows = resampled(source, content.width, content.height, settings.sampling);
  }
  if (settings.fit == BlockFit::pad) rows = padded(rows, sizes.front());
  visit(rows);
  for (const Size size : std::span(sizes).subspan(1)) {
    hold(size);
    visit(rows);
  }
}

Texture build_mips(Texture texture, const MipSettings& settings) {
  if (settings.fit == BlockFit::pad) texture = padded(std::move(texture), settings);
  Texture::Level source = std::move(texture.levels.front());
  const Size source_size = size_of(source[0]);
  const Layout layout =
      source[0].layout().with(std::max(source[0].layout().sample, settings.sample));
  const int depth = texture.shape == Shape::volume ? static_cast<int>(source.size()) : 1;
  const std::vector<Size> sizes = level_sizes(source_size, settings, depth);
  const bool keeps_source = sizes.front() == source_size;
  Sampling sampling = settings.sampling;
  if (texture.shape == Shape::cube) sampling.wrap = Wrap::clamp;
  std::optional<Coverage> coverage;
  if (settings.alpha_test && layout.has_alpha())
    coverage = measure_coverage(source, *settings.alpha_test);

  texture.levels.assign(sizes.size(), {});
  std::vector<RowSource> rows(source.size());
  std::ranges::transform(source, rows.begin(), filterable);
  std::vector<Planes> level;
  for (size_t index = keeps_source ? 1 : 0; index < sizes.size(); ++index) {
    level = resample_each(rows, sizes[index], sampling);
    if (depth > 1) level = shrink_depth(level, mip_size(depth, static_cast<int>(index)), sampling);
    rows.resize(level.size());
    std::ranges::transform(level, rows.begin(), rows_of);
    if (!keeps_source) source.clear();  // Level 0 in floats takes four times as much.

    std::optional<AlphaScale> alpha_scale;
    if (coverage) alpha_scale.emplace(level, *coverage);
    texture.levels[index].resize(level.size());
    parallel_for(level.size(), [&](size_t i) {
      texture.levels[index][i] = to_image(level[i], layout, alpha_scale);
    });
  }
  if (keeps_source) texture.levels.front() = std::move(source);
  return texture;
}

}  // namespace kiln
