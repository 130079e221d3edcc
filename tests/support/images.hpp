#pragma once

#include <functional>
#include <vector>

#include "kiln/formats/os/path.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/formats/textures/write_texture.hpp"

namespace kiln::test {

/// From `value(x, y, channel)`, in 0..1 for integer samples. It shares no code with rows.cpp.
Image make_image(int width, int height, Layout layout,
                 const std::function<double(int, int, int)>& value);

/// 8-bit samples, written out.
Image image_of(int width, int height, Layout layout, const Bytes& samples);

/// Every texel the same. One value for each channel.
Image solid_image(int width, int height, Layout layout, const std::vector<double>& color);

/// Unrelated values in 0..1.
Image noise_image(int width, int height, Layout layout, unsigned seed = 1);

/// Slow waves in 0.1..0.9, which block compression follows well.
Image smooth_image(int width, int height, Layout layout, double phase = 0);

/// The samples of an 8-bit image, or of one texel, in a form that Catch2 prints.
std::vector<int> samples_of(const Image& image);
std::vector<int> texel_of(const Image& image, int x, int y);

/// Between stored values, both images taken as RGBA. Infinite if the sizes differ.
double max_difference(const Image& a, const Image& b);
double rms_difference(const Image& a, const Image& b);

double mean_of(const Image& image, int channel);

Bytes encode(const Texture& texture, const EncodeOptions& options);
DecodedTexture load_texture(const Path& path);
Image load_image(const Path& path);

}  // namespace kiln::test
