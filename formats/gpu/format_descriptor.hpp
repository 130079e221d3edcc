#pragma once

#include <cstdint>
#include <vector>

#include "kiln/formats/gpu/pixel_format.hpp"

// The data format descriptor of a KTX2 file: its total size, then one basic block (Khronos Data
// Format Specification 1.3, section 5).
namespace kiln {

/// For a writable format. UASTC's also says which of its channels the texture `uses`.
std::vector<uint32_t> format_descriptor(const TaggedFormat& tagged, Channels uses,
                                        bool premultiplied = false);

/// What a file's Vulkan format leaves unsaid.
struct DescriptorFacts {
  ColorModel model = ColorModel::rgbsda;
  bool srgb = false;
  bool premultiplied = false;
  Channels uses = Channels::rgba;  ///< For UASTC.
};

/// A descriptor that is too short to hold a sample says nothing.
DescriptorFacts read_format_descriptor(ByteView descriptor);

/// The uncompressed format that a descriptor spells out. Empty for any other kind.
std::optional<PixelFormat> described_format(ByteView descriptor);

}  // namespace kiln
