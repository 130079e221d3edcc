// kiln-codecs FORMAT QUALITY IMAGE... encodes the images on one thread, and prints the Mpixel/s of
// all together, then each one's psnr or log_rmse. The format "stb_dxt" is that library's BC1, for
// which it prints only the speed.
#include <cmath>
#include <cstring>
#include <ctime>

#define STB_DXT_IMPLEMENTATION
#include <stb_dxt.h>

#include <fstream>

#include "kiln/blocks/tiles.hpp"
#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/core/thread_limit.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/formats/textures/write_texture.hpp"

namespace kiln {
namespace {

void encode_with_stb(const Image& image, const BlockSettings& /*settings*/,
                     std::span<uint8_t> blocks) {
  uint8_t* out = blocks.data();
  for (int row = 0; row < block_rows(image); ++row) {
    for (int column = 0; column < block_columns(image); ++column, out += 8) {
      const auto tile = read_tile<std::array<uint8_t, 4>>(image, column, row);
      stb_compress_dxt_block(out, tile[0].data(), 0, STB_DXT_HIGHQUAL);
    }
  }
}

/// As the peers got it: every texel counts, and only a file in a folder "normal" loses its alpha.
Image load(const std::string& path, const PixelFormat& format) {
  std::ifstream file(path, std::ios::binary);
  const Bytes bytes{std::istreambuf_iterator<char>(file), {}};
  Image image = std::move(decode_texture(bytes).texture.base());
  if (path.find("/normal/") != std::string::npos)
    image = convert(image, image.layout().without_alpha());
  if (!format.is_float()) image.reinterpret(Content::data);
  image.reinterpret(is_opaque(image) ? Alpha::opacity : Alpha::data);
  return convert(image, image.layout().with(format.channels).with(format.sample));
}

/// The best of several runs, of the encoding call alone.
double cpu_seconds(const Image& image, const PixelFormat& format, Quality quality) {
  Bytes blocks(format.image_bytes(image.width(), image.height()));
  double best = INFINITY;
  for (int run = 0; run < 5; ++run) {
    const std::clock_t start = std::clock();
    format.codec.encode(image, {quality}, blocks);
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

double loss(const Image& image, const PixelFormat& format, Quality quality) {
  MemorySink file;
  Distortion distortion;
  write_texture(Texture(image), {.format = &format, .quality = quality}, file, &distortion);
  return distortion.psnr().value_or(distortion.log_rmse().value_or(0));
}

void run(const std::vector<std::string>& arguments) {
  const ThreadLimit one_thread = limit_threads(1);
  const bool is_yardstick = arguments.at(0) == "stb_dxt";
  PixelFormat format = pixel_format(is_yardstick ? "bc1a" : arguments[0]);
  if (is_yardstick) format.codec.encode = encode_with_stb;
  Quality quality = arguments.at(1) == "fast" ? Quality::fast : Quality::normal;
  if (arguments[1] == "best") quality = Quality::best;

  double texels = 0;
  double seconds = 0;
  std::string losses;
  for (const std::string& path : std::span(arguments).subspan(2)) {
    const Image image = load(path, format);
    texels += static_cast<double>(image.texel_count());
    seconds += cpu_seconds(image, format, quality);
    if (!is_yardstick) losses += fmt::format(" {:.5f}", loss(image, format, quality));
  }
  fmt::print("{:.2f}{}\n", texels / seconds / 1e6, losses);
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) try {
  kiln::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
