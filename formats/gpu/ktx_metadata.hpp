#pragma once

#include "kiln/core/texture.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"

// The key and value section, which both versions of KTX lay out alike.
namespace kiln {

enum class KtxVersion { one, two };

/// The texture's own keys, with the writer, the orientation and any swizzle that `stored` needs.
Bytes encode_ktx_metadata(const Texture& texture, const Layout& stored, KtxVersion version);

/// Fills `texture.metadata`, and brings the images to the orientation and channels that it gives.
void apply_ktx_metadata(ByteReader section, Texture& texture);

}  // namespace kiln
