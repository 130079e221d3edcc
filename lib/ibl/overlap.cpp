// Nothing here may use MulAdd, which only some processors fuse. A sliver's area is the difference
// of two larger ones, so beside a sun a change in their last bit would show.
#include "kiln/ibl/overlap.hpp"

#include <cmath>
#include <cstring>
#include <glm/matrix.hpp>
#include <numbers>
#include <span>

#include "kiln/core/four.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/ibl/overlap.cpp"
#include <hwy/foreach_target.h>

#include "kiln/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

/// All of a face lies deeper than 1 / sqrt(3). This leaves room for a texel across its corner.
constexpr float least_depth = 0.54F;

/// In cells from the one at the face's centre, which keeps the slivers around a pole precise.
struct Point {
  Floats x, y;
};

/// A quadrilateral in each lane.
using Quads = std::array<Point, 4>;

HWY_INLINE Floats corner_along(int axis, const MeshOnFace::Columns& columns, int x,
                               const MeshOnFace::Line& line) {
  return load(&columns[axis][x]) * splat(line.scale) + splat(line.offset[axis]);
}

HWY_INLINE Point project(const MeshOnFace::Columns& columns, int x, const MeshOnFace::Line& line,
                         int size) {
  const Floats zoom = splat(0.5F * size) / hn::Max(corner_along(2, columns, x, line), splat(0.25F));
  const auto on_face = [&](int axis) HWY_ATTR {
    const Floats at = corner_along(axis, columns, x, line) * zoom + splat(size % 2 * 0.5F);
    // Where the two grids share a line, rounding must not leak a sun across it.
    const Floats nearest = hn::Round(at);
    return hn::IfThenElse(hn::Abs(at - nearest) < hn::Abs(at) * splat(4e-7F), nearest, at);
  };
  return {on_face(0), on_face(1)};
}

/// Solid angle for each unit of area, as a linear function of the place in a quadrilateral's box.
struct Density {
  Floats at_origin;
  Point gradient;
};

/// The part of an edge that lies over one column of cells.
class Segment {
 public:
  Segment() = default;
  HWY_INLINE Segment(const Point& from, const Point& to, Floats slope, Floats left, Floats right,
                     const Density& density)
      : downward_(density.gradient.y) {
    const Floats start = hn::Min(hn::Max(from.x, left), right);
    const Floats end = hn::Min(hn::Max(to.x, left), right);
    run_ = end - start;
    const Floats change = run_ * slope;
    top_ = (start - from.x) * slope + from.y + hn::Min(change, splat(0));
    rise_ = hn::Abs(change);
    inverse_rise_ = splat(1) / hn::Max(rise_, splat(1e-20F));
    const auto starts_on_top = change > splat(0);
    at_top_ = hn::IfThenElse(starts_on_top, start, end) * density.gradient.x + density.at_origin;
    sideways_ = hn::IfThenElse(starts_on_top, run_, hn::Neg(run_)) * density.gradient.x;
  }

  /// The signed solid angle from the segment down to `line`: a triangle and a rectangle, each with
  /// the density at its centroid. Over a closed outline these add up to what it holds above the
  /// line.
  HWY_INLINE Floats weight_above(Floats line) const {
    const Floats depth = hn::Max(line - top_, splat(0));
    const Floats sloping = hn::Min(depth, rise_);
    const Floats flat = depth - sloping;
    const Floats share = sloping * inverse_rise_;
    const Floats on_line = line * downward_ + at_top_;
    const Floats above_flat = on_line - flat * downward_;
    const Floats triangle =
        above_flat + (share * sideways_ - sloping * downward_) * splat(1.0F / 3);
    const Floats rectangle = on_line + (sideways_ - flat * downward_) * splat(0.5F);
    return run_ * (sloping * share * splat(0.5F) * triangle + flat * rectangle);
  }

 private:
  Floats run_, top_, rise_, inverse_rise_;
  /// The density at y = 0 above the upper end, and its change along the run and for each unit down.
  Floats at_top_, sideways_, downward_;
};

struct Box {
  Point min, max;
};

HWY_INLINE Box bounds_of(const Quads& quads) {
  Box box{quads[0], quads[0]};
  for (const Point& corner : quads) {
    box.min = {hn::Min(box.min.x, corner.x), hn::Min(box.min.y, corner.y)};
    box.max = {hn::Max(box.max.x, corner.x), hn::Max(box.max.y, corner.y)};
  }
  return box;
}

/// On a face from -1 to 1 it is (1 + s^2 + t^2)^-1.5.
HWY_INLINE Density density_in(const Box& box, int size) {
  const Point half{(box.max.x - box.min.x) * splat(0.5F), (box.max.y - box.min.y) * splat(0.5F)};
  const Floats cell = splat(2.0F / size);
  const Floats s = (box.min.x + half.x - splat(size % 2 * 0.5F)) * cell;
  const Floats t = (box.min.y + half.y - splat(size % 2 * 0.5F)) * cell;
  const Floats inverse = splat(1) / (splat(1) + s * s + t * t);
  const Floats middle = inverse * hn::Sqrt(inverse);
  const Floats fall = middle * inverse * cell * splat(-3);
  const Point gradient{fall * s, fall * t};
  return {middle - gradient.x * half.x - gradient.y * half.y, gradient};
}

/// Lanes that are not wanted get no weight, which costs less than taking them out.
HWY_INLINE void append(Ints column, Ints cell, Floats weight, hn::Mask<FloatTag> wanted,
                       Overlaps& out) {
  if (out.weight.size() < out.count + lanes()) {
    const size_t room = 2 * (out.count + lanes());
    out.column.resize(room);
    out.cell.resize(room);
    out.weight.resize(room);
  }
  hn::StoreU(column, ints, &out.column[out.count]);
  hn::StoreU(cell, ints, &out.cell[out.count]);
  store(hn::IfThenElseZero(wanted, weight), &out.weight[out.count]);
  out.count += lanes();
}

/// Visits the cells in each quadrilateral's box, a column at a time.
HWY_INLINE void cut_quads(Quads quads, Ints column, hn::Mask<FloatTag> present, int size,
                          Overlaps& out) {
  const int middle = size / 2;
  const Box box = bounds_of(quads);
  const Point first{hn::Max(hn::Floor(box.min.x), splat(-middle)),
                    hn::Max(hn::Floor(box.min.y), splat(-middle))};
  const Point end{hn::Min(box.max.x, splat(size - middle)),
                  hn::Min(box.max.y, splat(size - middle))};
  present = hn::And(present, hn::And(first.x < end.x, first.y < end.y));
  const Floats noise = (box.max.x - box.min.x) * (box.max.y - box.min.y) * splat(1e-6F);

  const Density density = density_in(box, size);
  std::array<Floats, 4> slopes;
  for (Point& corner : quads) corner = {corner.x - box.min.x, corner.y - box.min.y};
  for (size_t i = 0; i < 4; ++i) {
    const Floats run = quads[(i + 1) % 4].x - quads[i].x;
    slopes[i] =
        hn::IfThenElseZero(hn::Abs(run) > splat(1e-12F), (quads[(i + 1) % 4].y - quads[i].y) / run);
  }

  const auto within = [&](Floats at) HWY_ATTR {
    return hn::ConvertTo(ints, hn::Min(at + splat(middle), splat(size - 1)));
  };
  for (Floats x = first.x;; x += splat(1)) {
    const auto in_column = hn::And(present, x < end.x);
    if (hn::AllFalse(floats, in_column)) break;
    const Floats left = hn::Max(x, box.min.x) - box.min.x;
    const Floats right = hn::Min(x + splat(1), end.x) - box.min.x;
    std::array<Segment, 4> edges;
    for (size_t i = 0; i < 4; ++i) {
      edges[i] = {quads[i], quads[(i + 1) % 4], slopes[i], left, right, density};
    }
    const auto weight_above = [&](Floats y) HWY_ATTR {
      const Floats line = y - box.min.y;
      return hn::Abs(edges[0].weight_above(line) + edges[1].weight_above(line) +
                     edges[2].weight_above(line) + edges[3].weight_above(line));
    };

    // Only the face's own edge can leave something above the first cell.
    const bool is_clipped = !hn::AllFalse(floats, first.y > box.min.y);
    Floats above = is_clipped ? weight_above(first.y) : splat(0);
    for (Floats y = first.y;; y += splat(1)) {
      const auto in_cell = hn::And(in_column, y < end.y);
      if (hn::AllFalse(floats, in_cell)) break;
      const Floats so_far = weight_above(hn::Min(y + splat(1), end.y));
      const Floats weight = so_far - above;
      above = so_far;
      // A lane that is done stays near its own cells. If all went to one, their sums would wait for
      // each other.
      const Ints cell = within(y) * hn::Set(ints, size) + within(x);
      append(column, cell, weight, hn::And(in_cell, weight > noise), out);
    }
  }
}

}  // namespace

void cut_between_lines(const MeshOnFace::Columns& columns, int width, MeshOnFace::Line top,
                       MeshOnFace::Line bottom, int size, Overlaps& out) {
  out.count = 0;
  for (int x = 0; x < width; x += lanes()) {
    const auto present = hn::And(corner_along(2, columns, x, top) > splat(least_depth),
                                 hn::FirstN(floats, std::min(width - x, lanes())));
    if (hn::AllFalse(floats, present)) continue;
    cut_quads({project(columns, x, top, size), project(columns, x + 1, top, size),
               project(columns, x + 1, bottom, size), project(columns, x, bottom, size)},
              hn::Min(hn::Iota(ints, x), hn::Set(ints, width - 1)), present, size, out);
  }
}

void add_overlaps(const Overlaps& overlaps, const glm::vec3* row, glm::dvec4* cells) {
  using Sum [[gnu::vector_size(sizeof(glm::dvec4))]] = double;
  const std::span columns(overlaps.column.data(), overlaps.count);
  const int32_t* cell = overlaps.cell.data();
  const float* weight = overlaps.weight.data();
  for (const int32_t column : columns) {
    const glm::vec3& color = row[column];
    glm::dvec4* to = &cells[*cell++];
    Sum sum;
    std::memcpy(&sum, to, sizeof sum);
    sum += __builtin_convertvector((Four{color.r, color.g, color.b, 1}), Sum) * double{*weight++};
    std::memcpy(static_cast<void*>(to), &sum, sizeof sum);
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(cut_between_lines);
HWY_EXPORT(add_overlaps);

void Overlaps::add_to_cells(const glm::vec3* row, glm::dvec4* cells) const {
  HWY_DYNAMIC_DISPATCH(add_overlaps)(*this, row, cells);
}

MeshOnFace::MeshOnFace(const SphereGrid& mesh, int mesh_face, const SphereGrid& cube, int cube_face)
    : width_(mesh.width), cube_size_(cube.width) {
  using std::numbers::pi;
  glm::dmat3 to_face = glm::transpose(cube.frame * cube_face_axes(cube_face)) * mesh.frame;
  if (mesh.is_cube()) to_face *= cube_face_axes(mesh_face);

  for (int x = 0; x <= mesh.width + Planes::padding; ++x) {
    const double s = 2.0 * x / mesh.width - 1;
    const glm::vec3 column =
        to_face *
        (mesh.is_cube() ? glm::dvec3(s, 0, 1) : glm::dvec3(std::cos(s * pi), 0, std::sin(s * pi)));
    for (int axis = 0; axis < 3; ++axis) columns_[axis].push_back(column[axis]);
  }
  for (int y = 0; y <= mesh.height; ++y) {
    const double t = 2.0 * y / mesh.height - 1;
    const double scale = mesh.is_cube() ? 1 : std::cos(t * pi / 2);
    const double offset = mesh.is_cube() ? t : -std::sin(t * pi / 2);
    lines_.push_back({static_cast<float>(scale), to_face[1] * offset});
  }
}

void MeshOnFace::cut_row(int y, Overlaps& overlaps) const {
  HWY_DYNAMIC_DISPATCH(cut_between_lines)
  (columns_, width_, lines_[y], lines_[y + 1], cube_size_, overlaps);
}

}  // namespace kiln
#endif
