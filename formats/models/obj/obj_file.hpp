#pragma once

#include "kiln/formats/models/import.hpp"

namespace kiln::obj {

/// Indices from 0. A UV or a normal may be `none`.
struct Corner {
  uint32_t position = 0;
  uint32_t uv = scene::none;
  uint32_t normal = scene::none;

  bool operator==(const Corner&) const = default;
};

struct Face {
  size_t line = 0;
  uint32_t first_corner = 0;
  uint32_t corner_count = 0;
  uint32_t material = scene::none;
  uint32_t smoothing_group = 0;  ///< 0 for none.
};

/// An object or a group. It may have no faces.
struct Group {
  std::string name;
  std::vector<Face> faces;
};

/// What an OBJ file says. Every index is in range, and every position of a face is finite.
struct ObjFile {
  std::vector<scene::vec3> positions;
  /// In sRGB from 0 to 1, for each position. Empty if none has a colour.
  std::vector<std::optional<scene::vec4>> colors;
  std::vector<scene::vec2> uvs;  ///< (0, 0) is the bottom left.
  std::vector<scene::vec3> normals;
  std::vector<Corner> corners;
  std::vector<Group> groups;
  std::vector<std::string> materials;  ///< Their names.
  std::vector<std::string> libraries;

  auto corners_of(const Face& face) {
    return std::span(corners).subspan(face.first_corner, face.corner_count);
  }
  auto corners_of(const Face& face) const {
    return std::span(corners).subspan(face.first_corner, face.corner_count);
  }
};

/// Throws an `invalid` error with the line's number for a vertex or a face that cannot be read.
ObjFile read_obj(ByteView bytes, importing::Import& import);

}  // namespace kiln::obj
