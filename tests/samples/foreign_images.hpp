#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "kiln/core/bytes.hpp"

// Image files as other programs write them, around texels that the caller gives.
namespace kiln::samples {

struct DdsFile {
  uint32_t flags = 0x40;  ///< Of the pixel format.
  std::string four_cc;
  uint32_t bits = 0;
  std::array<uint32_t, 4> masks{};
  uint32_t dxgi = 0;  ///< Other than 0, it brings the header of Direct3D 10.
  uint32_t alpha_mode = 0;
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t pitch = 0;
  uint32_t levels = 1;
  uint32_t layers = 1;
  bool is_cube = false;
};
Bytes dds_file(const DdsFile& file, const Bytes& texels);

struct KtxFile {
  uint32_t type = 0;
  uint32_t format = 0;
  uint32_t internal_format = 0;
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t type_bytes = 1;
  std::endian order = std::endian::little;
};
Bytes ktx_file(const KtxFile& file, const Bytes& texels);

/// One sample of a data format descriptor.
struct Ktx2Sample {
  uint32_t channel = 0;  ///< With its qualifiers.
  uint32_t bits = 8;
  uint32_t upper = 255;
};
/// One texel. The samples follow each other from the lowest bit.
Bytes ktx2_file(uint32_t vk_format, const std::vector<Ktx2Sample>& samples, const Bytes& texel);

struct BmpFile {
  uint16_t bits = 24;
  uint32_t compression = 0;
  int32_t width = 1;
  int32_t height = 1;
  uint32_t header_bytes = 40;
  std::vector<uint32_t> masks;
  Bytes palette;
};
Bytes bmp_file(const BmpFile& file, const Bytes& texels);

struct ExrChannel {
  std::string name;
  std::function<float(int, int)> value;
  int sampling = 1;
};
struct ExrFile {
  int width = 2;
  int height = 2;
  bool is_cube = false;
  std::vector<float> chromaticities;
  uint8_t compression = 0;  ///< Only stated: the rows are always plain floats.
};
Bytes exr_file(const ExrFile& file, std::vector<ExrChannel> channels);

}  // namespace kiln::samples
