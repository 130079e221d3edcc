// Radiance RGBE (Ward, "Real Pixels", Graphics Gems II). A row is kept as four planes of bytes.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "kiln/core/convert.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/images/codecs.hpp"
#include "kiln/formats/images/growing_image.hpp"

namespace kiln {
namespace {

constexpr int exponent_bias = 128 + 8;

bool width_allows_runs(size_t width) { return width >= 8 && width < 32768; }

std::string_view read_line(ByteReader& reader) {
  const size_t start = reader.position();
  while (reader.u8() != '\n') {
  }
  std::string_view line = text_of(reader.view(start, reader.position() - start - 1));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

struct Resolution {
  int64_t width = 0;
  int64_t height = 0;
  bool bottom_up = false;
  bool right_to_left = false;
};

Resolution read_header(ByteReader& reader) {
  for (std::string_view line = read_line(reader); !line.empty(); line = read_line(reader)) {
    if (line.starts_with("FORMAT=") && line.find("rgbe") == std::string_view::npos) {
      fail(ErrorKind::unsupported, "only RGBE Radiance files are supported, not {}", line);
    }
  }
  const std::string_view line = read_line(reader);
  std::vector<std::string_view> words = split(line, ' ');
  std::erase(words, "");
  if (words.size() != 4 || !words[0].ends_with('Y') || !words[2].ends_with('X')) {
    fail(ErrorKind::unsupported, "the Radiance size '{}' is not of the form -Y height +X width",
         line.substr(0, 40));
  }
  Resolution size{.bottom_up = words[0] == "+Y", .right_to_left = words[2] == "-X"};
  std::from_chars(words[1].data(), words[1].data() + words[1].size(), size.height);
  std::from_chars(words[3].data(), words[3].data() + words[3].size(), size.width);
  check_image_size(size.width, size.height);
  return size;
}

[[noreturn]] void fail_overrun() {
  fail(ErrorKind::invalid, "the Radiance data is damaged: a run does not fit its row");
}

void read_planar_runs(ByteReader& reader, Bytes& planes) {
  for (size_t done = 0; done < planes.size();) {
    const uint8_t code = reader.u8();
    const size_t count = code > 128 ? code - 128 : code;
    if (count == 0 || count > planes.size() - done) fail_overrun();
    if (code > 128) {
      std::fill_n(&planes[done], count, reader.u8());
    } else {
      std::ranges::copy(reader.take(count), &planes[done]);
    }
    done += count;
  }
}

/// Whole texels, of which (1, 1, 1, n) repeats the one before.
void read_texels(ByteReader& reader, Bytes& planes) {
  const size_t width = planes.size() / 4;
  int shift = 0;
  for (size_t x = 0; x < width;) {
    const ByteView texel = reader.take(4);
    const bool repeats = x > 0 && texel[0] == 1 && texel[1] == 1 && texel[2] == 1;
    const size_t count = repeats ? size_t{texel[3]} << shift : 1;
    if (count > width - x || shift > 16) fail_overrun();
    for (size_t c = 0; c < 4; ++c) {
      uint8_t* out = &planes[c * width + x];
      std::fill_n(out, count, repeats ? out[-1] : texel[c]);
    }
    shift = repeats ? shift + 8 : 0;
    x += count;
  }
}

void read_row(ByteReader& reader, Bytes& planes) {
  const size_t width = planes.size() / 4;
  const ByteView start = reader.view(reader.position(), 4);
  if (!width_allows_runs(width) || start[0] != 2 || start[1] != 2 || start[2] >= 128) {
    read_texels(reader, planes);
    return;
  }
  if (size_t{start[2]} * 256 + start[3] != width) fail_overrun();
  reader.skip(4);
  read_planar_runs(reader, planes);
}

std::array<uint8_t, 4> pack_rgbe(const float* rgb) {
  std::array<float, 3> values{};
  for (size_t c = 0; c < 3; ++c) values[c] = rgb[c] > 0 ? std::min(rgb[c], 0x1p126F) : 0;
  const float largest = std::ranges::max(values);
  if (largest < 0x1p-120F) return {};
  int exponent = 0;
  if (std::frexp(largest, &exponent) * 256 >= 255.5F) ++exponent;
  const float scale = std::ldexp(256.0F, -exponent);
  const auto mantissa = [&](size_t c) {
    return static_cast<uint8_t>(std::lrint(values[c] * scale));
  };
  return {mantissa(0), mantissa(1), mantissa(2), static_cast<uint8_t>(exponent + 128)};
}

void write_runs(ByteView plane, ByteSink& sink) {
  constexpr size_t shortest_run = 4;
  const auto run_at = [&](size_t at) {
    size_t length = 1;
    while (length < 127 && at + length < plane.size() && plane[at + length] == plane[at]) ++length;
    return length;
  };
  while (!plane.empty()) {
    size_t count = run_at(0);
    if (count >= shortest_run) {
      sink.write(std::array{static_cast<uint8_t>(128 + count), plane[0]});
    } else {
      while (count < 128 && count < plane.size() && run_at(count) < shortest_run) ++count;
      sink.u8(static_cast<uint8_t>(count));
      sink.write(plane.first(count));
    }
    plane = plane.subspan(count);
  }
}

}  // namespace

Image decode_radiance(ByteView bytes) {
  ByteReader reader(bytes, "the Radiance file");
  const Resolution size = read_header(reader);
  std::array<float, 256> steps{};
  for (int e = 1; e < 256; ++e) steps[e] = std::ldexp(1.0F, e - exponent_bias);

  GrowingImage rows(static_cast<int>(size.width), static_cast<int>(size.height),
                    {Channels::rgb, Sample::f32, Content::linear_color});
  const size_t width = size.width;
  Bytes planes(4 * width);
  for (int y = 0; y < size.height; ++y) {
    read_row(reader, planes);
    auto* out = rows.add_row<float>();
    for (size_t x = 0; x < width; ++x) {
      const float step = steps[planes[3 * width + x]];
      for (size_t c = 0; c < 3; ++c) *out++ = static_cast<float>(planes[c * width + x]) * step;
    }
  }
  Image image = std::move(rows).finish();
  if (size.bottom_up) flip_vertically(image);
  if (size.right_to_left) flip_horizontally(image);
  return image;
}

void write_radiance(const Image& image, const Layout& layout, ByteSink& sink) {
  sink.text(fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", image.height(),
                        image.width()));
  const size_t width = image.width();
  const bool runs = width_allows_runs(width);
  Bytes row(4 * width);
  for (int y = 0; y < image.height(); ++y) {
    const Image light = convert_rows(image, y, 1, layout);
    for (size_t x = 0; x < width; ++x) {
      const std::array<uint8_t, 4> texel = pack_rgbe(light.row<float>(0) + 3 * x);
      for (size_t c = 0; c < 4; ++c) row[runs ? c * width + x : 4 * x + c] = texel[c];
    }
    if (!runs) {
      sink.write(row);
      continue;
    }
    sink.number(static_cast<uint32_t>(0x02020000 | width), std::endian::big);
    for (size_t c = 0; c < 4; ++c) write_runs(ByteView(row).subspan(c * width, width), sink);
  }
}

}  // namespace kiln
