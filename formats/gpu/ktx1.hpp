#pragma once

#include <string_view>

#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/textures/decoded_texture.hpp"

namespace kiln {

class TexelEncoder;

inline constexpr std::string_view ktx1_magic = "\xABKTX 11\xBB\r\n\x1A\n";

DecodedTexture decode_ktx1(ByteView bytes);
void write_ktx1(const Texture& texture, TexelEncoder& encoder, ByteSink& sink);

}  // namespace kiln
