#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/formats/bsp/lumps.hpp"
#include "kiln/lightmap/lighting.hpp"

// The lumps of a Source map, for all that read some of them.
namespace kiln::bsp::source {

inline constexpr int strata_version = 25;
inline constexpr int cso2_version = 100;
inline constexpr size_t texinfo_size = 72;

struct OpenMap {
  int version = 0;
  std::string_view variant;           ///< As in `LitMap`.
  std::vector<std::string> features;  ///< Likewise.
  std::endian order = std::endian::little;
  Lumps lumps;
};

/// Reads the directory. The result refers to `file`.
OpenMap open_map(ByteView file);

/// A lump's table, for a reader that keeps each record. Throws a `limit` error if it has too many.
Table limited(Lumps& lumps, std::string_view name, size_t record_size, size_t most = 1 << 20);

/// Each set has its own faces. A map that has only HDR may keep stale ones for LDR.
std::string_view face_lump_for(const Lumps& lumps, std::optional<lightmap::Set> set);

/// The names and sizes of materials, by the index that a texinfo gives.
class TextureData {
 public:
  explicit TextureData(Lumps& lumps);

  std::string name(int32_t index) const;
  std::optional<glm::ivec2> size(int32_t index) const;

 private:
  Table records_;
  Table name_offsets_;
  Table names_;
  ByteView name_bytes_;
};

}  // namespace kiln::bsp::source
