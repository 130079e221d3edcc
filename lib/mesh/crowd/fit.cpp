#include "kiln/mesh/crowd/fit.hpp"

#include <cmath>
#include <numbers>

#include "kiln/mesh/crowd/cage.hpp"

// Stochastic gradient descent on the area in which two silhouettes differ. Only the outline moves
// that area, so the gradient is a force on the edges that form it: outwards where the source lies
// beneath them, and inwards where it does not.
namespace kiln::mesh {
namespace {

using Hinge = Cage::Hinge;

constexpr size_t sights_per_step = 9;
/// The pull of a limb that is out of reach, against that of the outline.
constexpr float lost_weight = 0.1F;
/// A wrong colour of contrast 1, against a wrong silhouette.
constexpr float color_weight = 1.5F;

class Fitter {
 public:
  Fitter(Mesh& mesh, const ColorProbe& probe) : mesh_(mesh), probe_(probe), cage_(mesh) {}

  void feel_outlines(const Sitting& sitting) {
    const std::span<const vec3> posed = cage_.pose(sitting.moment);
    for (const Sight& sight : sitting.sights) {
      sight.project(posed, points_);
      feel_outline(sight);
    }
    cage_.settle();
    sights_ += sitting.sights.size();
  }

  void recolor() {
    cage_.store_vertices();
    colors_ = face_colors(mesh_, probe_, 9 * mesh_.triangle_count());
  }

  /// An edge between two colours gives way to the one that the source has there.
  void feel_colors() {
    for (const Hinge& hinge : cage_.hinges()) {
      if (hinge.faces.size() != 2) continue;
      const FaceColors& first = colors_[hinge.faces[0]];
      const FaceColors& second = colors_[hinge.faces[1]];
      const vec3 near = point_at(first.corners, vec3(1.0F / 3));
      const vec3 far = point_at(second.corners, vec3(1.0F / 3));
      if (contrast(near, far) < border_contrast + std::min(first.mottle, second.mottle)) continue;
      const vec3 from = cage_.position(hinge.ends.from);
      const vec3 along = cage_.position(hinge.ends.to) - from;
      const auto facing = [&](int side) {
        return unit_or(cage_.normal_of(hinge.faces[side]), vec3(0));
      };
      const vec3 normal = unit_or(facing(0) + facing(1), vec3(0));
      vec3 across = cross(along, normal);
      if (dot(across, cage_.position(hinge.apexes[1]) - cage_.position(hinge.apexes[0])) < 0)
        across = -across;
      const float share = next_share();
      const vec3 seen =
          probe_.seen_at((from + along * share) * cage_.unit(), normal * (cage_.unit() / 4));
      const float gain = (contrast(seen, far) - contrast(seen, near)) * color_weight;
      cage_.push(hinge, share, across * (gain * sights_per_step / cage_.area()));
    }
  }

  void step(float stride) { cage_.step(stride); }

  std::vector<Edge> finish() && {
    cage_.store_vertices();
    std::vector<std::pair<float, Edge>> gains;
    for (const Hinge& hinge : cage_.hinges()) {
      float gain = length(hinge.strain) / static_cast<float>(sights_);
      for (const uint32_t face : hinge.faces)
        gain += color_weight * colors_[face].share * colors_[face].error;
      if (gain > 0) gains.emplace_back(gain, hinge.ends);
    }
    std::ranges::sort(gains, std::greater());
    std::vector<Edge> edges(gains.size());
    std::ranges::transform(gains, edges.begin(), [](const auto& each) { return each.second; });
    return edges;
  }

 private:
  /// From 0 to 1, and evenly spread.
  float next_share() {
    share_ = glm::fract(share_ + std::numbers::phi_v<float>);
    return share_;
  }

  /// `force` is in the picture, at that share of the way along the edge.
  void push(const Sight& sight, Hinge& hinge, float share, vec2 force) {
    cage_.push_posed(hinge, share,
                     (sight.right * force.x + sight.up * force.y) * (sight.zoom * cage_.unit()));
  }

  void feel_outline(const Sight& sight) {
    constexpr float sample_spacing = 4;  // Pixels.
    Mask mask;
    mask.draw(points_, mesh_.primitives[0].triangles, true);
    outline_.clear();
    for (Hinge& hinge : cage_.hinges()) {
      const vec2 from = points_[hinge.ends.from];
      const vec2 along = points_[hinge.ends.to] - from;
      vec2 outward(along.y, -along.x);
      const auto is_ahead = [&](uint32_t apex) { return dot(points_[apex] - from, outward) > 0; };
      if (is_ahead(hinge.apexes[0])) outward = -outward;
      if (std::ranges::any_of(hinge.apexes, is_ahead)) continue;
      const float size = length(along);
      if (!std::isnormal(size) || size > 4 * Mask::side) continue;
      const int count = static_cast<int>(size / sample_spacing) + 1;
      const float start = next_share();
      // Of an edge with all its faces on one side, what no other face covers is outline.
      bool shows = false;
      for (int i = 0; i < count; ++i) {
        const float share = (static_cast<float>(i) + start) / static_cast<float>(count);
        const vec2 at = from + along * share;
        if (mask.covers(at + outward * (0.75F / size))) continue;
        const float sign = sight.mask.covers(at) ? 1 : -1;
        push(sight, hinge, share, outward * (sign / (static_cast<float>(count) * sight.area)));
        shows = true;
      }
      if (shows) outline_.push_back(&hinge);
    }
    for (const vec2 point : sight.rim) {
      if (!mask.covers(point)) reach_for(sight, point);
    }
  }

  /// A thin limb has too little area to draw the outline out by itself.
  void reach_for(const Sight& sight, vec2 point) {
    const float slack = sight.reach() / 2;
    Hinge* nearest = nullptr;
    float nearest_at = 0;
    vec2 gap(4 * Mask::side);
    for (Hinge* hinge : outline_) {
      const vec3 from(points_[hinge->ends.from], 0);
      const vec3 to(points_[hinge->ends.to], 0);
      const float share = nearest_share(vec3(point, 0), from, to);
      const vec2 other = point - vec2(mix(from, to, share));
      if (length2(other) <= slack * slack) return;
      if (length2(other) < length2(gap))
        std::tie(nearest, nearest_at, gap) = std::tuple(hinge, share, other);
    }
    if (nearest == nullptr) return;
    const float pull = lost_weight * std::min(length(gap) / slack - 1, 2.0F);
    push(sight, *nearest, nearest_at,
         normalize(gap) * (pull / (slack * static_cast<float>(sight.rim.size()))));
  }

  const Mesh& mesh_;
  const ColorProbe& probe_;
  Cage cage_;
  float share_ = 0;
  size_t sights_ = 0;  ///< How many have been felt.
  std::vector<FaceColors> colors_;
  std::vector<vec2> points_;     ///< In the picture in hand,
  std::vector<Hinge*> outline_;  ///< and the edges of its outline.
};

}  // namespace

std::vector<Edge> fit_outline(Mesh& mesh, const Album& album, const ColorProbe& probe, int steps,
                              float stride) {
  constexpr int steps_per_coloring = 60;
  Fitter fitter(mesh, probe);
  size_t next = 0;
  for (int step = 0; step < steps; ++step) {
    if (step % steps_per_coloring == 0) fitter.recolor();
    for (size_t seen = 0; seen < sights_per_step;) {
      const Sitting& sitting = album.sittings[next++ % album.sittings.size()];
      fitter.feel_outlines(sitting);
      seen += sitting.sights.size();
    }
    fitter.feel_colors();
    fitter.step(stride * static_cast<float>(steps - step) / static_cast<float>(steps));
  }
  return std::move(fitter).finish();
}

}  // namespace kiln::mesh
