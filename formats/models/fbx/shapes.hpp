#pragma once

#include "kiln/formats/models/fbx/surface.hpp"
#include "kiln/formats/models/fbx/take.hpp"

namespace kiln::fbx {

/// One slider. It leads from the plain mesh through any in-between shapes to its full one, and each
/// of those is a morph target.
struct BlendChannel {
  Take::Subject slider;
  double rest_percent = 0;
  /// For each of its targets, the percentage at which that alone shows. They rise.
  std::vector<double> stops;

  /// Appends a weight for each target. Past the outer stops, the last blend goes on.
  void append_weights(double percent, std::vector<float>& weights) const;
};

/// The weights of all their targets where no take sets them.
std::vector<float> rest_weights(std::span<const BlendChannel> channels);

/// A geometry's blend shapes.
class Shapes {
 public:
  Shapes(const Document& document, const Object& geometry, const Surface& surface);

  const std::vector<BlendChannel>& channels() const { return channels_; }
  std::vector<scene::Target> targets() const;
  bool turn_normals() const;
  /// Fills in the offsets. `points` are the surface's, with room for those.
  void store(const Surface& surface, scene::Points& points) const;

 private:
  struct Shape {
    std::string name;
    double stop = 100;
    std::vector<int32_t> vertices;
    std::vector<float> offsets;
    std::vector<float> normal_offsets;  ///< Empty if they are missing or all zero.
  };

  static Shape read_shape(const Document& document, const Record& record, const Surface& surface);
  void add_inline_shape(const Document& document, const Object& geometry, const Record& record,
                        const Surface& surface);
  void add_channel(const Document& document, const Object& channel, const Surface& surface);

  std::vector<BlendChannel> channels_;
  std::vector<Shape> shapes_;
};

}  // namespace kiln::fbx
