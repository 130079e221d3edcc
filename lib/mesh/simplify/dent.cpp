#include "kiln/mesh/simplify/dent.hpp"

namespace kiln::mesh {

Dent::Dent(const Surface& surface, uint32_t removed)
    : surface_(surface), lost_(surface.position(removed)) {
  surface.list_neighbors(removed, rim_);
  // The search for a vertex's place grows with the cube of its faces.
  constexpr size_t most_faces = 32;
  std::erase_if(rim_, [&](uint32_t index) {
    const Vertex& vertex = surface.vertex(index);
    return vertex.junction != none || vertex.faces.size() > most_faces;
  });
  std::vector<uint32_t> faces;
  for (const uint32_t vertex : rim_)
    faces.insert(faces.end(), surface.vertex(vertex).faces.begin(),
                 surface.vertex(vertex).faces.end());
  std::ranges::sort(faces);
  faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
  for (const uint32_t index : faces) {
    const Face& face = surface.face(index);
    // These three points integrate a quadratic exactly.
    for (int corner = 0; corner < 3; ++corner) {
      vec3 shares(1.0F / 6);
      shares[corner] = 2.0F / 3;
      samples_.push_back({point_at(surface.corners(face), shares), face.area / 3, face.vertices});
    }
  }
}

std::pair<Dent::Fit, Dent::Fit> Dent::fit(const Fan& star, std::span<const Sample> samples,
                                          vec3 position) const {
  const vec3 up = unit_or(surface_.vertex(star.a).source_normal, vec3(0));
  double error = 0;
  double pull = 0;
  double stiffness = 0;
  size_t guess = 0;
  for (const Sample& sample : samples) {
    Foot foot;
    Corners nearest{};
    // A star is nearly flat, so a face that lies right under the sample ends the search.
    for (size_t i = guess, end = guess + star.blades.size(); i < end; ++i) {
      const Fan::Blade& blade = star.blades[i % star.blades.size()];
      const Corners at{position, surface_.position(blade.ahead(1)),
                       surface_.position(blade.ahead(2))};
      const Foot other = foot_on(at, sample.position);
      if (other.distance2 >= foot.distance2) continue;
      foot = other;
      nearest = at;
      guess = i % star.blades.size();
      if (all(greaterThan(foot.shares, vec3(0)))) break;
    }
    const vec3 normal = unit_or(area_normal(nearest), vec3(0));
    const double lever = foot.shares[0] * dot(up, normal);
    error += sample.area * foot.distance2;
    pull += sample.area * lever * dot(sample.position - position, normal);
    stiffness += sample.area * lever * lever;
  }
  // Damped, so that a vertex which few samples hold does not fly off.
  constexpr double damping = 0.01;
  const double rise = pull / (stiffness + damping * star.area);
  return {{position, error},
          {position + up * static_cast<float>(rise), error - rise * (2 * pull - rise * stiffness)}};
}

std::vector<Dent::Fit> Dent::fits(const Fan& star) const {
  std::vector<Sample> own;
  std::ranges::copy_if(samples_, std::back_inserter(own), [&](const Sample& sample) {
    return std::ranges::count(sample.vertices, star.a) > 0;
  });
  const vec3 here = surface_.position(star.a);
  const auto [unmoved, risen] = fit(star, own, here);
  std::vector<Fit> found{unmoved, risen};
  std::vector<vec3> aims{lost_};
  for (const Fan::Blade& blade : star.blades) {
    if (surface_.vertex(blade.ahead(1)).junction != none)
      aims.push_back(surface_.position(blade.ahead(1)));
  }
  for (const vec3 aim : aims) {
    for (const float share : {0.35F, 0.7F})
      found.push_back(fit(star, own, mix(here, aim, share)).second);
  }
  return found;
}

}  // namespace kiln::mesh
