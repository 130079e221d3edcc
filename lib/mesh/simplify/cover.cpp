#include "kiln/mesh/simplify/cover.hpp"

#include <utility>

namespace kiln::mesh {
namespace {

constexpr size_t few_faces = 1500;
constexpr double samples_per_shell = 24;

}  // namespace

Cover::Cover(const Surface& surface) : surface_(surface), shells_(surface.vertices().size(), none) {
  Forest linked(shells_.size());
  for (const Face& face : surface.faces()) {
    linked.attach(face.vertices[1], face.vertices[0]);
    linked.attach(face.vertices[2], face.vertices[0]);
  }
  std::vector<double> areas;
  for (uint32_t vertex = 0; vertex < shells_.size(); ++vertex) {
    uint32_t& shell = shells_[linked.root(vertex)];
    if (shell == none) {
      shell = static_cast<uint32_t>(areas.size());
      areas.push_back(0);
    }
    shells_[vertex] = shell;
    areas[shell] += surface.vertex(vertex).source_area;
  }
  // A face gives a sample whenever the faces before it have made up another share of the area.
  samples_.resize(areas.size());
  for (const Face& face : surface.faces()) {
    const uint32_t shell = shells_[face.vertices[0]];
    std::vector<Sample>& samples = samples_[shell];
    if (samples.empty() || samples.back().area >= areas[shell] / samples_per_shell) {
      samples.push_back({point_at(surface.corners(face), vec3(1.0F / 3))});
    }
    samples.back().area += face.area;
  }
}

bool Cover::is_ready() const { return surface_.live_faces() <= few_faces; }

/// Returns the squared distance to it.
float Cover::find_cover(Sample& sample, std::span<const uint32_t> vertices) {
  const auto can_cover = [&](uint32_t index) {
    const Face& face = surface_.face(index);
    return face.alive && std::ranges::count(vertices, face.vertices[0]) == 0;
  };
  if (sample.cover != none && can_cover(sample.cover))
    return foot_on(surface_.corners(surface_.face(sample.cover)), sample.position).distance2;
  if (last_faces_.empty()) {
    last_faces_.resize(surface_.faces().size());
    std::iota(last_faces_.begin(), last_faces_.end(), 0);
  }
  if (last_faces_.size() > surface_.live_faces())
    std::erase_if(last_faces_, [&](uint32_t index) { return !surface_.face(index).alive; });
  float least = std::numeric_limits<float>::infinity();
  sample.cover = none;
  for (const uint32_t index : last_faces_) {
    const Corners at = surface_.corners(surface_.face(index));
    const Box box{min(at[0], min(at[1], at[2])), max(at[0], max(at[1], at[2]))};
    if (box.distance2(sample.position) >= least || !can_cover(index)) continue;
    const float distance2 = foot_on(at, sample.position).distance2;
    if (distance2 >= least) continue;
    least = distance2;
    sample.cover = index;
  }
  return least;
}

Cover::Exposure Cover::exposure(const Shell& shell) {
  Exposure exposure;
  for (Sample& sample : samples_[shells_[shell.vertices.front()]]) {
    const float distance2 = find_cover(sample, shell.vertices);
    if (sample.cover == none) continue;
    exposure.error += sample.area * std::max(0.0F, distance2 - sample.distance2);
    exposure.farthest2 = std::max<double>(exposure.farthest2, distance2);
  }
  return exposure;
}

void Cover::bequeath(std::span<const uint32_t> vertices) {
  for (Sample& sample : std::exchange(samples_[shells_[vertices.front()]], {})) {
    sample.distance2 = find_cover(sample, vertices);
    if (sample.cover == none) continue;
    const uint32_t heir = shells_[surface_.face(sample.cover).vertices[0]];
    samples_[heir].push_back({sample.position, sample.area, sample.distance2});
  }
}

}  // namespace kiln::mesh
