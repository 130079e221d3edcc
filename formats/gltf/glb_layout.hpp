#pragma once

#include <array>

#include "kiln/core/error.hpp"
#include "kiln/formats/gltf/glb.hpp"

// The facts of the container that its builder and its reader share.
namespace kiln::gltf::layout {

inline constexpr std::string_view magic = "glTF";
inline constexpr uint32_t json_chunk = 0x4E4F534A;
inline constexpr uint32_t binary_chunk = 0x004E4942;
inline constexpr size_t header_size = 12;
inline constexpr size_t chunk_header_size = 8;
inline constexpr size_t alignment = 4;

struct ShapeInfo {
  std::string_view name;
  size_t columns;
  size_t rows;
};

inline constexpr std::array<ShapeInfo, 7> shapes{{{"SCALAR", 1, 1},
                                                  {"VEC2", 1, 2},
                                                  {"VEC3", 1, 3},
                                                  {"VEC4", 1, 4},
                                                  {"MAT2", 2, 2},
                                                  {"MAT3", 3, 3},
                                                  {"MAT4", 4, 4}}};

inline const ShapeInfo& info_of(Shape shape) { return shapes.at(static_cast<size_t>(shape)); }

/// Calls `work` with a zero of the component's type.
template <class Work>
auto with_type(Component component, Work&& work) {
  switch (component) {
    case Component::i8: return work(int8_t{});
    case Component::u8: return work(uint8_t{});
    case Component::i16: return work(int16_t{});
    case Component::u16: return work(uint16_t{});
    case Component::u32: return work(uint32_t{});
    case Component::f32: return work(float{});
  }
  fail(ErrorKind::invalid, "{} is no component type of glTF", static_cast<int>(component));
}

}  // namespace kiln::gltf::layout
