#pragma once

#include "kiln/formats/models/import.hpp"

namespace kiln::obj {

/// Gathers the colours that exporters have added to OBJ. All are sRGB: Blender converts to that,
/// and MeshLab, ZBrush and scanners hold 8 bits.
class VertexColors {
 public:
  /// From the numbers after a position, which run to 1 in some files and to 255 in others.
  void set(size_t vertex, scene::vec3 color, std::optional<float> alpha);

  /// ZBrush follows its vertices with comments of MMRRGGBB for each. False if `digits` are not so.
  bool add_polypaint(std::string_view digits);
  /// Gives those colours to the last of the vertices so far.
  void end_polypaint(size_t vertex_count);

  /// As `ObjFile::colors`.
  std::vector<std::optional<scene::vec4>> finish(size_t vertex_count, importing::Import& import) &&;

 private:
  struct Entry {
    size_t vertex;
    scene::vec3 color;
    std::optional<float> alpha;
  };

  std::vector<Entry> numbers_, painted_;
  std::vector<scene::vec3> polypaint_;
  bool has_spare_paint_ = false;
};

}  // namespace kiln::obj
