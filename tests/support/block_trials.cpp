#include "kiln/tests/support/block_trials.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "kiln/core/convert.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

size_t block_count(int width, int height) {
  return static_cast<size_t>(divide_up(width, 4)) * divide_up(height, 4);
}

void draw_block(Blocks kind, Dice& dice, int left, int top, Image& image) {
  if (kind == Blocks::mixed) kind = static_cast<Blocks>(dice.integer(0, 4));
  std::array<std::array<int, 4>, 2> colors{};
  for (auto& color : colors) std::ranges::generate(color, [&] { return dice.integer(0, 255); });
  const int noise = dice.pick({1, 3, 10, 30, 255});
  for (int y = 0; y < std::min(4, image.height() - top); ++y) {
    for (int x = 0; x < std::min(4, image.width() - left); ++x) {
      const int side = dice.integer(0, 1);
      for (int c = 0; c < image.layout().channel_count(); ++c) {
        int value = colors[kind == Blocks::two_colors ? side : 0][c];
        if (kind == Blocks::gradient) value += (colors[1][c] - value) * (2 * x + y) / 18;
        if (kind == Blocks::noisy) value += dice.integer(-noise, noise);
        if (kind == Blocks::extreme) value = dice.pick({0, 0, 1, 254, 255, 255});
        image.texel(left + x, top + y)[c] = std::clamp(value, 0, 255);
      }
    }
  }
}

}  // namespace

Bytes BlockCodec::encode(const Image& image, const BlockSettings& settings) const {
  Bytes blocks(block_count(image.width(), image.height()) * block_bytes, 0xA5);
  encoder(image, settings, blocks);
  return blocks;
}

Image BlockCodec::decode(ByteView blocks, int width, int height, Sample sample) const {
  Image image(width, height, layout().with(sample));
  decoder(blocks, image);
  return image;
}

Image BlockCodec::round_trip(const Image& image, const BlockSettings& settings) const {
  return decode(encode(image, settings), image.width(), image.height(), image.layout().sample);
}

Bytes BlockCodec::random_blocks(size_t count) const {
  Dice dice(1);
  Bytes blocks(count * block_bytes);
  std::ranges::generate(blocks, [&] { return dice.integer(0, 255); });
  return blocks;
}

Image trial_blocks(Blocks kind, int width, int height, Layout layout, unsigned seed) {
  Dice dice(seed);
  Image image(width, height, layout);
  for (int top = 0; top < height; top += 4) {
    for (int left = 0; left < width; left += 4) draw_block(kind, dice, left, top, image);
  }
  return image;
}

Image block_means(const Image& image) {
  return make_image(image.width(), image.height(), image.layout(), [&](int x, int y, int c) {
    double sum = 0;
    for (int i = 0; i < 16; ++i) sum += image.value(x / 4 * 4 + i % 4, y / 4 * 4 + i / 4, c);
    return sum / 16;
  });
}

double psnr_of(const Image& source, const Image& decoded) {
  const int channels = source.layout().channel_count();
  double sum = 0;
  for (int y = 0; y < source.height(); ++y) {
    for (int x = 0; x < source.width(); ++x) {
      for (int c = 0; c < channels; ++c) {
        const double miss = source.value(x, y, c) - decoded.value(x, y, c);
        sum += miss * miss;
      }
    }
  }
  return 10 * std::log10(static_cast<double>(source.texel_count()) * channels / sum);
}

int count_changed_ends(const Image& source, const Image& decoded) {
  int count = 0;
  for (size_t i = 3; i < source.bytes().size(); i += 4) {
    count += source.bytes()[i] % 255 == 0 && decoded.bytes()[i] != source.bytes()[i] ? 1 : 0;
  }
  return count;
}

bool keeps_alpha_tests(const BlockCodec& codec, unsigned seed) {
  const Alpha alpha = seed % 2 == 0 ? Alpha::opacity : Alpha::data;
  const Image image = trial_blocks(Blocks::mixed, 64, 64, codec.layout().with(alpha), seed);
  for (const auto& [cutoff, first] : {std::pair{0.5F, 128}, {0.003F, 1}, {0.2F, 51}, {1.0F, 255}}) {
    const Image decoded = codec.round_trip(image, {qualities[seed % 3], cutoff});
    for (size_t i = 3; i < image.bytes().size(); i += 4) {
      if ((image.bytes()[i] >= first) != (decoded.bytes()[i] >= first)) return false;
    }
  }
  return true;
}

bool encodes_alike_everywhere(const BlockCodec& codec, const Image& image,
                              const BlockSettings& settings) {
  Bytes first;
  with_threads(1, [&] { first = codec.encode(image, settings); });
  bool alike = true;
  on_every_target(
      [&] { with_threads(3, [&] { alike &= codec.encode(image, settings) == first; }); });
  return alike;
}

std::vector<Image> codec_corpus(std::string_view kind, Channels channels) {
  const std::map<std::string_view, std::vector<std::string_view>> files{
      {"colour",
       {"pairs/basictrim1a_d.png", "pairs/ceiling02_d.png", "pairs/comp1a_d.png",
        "pairs/crate1a_d.png", "pairs/floor05_d.png", "pairs/panels01a_d.png",
        "legacy/desertfactory_metal_barrel01_bulletholes.tga", "legacy/dsi_weapspawn01.tga"}},
      {"alpha",
       {"alpha/cobweb1.tga", "legacy/cosmo_trim_leaves2.tga", "legacy/cosmo_sfx_orb_b1c.tga"}},
      {"normal",
       {"normal/pk02_floor05_n.png", "normal/egyptsoc_floor_block01b_norm.tga",
        "normal/nex_rlgun_norm.tga"}}};
  std::vector<Image> images;
  for (const std::string_view file : files.at(kind)) {
    Image image = load_image(corpus() / "textures" / file);
    if (kind != "alpha") image = convert(image, image.layout().without_alpha());
    images.push_back(convert(image, image.layout().with(channels).with(Sample::u8)));
  }
  return images;
}

double mean_psnr(const BlockCodec& codec, const std::vector<Image>& images, Quality quality,
                 Sample decoded) {
  double sum = 0;
  for (const Image& image : images) {
    const Bytes blocks = codec.encode(image, {.quality = quality});
    sum += psnr_of(image, codec.decode(blocks, image.width(), image.height(), decoded));
  }
  return sum / static_cast<double>(images.size());
}

}  // namespace kiln::test
