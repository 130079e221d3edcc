#pragma once

#include "kiln/mesh/scene_types.hpp"
#include "kiln/mesh/simplify/face_list.hpp"
#include "kiln/mesh/simplify/patch.hpp"
#include "kiln/scene/mend.hpp"
#include "kiln/scene/paint.hpp"

namespace kiln::mesh {

/// What lies across an edge of a face, from the best match to the worst. Copies of a face, such as
/// its back or a decal, do not count as lying across.
enum class EdgeKind : uint8_t {
  smooth,
  seam,    ///< Another material, UV island or colour, or a face that is wound the other way.
  rim,     ///< A face that folds right back, as round a thin plate.
  border,  ///< Nothing, or more faces than can be paired.
};

/// The corner that lies up to two steps on.
constexpr int corner_after(int corner, int steps = 1) {
  return corner + steps - (corner + steps >= 3 ? 3 : 0);
}

/// One line of the cache.
struct alignas(64) Face {
  Triangle vertices{};
  Triangle points{};
  vec3 normal{0};  ///< Zero if it has no area.
  float area = 0;
  std::array<EdgeKind, 3> edges{};  ///< Edge i runs from corner i to the next.
  bool alive = true;
  uint32_t primitive = 0;
  /// Squared, of the colours on the two sides of each seam.
  std::array<float, 3> contrasts{};
  float steepness = 0;  ///< Squared, of its texture's colours, for a unit of UV.

  bool is_smooth() const { return std::max({edges[0], edges[1], edges[2]}) == EdgeKind::smooth; }

  /// -1 if the vertex is not one of its own. The face must be alive.
  int corner_of(uint32_t vertex) const {
    const auto is = [&](int corner) { return static_cast<int>(vertices[corner] == vertex); };
    return is(0) + 2 * is(1) + 3 * is(2) - 1;
  }
};

/// Two lines of the cache, of which the first is read far more often.
struct alignas(64) Vertex {
  vec3 position{0};
  /// Junctions that touch share a number. Only their own schedule may change such a vertex.
  uint32_t junction = none;
  FaceList faces;
  vec3 source_normal{0};  ///< The area-weighted sum over the source that it stands for.
  float source_area = 0;
  FaceList dead_faces;  ///< Those that shrink onto one of its edges in this level.
};

/// A mesh while it is being reduced. Vertices, points and faces keep their indices throughout, and
/// what is merged away leads to its heir. Positions are scaled to a size near 1.
class Surface {
 public:
  /// `welds` are as `hairline_cracks` gives them, and count among the first level's changes.
  /// `paints` has one for each primitive, which must outlive it, or none if colours do not count.
  explicit Surface(const Mesh& mesh, std::span<const Edge> welds = {},
                   std::vector<const Paint*> paints = {});

  const PointFormat& format() const { return points_.format(); }
  float scale() const { return scale_; }
  double source_area() const { return source_area_; }
  size_t live_faces() const { return live_faces_; }
  const std::vector<Face>& faces() const { return faces_; }
  const std::vector<Vertex>& vertices() const { return vertices_; }
  const Face& face(uint32_t index) const { return faces_[index]; }
  const Vertex& vertex(uint32_t index) const { return vertices_[index]; }
  vec3 position(uint32_t vertex) const { return vertices_[vertex].position; }
  Corners corners(const Face& face) const {
    return {position(face.vertices[0]), position(face.vertices[1]), position(face.vertices[2])};
  }

  /// The faces that were alive when the level began, in rising order.
  std::span<const uint32_t> level_faces() const { return level_faces_; }
  /// As they were when the level began.
  const Corners& level_corners(uint32_t face) const { return level_corners_[face]; }
  /// Whether the vertex has moved or been merged away since then.
  bool has_changed(uint32_t vertex) const { return changed_[vertex] != 0; }

  const Paint& paint(const Face& face) const {
    return paints_.empty() ? paint_of({}, {}) : *paints_[face.primitive];
  }

  /// The vertex's part of a row, in the mesh's own units.
  PointView vertex_row(uint32_t vertex) const {
    return points_[homes_[vertex]].first(format().vertex_size());
  }
  /// Only the corner attributes of these rows are current.
  const Points& points() const { return points_; }
  PointRow point_row(uint32_t point) { return points_[point]; }

  uint32_t heir_of_vertex(uint32_t vertex) const { return vertex_heirs_.root(vertex); }
  uint32_t heir_of_point(uint32_t point) const { return point_heirs_.root(point); }
  /// The vertex that the point had when the level began.
  uint32_t level_vertex_of(uint32_t point) const { return point_vertices_[point]; }
  /// The point as it is now, vertex and all.
  void read_point(uint32_t point, PointRow row) const;

  /// About how many edges it has. That is its faces, unless many lie in layers.
  size_t valence(uint32_t vertex) const {
    const size_t faces = vertices_[vertex].faces.size();
    return faces <= disc_faces ? faces : faces / layers_[vertex];
  }
  /// A collapse takes a look at each face round its edge, which is quadratic at a vertex of very
  /// many edges. So such a hub keeps still until the collapses round it have made it small.
  bool is_hub(uint32_t vertex) const { return valence(vertex) > most_edges; }
  bool is_free(uint32_t vertex) const {
    return vertices_[vertex].junction == none && !is_hub(vertex);
  }
  bool is_on_border(uint32_t vertex) const;
  /// The other ends of its edges, in rising order.
  void list_neighbors(uint32_t vertex, std::vector<uint32_t>& neighbors) const;

  void pin(uint32_t vertex, uint32_t junction) { vertices_[vertex].junction = junction; }
  void merge_points(uint32_t removed, uint32_t kept) { point_heirs_.attach(removed, kept); }
  /// The faces that have both vertices die. `refresh` must follow.
  void merge_vertices(uint32_t removed, uint32_t kept);
  /// Gives the vertex a new `vertex_row`. `refresh` must follow.
  void move(uint32_t vertex, PointView row);
  /// Brings the faces round a vertex up to date. Vertices that share no face may be done at once.
  void refresh(uint32_t vertex);

  /// From here on, changes belong to the next geomorph.
  void begin_level();

 private:
  static constexpr size_t disc_faces = 16;  ///< The most that `classify_disc` takes.
  static constexpr size_t most_edges = 128;

  /// One face's view of an edge at some vertex.
  struct Spoke {
    uint32_t end;   ///< The edge's other vertex,
    uint32_t apex;  ///< and the face's third.
    uint32_t face;
    int edge;
    bool outward;
  };

  void number_vertices(std::span<const Edge> welds);
  void place_faces(const Mesh& mesh);
  void measure(Face& face) const;
  void classify_edges(uint32_t vertex, uint32_t least_end);
  bool classify_disc(uint32_t vertex, uint32_t least_end);
  std::array<Spoke, 2> spokes_of(uint32_t face, uint32_t vertex) const;
  static bool is_border(std::span<const Spoke> edge);
  EdgeKind kind_between(const Spoke& own, const Spoke& other) const;
  float contrast_across(const Spoke& own, std::span<const Spoke> edge) const;
  bool is_seam(const Face& face, int corner, const Face& other, int other_corner) const;

  Points points_;
  std::vector<const Paint*> paints_;
  float scale_;
  double source_area_ = 0;
  size_t live_faces_ = 0;
  std::vector<Face> faces_;
  std::vector<Vertex> vertices_;
  std::vector<uint32_t> level_faces_;
  std::vector<Corners> level_corners_;
  std::vector<uint32_t> layers_;  ///< Each vertex's faces for each of its edges, rounded up.
  std::vector<uint8_t> changed_;
  std::vector<uint32_t> homes_;  ///< The point in whose row each vertex keeps its data.
  std::vector<uint32_t> point_vertices_;
  mutable Forest vertex_heirs_;
  mutable Forest point_heirs_;
};

/// The faces round an edge: all that its collapse would change.
struct Fan {
  struct Blade {
    const Face* face;
    uint32_t index;     ///< Of the face.
    Triangle vertices;  ///< From `corner` on.
    int corner;         ///< The one at `a`, or else the one at `b`.
    bool dies;          ///< It has both.

    uint32_t ahead(int steps) const { return vertices[steps]; }
  };

  uint32_t a = 0;
  uint32_t b = 0;
  dvec3 origin{0};  ///< The edge's middle. Quadrics are relative to it, which keeps them precise.
  double area = 0;
  size_t dying = 0;
  bool is_smooth = true;  ///< All edges of its faces are.
  std::vector<Blade> blades;
  Patch patch;  ///< A facet for each blade, once `lay_patch` has been called.

  void gather(const Surface& surface, uint32_t first, uint32_t second);
  /// The faces round one vertex, which is both `a` and `b`. None dies.
  void gather_star(const Surface& surface, uint32_t vertex) { gather(surface, vertex, vertex); }
  void lay_patch(const Surface& surface);
  bool has(uint32_t vertex) const { return vertex == a || vertex == b; }

  /// Calls `visit(face, edge)` for the seams, rims and borders that end at `a` or `b`.
  template <class Visit>
  void for_each_feature(Visit visit) const {
    if (is_smooth) return;
    for (const Blade& blade : blades) {
      const Face& face = *blade.face;
      for (int edge = 0; edge < 3; ++edge) {
        if (face.edges[edge] == EdgeKind::smooth) continue;
        if (has(face.vertices[edge]) || has(face.vertices[(edge + 1) % 3])) visit(face, edge);
      }
    }
  }
};

}  // namespace kiln::mesh
