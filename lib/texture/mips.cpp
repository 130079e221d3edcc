#include "kiln/texture/mips.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kiln/core/convert.hpp"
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

std::vector<Planes> shrink_each(const std::vector<RowSource>& sources, Size size,
                                Sampling sampling) {
  std::vector<Planes> shrunk(sources.size());
  parallel_for(sources.size(), [&](size_t i) {
    shrunk[i] = shrink(sources[i], size.width, size.height, sampling);
  });
  return shrunk;
}

}  // namespace

std::vector<Size> level_sizes(Size source, const MipSettings& settings, int depth) {
  const int longest = std::max(source.width, source.height);
  const double scale =
      settings.max_size > 0 ? std::min(1.0, static_cast<double>(settings.max_size) / longest) : 1;
  const auto scaled = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  const Size base{scaled(source.width), scaled(source.height)};
  std::vector<Size> sizes{base};
  for (int i = 1; settings.mips && i < full_mip_count(base.width, base.height, depth); ++i) {
    sizes.push_back({mip_size(base.width, i), mip_size(base.height, i)});
  }
  return sizes;
}

void for_each_level(const RowSource& source, const MipSettings& settings,
                    const std::function<void(const RowSource&)>& visit) {
  RowSource rows = source;
  Planes level;
  for (const Size size : level_sizes({source.width, source.height}, settings)) {
    if (size != Size{rows.width, rows.height}) {
      level = shrink(rows, size.width, size.height, settings.sampling);
      rows = rows_of(level);
    }
    visit(rows);
  }
}

Texture build_mips(Texture texture, const MipSettings& settings) {
  Texture::Level source = std::move(texture.levels.front());
  const Size source_size{source[0].width(), source[0].height()};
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
    level = shrink_each(rows, sizes[index], sampling);
    if (depth > 1) level = shrink_depth(level, mip_size(depth, static_cast<int>(index)), sampling);
    rows.resize(level.size());
    std::ranges::transform(level, rows.begin(), rows_of);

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
