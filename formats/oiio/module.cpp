#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "kiln/core/convert.hpp"
#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/oiio/oiio.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln {
namespace {

using OIIO::TypeDesc;

/// Unless told so, OpenImageIO multiplies by alpha as it reads and divides as it writes.
constexpr const char* straight_alpha = "oiio:UnassociatedAlpha";

void configure_once() {
  // Jobs run side by side, under Kiln's own limit on threads.
  [[maybe_unused]] static const bool done =
      OIIO::attribute("threads", 1) && OIIO::attribute("exr_threads", -1);
}

TypeDesc type_of(Sample sample) {
  if (sample == Sample::f32) return TypeDesc::FLOAT;
  return sample == Sample::u8 ? TypeDesc::UINT8 : TypeDesc::UINT16;
}

/// Which of a file's channels make the image.
struct Selection {
  Layout layout;
  std::vector<int> sources;  ///< For each channel of the layout; -1 leaves it zero.
};

Selection select_channels(const OIIO::ImageSpec& spec, std::string_view format) {
  if (format == "tiff" && spec.nchannels > 4 &&
      spec.get_int_attribute("tiff:PhotometricInterpretation") == 5) {
    fail(ErrorKind::unsupported, "CMYK with alpha is not supported; save it as RGB");
  }
  int alpha = spec.alpha_channel;
  std::vector<int> sources;
  for (int i = 0; i < spec.nchannels; ++i) {
    if (i != alpha && (i != spec.z_channel || spec.nchannels == 1)) sources.push_back(i);
  }
  // Paint programs save alpha as one more channel, without saying what it is.
  const bool names_count = format == "openexr" || format == "dds";
  if (alpha < 0 && !names_count && (sources.size() == 2 || sources.size() == 4)) {
    alpha = sources.back();
    sources.pop_back();
  }
  const bool only_rg = sources.size() == 2 && alpha < 0;
  if (sources.size() > 1 && !only_rg) sources.resize(3, -1);
  if (alpha >= 0) sources.push_back(alpha);

  Layout layout{only_rg ? Channels::rg : picture_channels(static_cast<int>(sources.size())),
                spec.format.size() == 1 ? Sample::u8 : Sample::u16};
  if (spec.format.is_floating_point())
    layout = layout.with(Sample::f32).with(Content::linear_color);
  return {layout, sources};
}

/// For the readers that take only a file's name. It has none in any folder.
class NamelessFile {
 public:
  std::string fill(ByteView bytes) {
    file_.reset(std::tmpfile());
    if (!file_ || std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1 ||
        std::fflush(file_.get()) != 0) {
      fail(ErrorKind::io, "no temporary copy could be made: {}", describe_errno(errno));
    }
    return "/dev/fd/" + std::to_string(fileno(file_.get()));
  }

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
};

[[noreturn]] void fail_reading(const OIIO::ImageInput& input) {
  std::string cause = input.geterror();
  cause = cause.empty() ? "its reader gave up" : cause.substr(0, cause.find('\n'));
  if (fold_case(cause).find("unsupported") != std::string::npos) {
    fail(ErrorKind::unsupported, "this kind of {} cannot be read ({}); save it another way",
         input.format_name(), cause);
  }
  fail(ErrorKind::invalid, "the {} data is truncated or damaged: {}", input.format_name(), cause);
}

Image read_texels(OIIO::ImageInput& input, const OIIO::ImageSpec& spec) {
  const Selection selection = select_channels(spec, input.format_name());
  const Layout& layout = selection.layout;
  Image image(spec.width, spec.height, layout);
  const auto read = [&](int first, int count, size_t into) {
    // Some readers report a truncated file only through the pending error.
    if (!input.read_image(0, 0, first, first + count, type_of(layout.sample),
                          image.row(0) + into * layout.sample_bytes(),
                          static_cast<OIIO::stride_t>(layout.texel_bytes())) ||
        input.has_error()) {
      fail_reading(input);
    }
  };
  // Channels that follow one another, as nearly all do, are read in one pass.
  const std::vector<int>& sources = selection.sources;
  for (size_t first = 0, end = 1; first < sources.size(); first = end++) {
    if (sources[first] < 0) continue;
    while (end < sources.size() && sources[end] == sources[end - 1] + 1) ++end;
    read(sources[first], static_cast<int>(end - first), first);
  }
  return image;
}

Image decode(ByteView bytes, const std::string& format) {
  configure_once();
  OIIO::Filesystem::IOMemReader memory(const_cast<uint8_t*>(bytes.data()), bytes.size());
  NamelessFile copy;
  const auto input = OIIO::ImageInput::create(format);
  if (!input) fail(ErrorKind::unsupported, "OpenImageIO cannot read it: {}", OIIO::geterror());
  const bool from_memory = input->supports("ioproxy") != 0 && input->set_ioproxy(&memory);
  OIIO::ImageSpec config;
  config.attribute(straight_alpha, 1);
  OIIO::ImageSpec spec;
  if (!input->open(from_memory ? "image." + format : copy.fill(bytes), spec, config)) {
    fail_reading(*input);
  }
  if (spec.deep || spec.depth > 1 || spec.nchannels < 1) {
    fail(ErrorKind::unsupported, "deep and volume images are not supported in this format");
  }
  return read_texels(*input, spec);
}

void encode(const Image& image, const Layout& layout, const std::string& format, ByteSink& sink) {
  configure_once();
  OIIO::ImageSpec spec(image.width(), image.height(), layout.channel_count(),
                       type_of(layout.sample));
  if (layout.is_gray()) spec.channelnames.front() = "Y";
  if (layout.has_alpha()) {
    spec.alpha_channel = layout.color_count();
    spec.channelnames.back() = "A";
  }
  spec.attribute(straight_alpha, 1);
  spec.attribute("compression", "zip");
  spec.attribute("DateTime", "1970:01:01 00:00:00");  // Otherwise it stamps the time.

  Bytes file;
  file.reserve(spec.image_bytes());  // Growing would hold it twice; unused pages cost nothing.
  OIIO::Filesystem::IOVecOutput memory(file);
  const auto output = OIIO::ImageOutput::create(format);
  bool good = output && output->set_ioproxy(&memory) && output->open("image." + format, spec);
  constexpr int band_rows = 64;
  for (int y = 0; good && y < image.height(); y += band_rows) {
    const Image band = convert_rows(image, y, std::min(band_rows, image.height() - y), layout);
    good = output->write_scanlines(y, y + band.height(), 0, type_of(layout.sample), band.row(0));
  }
  if (!good || !output->close()) {
    fail(ErrorKind::internal, "OpenImageIO cannot write it: {}",
         output ? output->geterror() : OIIO::geterror());
  }
  sink.write(file);
}

}  // namespace
}  // namespace kiln

extern "C" const kiln::OiioCodec kiln_oiio_codec{kiln::decode, kiln::encode};
