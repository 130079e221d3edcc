#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include <cerrno>
#include <cstdio>
#include <memory>

#include "kiln/core/error.hpp"
#include "kiln/formats/files/path.hpp"
#include "kiln/formats/oiio/oiio.hpp"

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

Layout layout_of(const OIIO::ImageSpec& spec, std::string_view format) {
  const int colors = spec.nchannels < 3 ? 1 : 3;
  Layout layout{picture_channels(spec.alpha_channel == colors ? colors + 1 : colors)};
  if (spec.nchannels == 2 && spec.alpha_channel < 0) {
    // TGA's reader names gray and alpha R and G.
    layout.channels = format == "targa" ? Channels::gray_alpha : Channels::rg;
  }
  if (spec.format.is_floating_point()) return layout.with(Sample::f32).with(Content::linear_color);
  return layout.with(spec.format.size() == 1 ? Sample::u8 : Sample::u16);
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

[[noreturn]] void fail_damaged(const OIIO::ImageInput& input) {
  const std::string cause = input.geterror();
  fail(ErrorKind::invalid, "the {} data is truncated or damaged: {}", input.format_name(),
       cause.empty() ? "its reader gave up" : cause.substr(0, cause.find('\n')));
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
    fail_damaged(*input);
  }
  if (spec.deep || spec.depth > 1 || spec.nchannels < 1) {
    fail(ErrorKind::unsupported, "deep and volume images are not supported in this format");
  }
  const Layout layout = layout_of(spec, input->format_name());
  Image image(spec.width, spec.height, layout);
  // Some readers report a truncated file only through the pending error.
  if (!input->read_image(0, 0, 0, layout.channel_count(), type_of(layout.sample), image.row(0)) ||
      input->has_error()) {
    fail_damaged(*input);
  }
  return image;
}

void encode(const Image& image, const std::string& format, bool half, ByteSink& sink) {
  configure_once();
  const Layout& layout = image.layout();
  OIIO::ImageSpec spec(image.width(), image.height(), layout.channel_count(),
                       half ? TypeDesc::HALF : type_of(layout.sample));
  if (layout.is_gray()) spec.channelnames.front() = "Y";
  if (layout.has_alpha()) {
    spec.alpha_channel = layout.color_count();
    spec.channelnames.back() = "A";
  }
  spec.attribute(straight_alpha, 1);
  spec.attribute("compression", "zip");
  spec.attribute("DateTime", "1970:01:01 00:00:00");  // Otherwise it stamps the time.

  OIIO::Filesystem::IOVecOutput memory;
  const auto output = OIIO::ImageOutput::create(format);
  if (!output || !output->set_ioproxy(&memory) || !output->open("image." + format, spec) ||
      !output->write_image(type_of(layout.sample), image.row(0)) || !output->close()) {
    fail(ErrorKind::internal, "OpenImageIO cannot write it: {}",
         output ? output->geterror() : OIIO::geterror());
  }
  sink.write(memory.buffer());
}

}  // namespace
}  // namespace kiln

extern "C" const kiln::OiioCodec kiln_oiio_codec{kiln::decode, kiln::encode};
