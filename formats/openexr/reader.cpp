#include "kiln/formats/openexr/reader.hpp"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfRgbaYca.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cmath>

#include "kiln/core/convert.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/openexr/channel_choice.hpp"
#include "kiln/ibl/sphere.hpp"

namespace kiln {
namespace {

class MemoryInput final : public Imf::IStream {
 public:
  explicit MemoryInput(ByteView bytes) : IStream("image.exr"), bytes_(bytes) {}

  bool read(char* into, int count) override {
    if (place_ > bytes_.size() || static_cast<size_t>(count) > bytes_.size() - place_) {
      throw Iex::InputExc("the file is truncated");
    }
    std::copy_n(bytes_.data() + place_, count, into);
    place_ += count;
    return place_ < bytes_.size();
  }
  uint64_t tellg() override { return place_; }
  void seekg(uint64_t place) override { place_ = place; }

 private:
  ByteView bytes_;
  uint64_t place_ = 0;
};

struct Picture {
  int part = 0;
  ChannelChoice choice;
};

std::vector<std::string> channel_names(const Imf::Header& header) {
  std::vector<std::string> names;
  for (auto each = header.channels().begin(); each != header.channels().end(); ++each) {
    names.emplace_back(each.name());
  }
  return names;
}

Picture find_picture(const Imf::MultiPartInputFile& file, Warnings& warnings) {
  Picture best;
  size_t channel_count = 0;
  for (int part = 0; part < file.parts(); ++part) {
    const Imf::Header& header = file.header(part);
    const std::vector<std::string> names = channel_names(header);
    channel_count += names.size();
    if (header.hasType() && !Imf::isImage(header.type())) continue;
    ChannelChoice choice = choose_channels(names);
    if (choice.is_better_than(best.choice)) best = {part, std::move(choice)};
  }
  if (best.choice.kind == ChannelChoice::Kind::none) {
    fail(ErrorKind::unsupported, "deep EXR images are not supported; flatten it first");
  }
  std::vector<std::string> used = best.choice.names;
  std::erase(used, "");
  const std::string list = printable(list_in_words(used, "and"));
  if (used.size() < channel_count) {
    warnings.push_back(fmt::format("of its {} channels, Kiln reads only {}", channel_count, list));
  } else if (best.choice.kind == ChannelChoice::Kind::unknown) {
    warnings.push_back(fmt::format("its channels name no colours, and are read as {}", list));
  }
  return best;
}

Image image_for(const Imath::Box2i& window, Channels channels) {
  const int64_t width = int64_t{window.max.x} - window.min.x + 1;
  const int64_t height = int64_t{window.max.y} - window.min.y + 1;
  check_image_size(width, height);
  return {static_cast<int>(width),
          static_cast<int>(height),
          {channels, Sample::f32, Content::linear_color}};
}

/// A subsampled channel is read into the image's top left corner. This spreads it over the whole.
void enlarge(Image& image, size_t index, const Imf::Channel& channel) {
  if (channel.xSampling == 1 && channel.ySampling == 1) return;
  for (int y = image.height() - 1; y >= 0; --y) {
    for (int x = image.width() - 1; x >= 0; --x) {
      image.texel<float>(x, y)[index] =
          image.texel<float>(x / channel.xSampling, y / channel.ySampling)[index];
    }
  }
}

Image read_channels(Imf::InputPart part, const ChannelChoice& choice) {
  const Imath::Box2i window = part.header().dataWindow();
  const Imf::ChannelList& list = part.header().channels();
  Image image = image_for(window, choice.channels);
  Imf::FrameBuffer frame;
  for (size_t i = 0; i < choice.names.size(); ++i) {
    if (const Imf::Channel* channel = list.findChannel(choice.names[i])) {
      frame.insert(choice.names[i],
                   Imf::Slice::Make(Imf::FLOAT, image.row<float>(0) + i, window,
                                    image.layout().texel_bytes(), image.row_bytes(),
                                    channel->xSampling, channel->ySampling));
    }
  }
  part.setFrameBuffer(frame);
  part.readPixels(window.min.y, window.max.y);
  for (size_t i = 0; i < choice.names.size(); ++i) {
    if (const Imf::Channel* channel = list.findChannel(choice.names[i]))
      enlarge(image, i, *channel);
  }
  return image;
}

Imf::Chromaticities primaries_of(const Imf::Header& header) {
  return Imf::hasChromaticities(header) ? Imf::chromaticities(header) : Imf::Chromaticities();
}

/// RY is (R - Y) / Y, and BY likewise.
void chroma_to_rgb(Image& image, const Imf::Header& header) {
  const Imath::V3f weights = Imf::RgbaYca::computeYw(primaries_of(header));
  auto* texel = image.row<float>(0);
  for (size_t i = 0; i < image.texel_count(); ++i, texel += image.layout().channel_count()) {
    const float luminance = texel[1];
    texel[0] = (texel[0] + 1) * luminance;
    texel[2] = (texel[2] + 1) * luminance;
    texel[1] = (luminance - texel[0] * weights.x - texel[2] * weights.z) / weights.y;
  }
}

/// Whether the chroma is laid out as OpenEXR's own filter for it expects.
bool has_usual_chroma(const Imf::Header& header, const Picture& picture) {
  const auto is_sampled = [&](const char* name, int step) {
    const Imf::Channel* channel = header.channels().findChannel(name);
    return channel != nullptr && channel->xSampling == step && channel->ySampling == step;
  };
  return picture.choice.is_chroma && picture.part == 0 && picture.choice.layer.empty() &&
         is_sampled("Y", 1) && is_sampled("RY", 2) && is_sampled("BY", 2);
}

Image read_usual_chroma(ByteView bytes, Channels channels) {
  MemoryInput memory(bytes);
  Imf::RgbaInputFile file(memory, 0);
  const Imath::Box2i window = file.dataWindow();
  Image image = image_for(window, channels);
  std::vector<Imf::Rgba> row(image.width());
  file.setFrameBuffer(Imf::ComputeBasePointer(row.data(), {window.min.x, 0}, image.width()), 1, 0);
  for (int y = 0; y < image.height(); ++y) {
    file.readPixels(window.min.y + y);
    auto* out = image.row<float>(y);
    for (const Imf::Rgba& texel : row) {
      const std::array<float, 4> values{texel.r, texel.g, texel.b, texel.a};
      out = std::copy_n(values.begin(), image.layout().channel_count(), out);
    }
  }
  return image;
}

/// An EXR may store only part of its picture, or more than all of it.
Image in_display_window(Image stored, const Imf::Header& header) {
  const Imath::Box2i& data = header.dataWindow();
  const Imath::Box2i& display = header.displayWindow();
  if (data == display) return stored;
  Image shown = image_for(display, stored.layout().channels);
  const int left = std::max(data.min.x, display.min.x);
  const int right = std::min(data.max.x, display.max.x);
  const int last = std::min(data.max.y, display.max.y);
  for (int y = std::max(data.min.y, display.min.y); y <= last && left <= right; ++y) {
    std::copy_n(stored.texel(left - data.min.x, y - data.min.y),
                (right - left + 1) * stored.layout().texel_bytes(),
                shown.texel(left - display.min.x, y - display.min.y));
  }
  return shown;
}

/// OpenEXR turns its faces another way than a GPU does, and has their outer texels' centres on the
/// cube's edges. So each face is sampled anew, bilinearly.
Texture cube_of(const Image& strip) {
  const Imath::Box2i window({0, 0}, {strip.width() - 1, strip.height() - 1});
  const int side = Imf::CubeMap::sizeOfFace(window);
  const SphereGrid grid = SphereGrid::of(Projection::cube, side);
  const auto sample = [&](const Texel& at, Row row) {
    const glm::vec3 direction = grid.centre(at);
    Imf::CubeMapFace face{};
    Imath::V2f in_face;
    Imf::CubeMap::faceAndPixelPosition({direction.x, direction.y, direction.z}, window, face,
                                       in_face);
    const Imath::V2f place = Imf::CubeMap::pixelPosition(face, window, in_face);
    const int x = static_cast<int>(place.x);
    const int y = static_cast<int>(place.y);
    const int right = std::min(x + 1, side - 1);
    const int below = std::min(y + 1, (face + 1) * side - 1);
    const auto mix = [](float a, float b, float t) { return t > 0 ? a * (1 - t) + b * t : a; };
    for (int c = 0; c < strip.layout().channel_count(); ++c) {
      const auto along = [&](int line) {
        return mix(strip.texel<float>(x, line)[c], strip.texel<float>(right, line)[c],
                   place.x - static_cast<float>(x));
      };
      row[c][at.x] = mix(along(y), along(below), place.y - static_cast<float>(y));
    }
  };
  Texture cube;
  cube.shape = Shape::cube;
  Texture::Level& faces = cube.levels.emplace_back();
  for (int face = 0; face < 6; ++face) {
    faces.push_back(generate_image(side, side, strip.layout(), [&](int y, Row row) {
      for (int x = 0; x < side; ++x) sample({face, x, y}, row);
    }));
  }
  return cube;
}

bool has_other_primaries(const Imf::Header& header) {
  const Imf::Chromaticities own = primaries_of(header);
  const Imf::Chromaticities usual;
  return std::max({(own.red - usual.red).length(), (own.green - usual.green).length(),
                   (own.blue - usual.blue).length()}) > 0.02F;
}

DecodedTexture decode(ByteView bytes) {
  MemoryInput memory(bytes);
  Imf::MultiPartInputFile file(memory, 0);
  DecodedTexture decoded{.container = "exr"};
  const Picture picture = find_picture(file, decoded.warnings);
  const Imf::Header& header = file.header(picture.part);
  if (!file.partComplete(picture.part)) throw Iex::InputExc("some of its rows are missing");

  const bool is_filtered = has_usual_chroma(header, picture);
  Image image = is_filtered ? read_usual_chroma(bytes, picture.choice.channels)
                            : read_channels({file, picture.part}, picture.choice);
  if (picture.choice.is_chroma && !is_filtered) chroma_to_rgb(image, header);
  if (has_other_primaries(header) && !image.layout().is_gray()) {
    decoded.warnings.emplace_back(
        "its primaries are not sRGB's, and its colours are not converted");
  }
  const bool is_cube = Imf::hasEnvmap(header) && Imf::envmap(header) == Imf::ENVMAP_CUBE;
  if (is_cube && image.height() == 6 * image.width()) {
    decoded.texture = cube_of(image);
    return decoded;
  }
  if (is_cube)
    decoded.warnings.emplace_back("it is marked as a cube but is not 1:6, so it stays flat");
  decoded.texture = Texture(in_display_window(std::move(image), header));
  return decoded;
}

}  // namespace

DecodedTexture decode_exr(ByteView bytes) try {
  // OpenEXR allocates by the size that a header declares.
  Imf::Header::setMaxImageSize(max_image_side, max_image_side);
  Imf::Header::setMaxTileSize(max_image_side, max_image_side);
  return decode(bytes);
} catch (const Iex::BaseExc& error) {
  // Its exceptions have no kinds that tell these apart.
  const std::string cause = printable(error.what());
  const auto says = [&](const char* words) { return cause.find(words) != std::string::npos; };
  if (says("exceeds the maximum")) fail(ErrorKind::limit, "the EXR file is too large: {}", cause);
  if (says("Unknown compression") || says("Cannot read version") || says("unrecognized flags")) {
    fail(ErrorKind::unsupported, "this EXR file needs a newer OpenEXR than Kiln has: {}", cause);
  }
  fail(ErrorKind::invalid, "the EXR data is truncated or damaged: {}", cause);
}

}  // namespace kiln
