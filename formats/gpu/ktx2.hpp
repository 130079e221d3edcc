#pragma once

#include <string_view>

#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/textures/decoded_texture.hpp"

namespace kiln {

class TexelEncoder;

inline constexpr std::string_view ktx2_magic = "\xABKTX 20\xBB\r\n\x1A\n";

DecodedTexture decode_ktx2(ByteView bytes);
void write_ktx2(const Texture& texture, TexelEncoder& encoder, bool zstd, ByteSink& sink);

}  // namespace kiln
