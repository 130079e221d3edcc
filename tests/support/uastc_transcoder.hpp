#pragma once

#include "kiln/core/image.hpp"

// What a GPU shows of valid UASTC blocks once they are transcoded, by the specification's steps.
// Both are `BlockDecoder`s to RGBA.
namespace kiln::test {

void decode_uastc_as_bc7(ByteView blocks, Image& image);
void decode_uastc_as_etc2(ByteView blocks, Image& image);

}  // namespace kiln::test
