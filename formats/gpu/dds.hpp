#pragma once

#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"
#include "kiln/formats/textures/decoded_texture.hpp"

namespace kiln {

class TexelEncoder;

/// The header of Direct3D 10 can say sRGB; older engines read only the legacy one.
enum class DdsHeader { dx10, legacy };

bool dds_can_hold(const PixelFormat& format, DdsHeader header);

DecodedTexture decode_dds(ByteView bytes);

void write_dds(const Texture& texture, TexelEncoder& encoder, DdsHeader header, ByteSink& sink);

}  // namespace kiln
