#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kiln/formats/gpu/pixel_format.hpp"

// The two ways in which a DDS file names its pixel format.
namespace kiln {

constexpr uint32_t four_cc(std::string_view code) {
  return code[0] | code[1] << 8 | code[2] << 16 | code[3] << 24;
}

/// DDS_PIXELFORMAT.
struct DdsPixelFormat {
  static constexpr uint32_t by_four_cc = 0x4;

  uint32_t size = 32;
  uint32_t flags = 0;
  uint32_t four_cc_code = 0;
  uint32_t texel_bits = 0;
  std::array<uint32_t, 4> masks{};

  /// The FourCC, or 0 if the masks count instead.
  uint32_t code() const;
};

inline constexpr DdsPixelFormat dx10_follows{.flags = DdsPixelFormat::by_four_cc,
                                             .four_cc_code = four_cc("DX10")};

/// A pixel format, with what remains to do once its texels are unpacked.
struct DdsFormat {
  TaggedFormat tagged;
  Content content = Content::data;  ///< Unless it is tagged or has floats.
  bool is_indexed = false;          ///< Into a palette that follows the header.
  bool is_premultiplied = false;
  std::string_view holds;  ///< For a swizzled BC3, the colour in each channel, as "xGBR".
  std::string_view guess;  ///< A warning, where the header can mean two things.
};

/// These two throw an `unsupported` error for what Kiln cannot read. NVIDIA's tools, which sign
/// their files, have flags of their own.
DdsFormat legacy_format(const DdsPixelFormat& header, bool by_nvtt);
DdsFormat dxgi_format(uint32_t dxgi);

/// False if a legacy header cannot describe the format.
bool describe_legacy(const PixelFormat& format, DdsPixelFormat& header);

}  // namespace kiln
