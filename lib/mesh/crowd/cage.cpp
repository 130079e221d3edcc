#include "kiln/mesh/crowd/cage.hpp"

#include <cmath>
#include <map>
#include <utility>

namespace kiln::mesh {
namespace {

/// The pull back to the start. It holds what no outline shows, such as a hollow.
constexpr float home_weight = 0.1F;
/// The cosine of the most that a face may turn, and the least share of its area that it keeps.
constexpr float least_cage_cosine = 0.6F;
constexpr float least_area = 0.1F;
/// How far the weights move a vertex in a step, against its position.
constexpr float skin_rate = 0.5F;
constexpr float momentum = 0.7F;

}  // namespace

Cage::Cage(Mesh& mesh)
    : mesh_(mesh),
      triangles_(mesh.primitives[0].triangles),
      handles_(mesh.points.size()),
      posed_(handles_.size()) {
  find_hinges();
  for (uint32_t vertex = 0; vertex < handles_.size(); ++vertex)
    handles_[vertex].home = handles_[vertex].position = mesh.points.position(vertex) / unit_;
  gather_bones();
  for (uint32_t face = 0; face < triangles_.size(); ++face) {
    area_ += length(home_normals_.emplace_back(normal_of(face))) / 2;
    for (const uint32_t vertex : triangles_[face]) handles_[vertex].faces.push_back(face);
  }
}

void Cage::find_hinges() {
  std::map<Edge, Hinge> hinges;
  double perimeter = 0;
  for (uint32_t face = 0; face < triangles_.size(); ++face) {
    const Triangle& triangle = triangles_[face];
    for (int i = 0; i < 3; ++i) {
      const auto [from, to] = std::minmax(triangle[i], triangle[(i + 1) % 3]);
      Hinge& hinge = hinges[{from, to}];
      hinge.ends = {from, to};
      hinge.faces.push_back(face);
      hinge.apexes.push_back(triangle[(i + 2) % 3]);
      perimeter += length(dvec3(mesh_.points.position(from) - mesh_.points.position(to)));
    }
  }
  for (auto& [ends, hinge] : hinges) hinges_.push_back(std::move(hinge));
  unit_ = static_cast<float>(perimeter / static_cast<double>(3 * triangles_.size()));
}

/// A vertex may come to follow its own bones, and the strongest of each neighbour.
void Cage::gather_bones() {
  const PointFormat& format = mesh_.points.format();
  const auto offer = [&](uint32_t vertex, float joint, float weight) {
    std::vector<Bone>& bones = handles_[vertex].bones;
    const Bone bone{static_cast<uint32_t>(joint), weight};
    if (std::cmp_less(bones.size(), format.influences) &&
        std::ranges::count(bones, bone.joint, &Bone::joint) == 0)
      bones.push_back(bone);
  };
  for (uint32_t vertex = 0; vertex < handles_.size(); ++vertex) {
    const PointView row = mesh_.points[vertex];
    for (int i = 0; i < format.influences && row[format.weight(i)] > 0; ++i)
      offer(vertex, row[format.joint(i)], row[format.weight(i)]);
  }
  for (const Hinge& hinge : hinges_) {
    offer(hinge.ends.from, mesh_.points[hinge.ends.to][format.joint(0)], 0);
    offer(hinge.ends.to, mesh_.points[hinge.ends.from][format.joint(0)], 0);
  }
}

vec3 Cage::normal_of(uint32_t face) const {
  const auto [a, b, c] = triangles_[face];
  return area_normal<vec3>({handles_[a].position, handles_[b].position, handles_[c].position});
}

std::span<const vec3> Cage::pose(const Moment& moment) {
  for (uint32_t vertex = 0; vertex < handles_.size(); ++vertex) {
    Handle& handle = handles_[vertex];
    vec3 morphed = handle.position * unit_;
    for (int target = 0; std::cmp_less(target, moment.weights.size()); ++target)
      morphed += load(mesh_.points[vertex], PointFormat::offset(target)) * moment.weights[target];
    posed_[vertex] = vec3(0);
    handle.turn = glm::mat3(0);
    for (Bone& bone : handle.bones) {
      bone.lever = moment.skin[bone.joint] * vec4(morphed, 1);
      posed_[vertex] += bone.lever * bone.weight;
      handle.turn += glm::mat3(moment.skin[bone.joint]) * bone.weight;
    }
    for (Bone& bone : handle.bones) bone.lever = (bone.lever - posed_[vertex]) / unit_;
  }
  return posed_;
}

void Cage::push_posed(Hinge& hinge, float share, vec3 force) {
  handles_[hinge.ends.from].posed_force += force * (1 - share);
  handles_[hinge.ends.to].posed_force += force * share;
  hinge.strain += force * handles_[hinge.ends.from].turn * std::min(share, 1 - share);
}

void Cage::settle() {
  for (Handle& handle : handles_) {
    const vec3 force = std::exchange(handle.posed_force, vec3(0));
    handle.force += force * handle.turn;
    for (Bone& bone : handle.bones) {
      bone.force += dot(force, bone.lever);
      bone.inertia = std::lerp(bone.inertia, length2(bone.lever), 0.03F);
    }
  }
}

void Cage::push(const Hinge& hinge, float share, vec3 force) {
  handles_[hinge.ends.from].force += force * (1 - share);
  handles_[hinge.ends.to].force += force * share;
}

void Cage::move(Handle& handle, vec3 step) {
  const auto is_sound = [&](uint32_t face) {
    const vec3 normal = normal_of(face);
    const float size = length(home_normals_[face]);
    return dot(normal, home_normals_[face]) >=
           size * std::max(least_cage_cosine * length(normal), least_area * size);
  };
  const vec3 before = handle.position;
  handle.position += step;
  if (!std::ranges::all_of(handle.faces, is_sound)) handle.position = before;
}

// As in RMSProp, each vertex's step is scaled by the forces that it is used to.
void Cage::step(float stride) {
  float mean_power = 0;
  for (Handle& handle : handles_) {
    const float power = length2(handle.force);
    handle.power = std::max(std::lerp(handle.power, power, 0.05F), power / 4);
    mean_power += handle.power / static_cast<float>(handles_.size());
  }
  if (!std::isnormal(mean_power)) return;
  for (Handle& handle : handles_) {
    const float rate = stride / std::sqrt(handle.power + 0.1F * mean_power);
    move(handle, handle.force * rate + (handle.home - handle.position) * (home_weight * stride));
    handle.force *= momentum;
    float sum = 0;
    for (Bone& bone : handle.bones) {
      const float change = skin_rate * rate * bone.force / (bone.inertia + 0.1F);
      bone.weight = std::max(0.0F, bone.weight + std::clamp(change, -0.05F, 0.05F));
      bone.force *= momentum;
      sum += bone.weight;
    }
    for (Bone& bone : handle.bones) bone.weight /= sum;
  }
}

void Cage::store_vertices() {
  SkinBlend skin;
  for (uint32_t vertex = 0; vertex < handles_.size(); ++vertex) {
    store(mesh_.points[vertex], 0, handles_[vertex].position * unit_);
    for (const Bone& bone : handles_[vertex].bones) skin.add(bone.joint, bone.weight);
    skin.flush(mesh_.points[vertex], mesh_.points.format());
  }
}

}  // namespace kiln::mesh
