#pragma once

#include <algorithm>
#include <array>

#include "kiln/tests/samples/maps.hpp"

// What the writers of made-up maps share.
namespace kiln::samples {

/// Appends zeros to a lump, and sets fields in them.
class Record {
 public:
  Record(Bytes& lump, size_t size, std::endian order = std::endian::little)
      : lump_(lump), start_(lump.size()), order_(order) {
    lump.resize(start_ + size);
  }

  /// Numbers, one after another.
  template <class Number = int32_t, class... Values>
  Record& put(size_t offset, Values... values) {
    for (const Number number : {static_cast<Number>(values)...}) {
      auto raw = std::bit_cast<std::array<uint8_t, sizeof(Number)>>(number);
      if (order_ != std::endian::native) std::ranges::reverse(raw);
      std::ranges::copy(raw, &lump_[start_ + offset]);
      offset += sizeof(Number);
    }
    return *this;
  }

  Record& vector(size_t offset, glm::vec3 v) { return put<float>(offset, v.x, v.y, v.z); }
  Record& text(size_t offset, std::string_view text);
  /// Four bytes, the spare ones 255.
  Record& styles(size_t offset, const std::vector<int>& styles);

 private:
  Bytes& lump_;
  size_t start_;
  std::endian order_;
};

void append(Bytes& bytes, ByteView more);

/// The luxels around a face, `spacing` units apart.
struct LuxelGrid {
  LuxelGrid(const MapScene& scene, const MapFace& face, float spacing = 16);

  glm::ivec2 first{};
  glm::ivec2 size{};
  std::vector<glm::vec3> light;  ///< Row after row.
};

std::array<uint8_t, 3> display_bytes(glm::vec3 light);

/// Clockwise, from `face.corner`.
std::vector<glm::vec3> outline_of(const MapFace& face);

struct EdgeLumps {
  Bytes& vertices;
  Bytes& edges;
  Bytes& surface_edges;
  bool wide = false;
  std::endian order = std::endian::little;

  /// Returns the first surface edge. Every other edge is stored backwards.
  size_t add(const std::vector<glm::vec3>& outline) const;
};

Bytes entity_lump(const MapScene& scene);
/// A model's record has its first face at `range_offset`, and then their count.
Bytes model_lump(const MapScene& scene, size_t record_size, size_t range_offset,
                 std::endian order = std::endian::little);

}  // namespace kiln::samples
