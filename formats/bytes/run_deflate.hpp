#pragma once

#include "kiln/core/bytes.hpp"

namespace kiln {

/// A zlib stream whose only matches are long runs of one byte. In the residuals of a painted or
/// noisy picture, most other matches are chance, and cost more bits than their literals. This is
/// zlib's Z_RLE at several times its speed; libdeflate has no such mode.
Bytes pack_zlib_runs(ByteView bytes);

}  // namespace kiln
