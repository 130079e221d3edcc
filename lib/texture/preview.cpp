#include "kiln/texture/preview.hpp"

#include <stb_easy_font.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/texture/mips.hpp"

namespace kiln {
namespace {

constexpr Layout display_layout{Channels::rgb};
constexpr uint8_t background = 40;
constexpr uint8_t ink = 230;
constexpr int gap = 8;
constexpr int label_height = 14;

Image blank(int width, int height) {
  Image image(width, height, display_layout);
  std::ranges::fill(image.bytes(), background);
  return image;
}

void paste(const Image& image, int left, int top, Image& canvas) {
  for (int y = 0; y < image.height(); ++y) {
    std::copy_n(image.row(y), image.row_bytes(), canvas.texel(left, top + y));
  }
}

/// Unchanged up to a knee, and from there on approaching 1.
float roll_off(float light) {
  constexpr float knee = 0.6F;
  const float over = std::max(light - knee, 0.0F);
  return std::min(light, knee) + (1 - knee) * over / (over + 1 - knee);
}

Image enlarged(const Image& image, int factor) {
  Image large(image.width() * factor, image.height() * factor, image.layout());
  for (int y = 0; y < large.height(); ++y) {
    for (int x = 0; x < large.width(); ++x) {
      std::copy_n(image.texel(x / factor, y / factor), image.layout().texel_bytes(),
                  large.texel(x, y));
    }
  }
  return large;
}

/// The font's characters, one for each of the label's.
std::string in_font(std::string_view label) {
  std::string text;
  for (const char letter : label) {
    if ((letter & 0xC0) != 0x80) text += letter >= ' ' && letter <= '~' ? letter : '?';
  }
  return text;
}

int label_width(std::string_view label) { return stb_easy_font_width(in_font(label).data()); }

void draw_label(std::string_view label, int left, int top, Image& canvas) {
  struct Corner {
    float x, y, z;
    uint32_t color;
  };
  constexpr size_t most_strokes = 16;  // Of one character; each is a rectangle.
  std::string text = in_font(label);
  std::vector<std::array<Corner, 4>> strokes(most_strokes * text.size());
  strokes.resize(stb_easy_font_print(static_cast<float>(left), static_cast<float>(top), text.data(),
                                     nullptr, strokes.data(),
                                     static_cast<int>(bytes_of(strokes).size())));
  for (const auto& corners : strokes) {
    const int right = std::min(static_cast<int>(corners[2].x), canvas.width());
    for (auto y = static_cast<int>(corners[0].y); y < static_cast<int>(corners[2].y); ++y) {
      for (auto x = static_cast<int>(corners[0].x); x < right; ++x)
        std::fill_n(canvas.texel(x, y), 3, ink);
    }
  }
}

}  // namespace

Image for_display(const Image& image) {
  const Layout& layout = image.layout();
  const bool is_light = layout.content == Content::linear_color;
  const bool is_bright =
      is_light && std::ranges::any_of(measure_channels(image),
                                      [](const ChannelRange& range) { return range.max > 1.001F; });
  return generate_image(image.width(), image.height(), display_layout, [&](int y, Row row) {
    load_rgba_row(image, y, row);
    for (int c = 0; c < 3 && is_bright; ++c)
      std::transform(row[c], row[c] + row.width, row[c], roll_off);
    if (is_light) encode_srgb(row.slice(0, 3));
    for (int x = 0; x < row.width && layout.has_opacity(); ++x) {
      const float checker = (x / 8 + y / 8) % 2 == 0 ? 0.35F : 0.5F;
      for (int c = 0; c < 3; ++c) row[c][x] = std::lerp(checker, row[c][x], row[3][x]);
    }
  });
}

Image fit_for_display(const Image& image, int side) {
  const int longest = std::max(image.width(), image.height());
  if (longest <= side) return for_display(enlarged(image, side / longest));
  return for_display(
      build_mips(Texture(image), {.sampling = {Wrap::clamp}, .mips = false, .max_size = side})
          .base());
}

Image arrange_mips(std::span<const Image> levels) {
  constexpr int least_side = 256;
  constexpr int spacing = 2;
  const int factor = std::max(1, least_side / std::max(levels[0].width(), levels[0].height()));
  const int column = levels[0].width() * factor + spacing;
  int column_height = -spacing;
  for (const Image& level : levels.subspan(1)) column_height += level.height() * factor + spacing;
  Image canvas = blank(levels.size() > 1 ? column + levels[1].width() * factor : column - spacing,
                       std::max(levels[0].height() * factor, column_height));
  paste(for_display(enlarged(levels[0], factor)), 0, 0, canvas);
  int top = 0;
  for (const Image& level : levels.subspan(1)) {
    paste(for_display(enlarged(level, factor)), column, top, canvas);
    top += level.height() * factor + spacing;
  }
  return canvas;
}

Image contact_sheet(std::span<const Panel> panels, int columns) {
  std::vector<int> lefts(columns + 1);
  std::vector<int> tops(divide_up<size_t>(panels.size(), columns) + 1);
  // Each entry first holds the size of the column or row before it.
  for (size_t i = 0; i < panels.size(); ++i) {
    const auto& [label, image] = panels[i];
    int& width = lefts[i % columns + 1];
    int& height = tops[i / columns + 1];
    width = std::max({width, image.width() + gap, label_width(label) + gap});
    height = std::max(height, label_height + image.height() + gap);
  }
  for (std::vector<int>* edges : {&lefts, &tops}) {
    edges->front() = gap;
    std::partial_sum(edges->begin(), edges->end(), edges->begin());
  }
  Image sheet = blank(lefts.back(), tops.back());
  for (size_t i = 0; i < panels.size(); ++i) {
    draw_label(panels[i].label, lefts[i % columns], tops[i / columns], sheet);
    paste(for_display(panels[i].image), lefts[i % columns], tops[i / columns] + label_height,
          sheet);
  }
  return sheet;
}

}  // namespace kiln
