#include "kiln/mesh/crowd/stand_in.hpp"

#include "kiln/core/error.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/mesh/crowd/fit.hpp"
#include "kiln/mesh/crowd/hull.hpp"
#include "kiln/mesh/crowd/reduce.hpp"
#include "kiln/mesh/multi_mesh.hpp"

namespace kiln::mesh {
namespace {

/// Beyond this many triangles the simplifier alone comes as close as the pictures can tell.
constexpr size_t most_fitted = 1000;

/// What a flaw takes from a mesh's score, which starts as its IoU. A missing hand or a leg that
/// hangs in the air shows more than as much area along the whole outline.
constexpr double lost_cost = 4;
constexpr double break_cost = 0.08;
constexpr double color_cost = 0.7;
constexpr double flawless_score = 0.98;

/// How many moments to draw. Each costs a pass over the source, so a large one gets fewer.
size_t moments_for(const Figure& source) {
  return std::clamp<size_t>(2000000 / source.mesh.triangle_count(), 32, 128);
}

void split_edge(Mesh& mesh, Edge edge) {
  std::vector<float> row(mesh.points.format().size());
  blend_vertex(mesh.points, {edge.from, edge.to, edge.to}, {0.5F, 0.5F, 0}, row);
  const uint32_t middle = mesh.points.append(row);
  std::vector<Triangle>& faces = mesh.primitives[0].triangles;
  for (size_t face = faces.size(); face-- > 0;) {
    Triangle half = faces[face];
    if (std::ranges::count(half, edge.from) == 0 || std::ranges::count(half, edge.to) == 0)
      continue;
    std::ranges::replace(half, edge.from, middle);
    std::ranges::replace(faces[face], edge.to, middle);
    faces.push_back(half);
  }
}

/// Looks for the mesh of so many triangles that looks most like the source. It fits to one album
/// and judges by another, so that what merely suits a few pictures does not win.
class Search {
 public:
  Search(const Scene& model, const Figure& source, const Album& judge, const Reducer& reducer,
         size_t triangles)
      : source_(source.mesh),
        album_(model, source, {.moments = moments_for(source), .views = 3}),
        judge_(judge),
        reducer_(reducer),
        triangles_(triangles) {}

  /// `reduced` is the simplifier's own result, which is the one to beat.
  Mesh best(Mesh reduced) const {
    Trial plain = judged(std::move(reduced));
    if (album_.sittings.empty() || plain.score >= flawless_score) return std::move(plain.mesh);
    Trial best = best_start(plain.mesh);
    if (best.strained.empty()) return std::move(plain.mesh);
    // A round costs more with more triangles, and gains less.
    const size_t rounds = std::min<size_t>(4, 500 / triangles_);
    for (size_t round = 0, failures = 0; round < rounds; ++round) {
      Trial next = rearranged(best, failures);
      failures = next.score > best.score ? 0 : failures + 1;
      if (failures == 0) best = std::move(next);
    }
    return std::ranges::max({plain, best, fitted(best.mesh, 120, 0.01F)}, {}, &Trial::score).mesh;
  }

 private:
  struct Trial {
    Mesh mesh;
    double score = -std::numeric_limits<double>::infinity();
    std::vector<Edge> strained;  ///< As `fit_outline` gives them.
  };

  Trial judged(Mesh mesh) const {
    const OutlineMatch match = judge_.match(mesh);
    double score = match.iou - lost_cost * match.lost - break_cost * match.breaks;
    for (const FaceColors& face : face_colors(mesh, reducer_.probe, 16 * triangles_))
      score -= color_cost * face.share * face.error;
    return {std::move(mesh), score};
  }

  Trial fitted(Mesh mesh, int steps, float stride) const {
    if (mesh.triangle_count() == 0 || mesh.triangle_count() > triangles_) return {};
    std::vector<Edge> strained = fit_outline(mesh, album_, reducer_.probe, steps, stride);
    Trial trial = judged(std::move(mesh));
    trial.strained = std::move(strained);
    return trial;
  }

  /// The source's own shells suit some characters, and a hull suits those that have many.
  Trial best_start(const Mesh& reduced) const {
    std::vector<Solid> solids(2, Solid(source_));
    if (!solids.back().part_limbs(source_, reducer_.poses)) solids.pop_back();
    std::vector<Trial> trials(1 + solids.size());
    parallel_for(trials.size(), [&](size_t i) {
      trials[i] = fitted(i == 0 ? reduced : reduced_hull(std::move(solids[i - 1])), 100, 0.02F);
    });
    return std::ranges::max(trials, {}, &Trial::score);
  }

  Mesh reduced_hull(Solid solid) const {
    solid.cut_handles();
    Mesh hull = hull_of(solid, source_, std::max<size_t>(3000, 6 * triangles_));
    reducer_.by_shape_and_color(hull, triangles_);
    return hull;
  }

  /// Gives vertices to the edges that need them most, and takes as many where they do least. After
  /// a failure it picks other edges.
  Trial rearranged(const Trial& trial, size_t failures) const {
    Mesh mesh = trial.mesh;
    for (size_t i = 0; i < std::max<size_t>(1, triangles_ / 20); ++i) {
      const size_t rank = i * (failures + 1) + failures;
      if (rank < trial.strained.size()) split_edge(mesh, trial.strained[rank]);
    }
    fit_outline(mesh, album_, reducer_.probe, 40, 0.015F);
    reducer_.by_shape_and_color(mesh, triangles_);
    return fitted(std::move(mesh), 60, 0.012F);
  }

  const Mesh& source_;
  Album album_;
  const Album& judge_;
  const Reducer& reducer_;
  size_t triangles_;
};

Mesh reduced(const Scene& model, const Figure& source, const Album& judge, const ColorProbe& probe,
             size_t triangles) {
  constexpr size_t pose_count = 8;
  const std::vector<SkinMatrices> poses =
      poses_for_reduction(model, source.mesh, telling_poses(model, pose_count, false));
  const Reducer reducer{poses, probe};
  const Moment bent =
      judge.sittings.empty() ? source.moment(model, rest_pose(model)) : judge.sittings[0].moment;
  Mesh mesh = roughed_out(source.mesh, bent, std::max<size_t>(4000, 16 * triangles));
  if (triangles > most_fitted || judge.sittings.empty()) {
    reducer.by_shape(mesh, triangles);
    return mesh;
  }
  reducer.by_shape_and_color(mesh, triangles);
  return Search(model, source, judge, reducer, triangles).best(std::move(mesh));
}

}  // namespace

StandIn make_stand_in(const Scene& model, const Paints& paints, size_t triangles) {
  constexpr size_t color_samples = 25000;
  const std::vector<Piece> pieces = pieces_of(model);
  StandIn stand_in{join_pieces(model, pieces)};
  Figure& figure = stand_in.figure;
  if (figure.mesh.triangle_count() > triangles) close_borders(model, figure);
  if (figure.mesh.triangle_count() == 0)
    fail(ErrorKind::invalid, "no triangle has any area at rest");
  const ColorProbe probe(pieces, paints);
  if (figure.mesh.triangle_count() > triangles) {
    const Album judge(model, figure,
                      {.moments = moments_for(figure) * 3 / 8,
                       .views = 3,
                       .backs = std::ranges::any_of(paints, &Paint::double_sided),
                       .phase = 0.5});
    figure.mesh = reduced(model, figure, judge, probe, triangles);
    stand_in.outline = judge.match(figure.mesh);
  }
  stand_in.coloring = color_mesh(figure.mesh, face_colors(figure.mesh, probe, color_samples));
  return stand_in;
}

}  // namespace kiln::mesh
