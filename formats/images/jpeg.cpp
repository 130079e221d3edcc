#include <cstdio>  // jpeglib.h needs FILE.

#include <jpeglib.h>

#include <jerror.h>

#include <array>
#include <memory>

#include "kiln/core/convert.hpp"
#include "kiln/formats/images/codecs.hpp"
#include "kiln/formats/images/growing_image.hpp"

namespace kiln {
namespace {

std::string message_of(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  jpeg->err->format_message(jpeg, text.data());
  return text.data();
}

/// libjpeg requires that this never returns. It holds nothing that unwinding would leak.
[[noreturn]] void on_error(j_common_ptr jpeg) {
  fail(ErrorKind::invalid, "the JPEG data is truncated or damaged: {}", message_of(jpeg));
}

/// libjpeg only warns when it makes up missing pixels. Here that is an error.
void on_message(j_common_ptr jpeg, int level) {
  if (level >= 0) return;
  const int code = jpeg->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
      code == JWRN_MUST_RESYNC) {
    on_error(jpeg);
  }
  if (jpeg->err->num_warnings++ == 0) {
    static_cast<Warnings*>(jpeg->client_data)->push_back(message_of(jpeg));
  }
}

/// Without a colour profile. Adobe's programs, whose marker says so, store the inks inverted.
void inks_to_rgb(ByteView inks, bool inverted, uint8_t* rgb) {
  const int flip = inverted ? 0 : 255;
  for (size_t at = 0; at < inks.size(); at += 4) {
    for (size_t c = 0; c < 3; ++c) {
      *rgb++ = static_cast<uint8_t>(((inks[at + c] ^ flip) * (inks[at + 3] ^ flip) + 127) / 255);
    }
  }
}

/// Passes libjpeg's output on, a buffer at a time.
class SinkDestination : public jpeg_destination_mgr {
 public:
  explicit SinkDestination(ByteSink& sink) : jpeg_destination_mgr(), sink_(sink) {
    init_destination = [](j_compress_ptr jpeg) { of(jpeg).drain(0); };
    empty_output_buffer = [](j_compress_ptr jpeg) -> boolean {
      of(jpeg).drain(buffer_bytes);
      return TRUE;
    };
    term_destination = [](j_compress_ptr jpeg) {
      of(jpeg).drain(buffer_bytes - jpeg->dest->free_in_buffer);
    };
  }

 private:
  static constexpr size_t buffer_bytes = 1 << 16;

  static SinkDestination& of(j_compress_ptr jpeg) {
    return *static_cast<SinkDestination*>(jpeg->dest);
  }

  void drain(size_t count) {
    sink_.write(ByteView(buffer_).first(count));
    next_output_byte = buffer_.data();
    free_in_buffer = buffer_bytes;
  }

  ByteSink& sink_;
  Bytes buffer_ = Bytes(buffer_bytes);
};

}  // namespace

Image decode_jpeg(ByteView bytes, Warnings& warnings) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = on_error;
  errors.emit_message = on_message;
  jpeg.client_data = &warnings;
  jpeg_create_decompress(&jpeg);
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(
      &jpeg, jpeg_destroy_decompress);

  jpeg_mem_src(&jpeg, bytes.data(), bytes.size());
  jpeg_read_header(&jpeg, TRUE);
  check_image_size(jpeg.image_width, jpeg.image_height);
  const bool gray = jpeg.out_color_space == JCS_GRAYSCALE;
  const bool cmyk = jpeg.out_color_space == JCS_CMYK;
  if (!gray && !cmyk) jpeg.out_color_space = JCS_RGB;
  jpeg_start_decompress(&jpeg);

  GrowingImage image(static_cast<int>(jpeg.output_width), static_cast<int>(jpeg.output_height),
                     {gray ? Channels::gray : Channels::rgb});
  Bytes inks(size_t{4} * jpeg.output_width);
  for (JDIMENSION y = 0; y < jpeg.output_height; ++y) {
    uint8_t* texels = image.add_row();
    JSAMPROW row = cmyk ? inks.data() : texels;
    jpeg_read_scanlines(&jpeg, &row, 1);
    if (cmyk) inks_to_rgb(inks, jpeg.saw_Adobe_marker != 0, texels);
  }
  return std::move(image).finish();
}

void write_jpeg(const Image& image, const Layout& layout, int quality, ByteSink& sink) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr failed) {
    fail(ErrorKind::internal, "libjpeg failed: {}", message_of(failed));
  };
  jpeg_create_compress(&jpeg);
  const std::unique_ptr<jpeg_compress_struct, void (*)(j_compress_ptr)> owner(
      &jpeg, jpeg_destroy_compress);
  SinkDestination destination(sink);
  jpeg.dest = &destination;
  jpeg.image_width = image.width();
  jpeg.image_height = image.height();
  jpeg.input_components = layout.channel_count();
  jpeg.in_color_space = layout.is_gray() ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  jpeg.optimize_coding = TRUE;
  // Halved chroma suits the eye, but no other reader, and costs more than fine quantising gains.
  if (!layout.is_color() || quality >= 90) {
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  }

  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < image.height(); ++y) {
    Image texels = convert_rows(image, y, 1, layout);
    JSAMPROW row = texels.row(0);
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
}

}  // namespace kiln
