#pragma once

#include <cstdint>

#include "kiln/formats/gpu/pixel_format.hpp"

namespace kiln {

/// The arguments of glTexImage, as a KTX header lists them.
struct GlDescription {
  uint32_t type = 0;
  uint32_t type_bytes = 0;
  uint32_t format = 0;
  uint32_t internal_format = 0;
  uint32_t base_format = 0;
};

/// For a format that has a name.
GlDescription describe_for_gl(const TaggedFormat& tagged);

/// Throws an `unsupported` error if Kiln cannot read it.
TaggedFormat format_from_gl(const GlDescription& gl);

}  // namespace kiln
