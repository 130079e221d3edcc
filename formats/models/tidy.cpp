#include "kiln/formats/models/tidy.hpp"

#include <cmath>
#include <map>
#include <set>

#include "kiln/scene/assemble.hpp"

namespace kiln::importing {
namespace {

using scene::Channel;
using scene::load;
using scene::Mesh;
using scene::none;
using scene::PointFormat;
using scene::PointRow;
using scene::Scene;
using scene::store;
using scene::vec3;

bool are_finite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

/// Gives each item a name that no other has, from its own or else from `kind` and its index.
template <class Item>
void name_apart(std::vector<Item>& items, std::string_view kind) {
  std::map<std::string, int> copies;
  std::set<std::string> names;
  for (size_t i = 0; i < items.size(); ++i) {
    std::string& name = items[i].name;
    const std::string stem = name.empty() ? fmt::format("{} {}", kind, i) : name;
    for (name = stem; !names.insert(name).second;) {
      name = fmt::format("{} {}", stem, ++copies[stem] + 1);
    }
  }
}

void check_transforms(const Scene& model) {
  const auto is_finite = [](const scene::mat4& matrix) { return are_finite({&matrix[0][0], 16}); };
  for (const scene::Node& node : model.nodes) {
    if (!is_finite(node.transform.matrix()) ||
        !std::ranges::all_of(node.instances, is_finite, &scene::Transform::matrix)) {
      fail(ErrorKind::invalid, "node '{}' has a transform that is NaN or infinite", node.name);
    }
  }
  for (const Mesh& each : model.meshes) {
    if (!std::ranges::all_of(each.joints, is_finite, &scene::Joint::inverse_bind)) {
      fail(ErrorKind::invalid, "mesh '{}' has a bind pose that is NaN or infinite", each.name);
    }
  }
}

/// Zero if it has no direction.
vec3 unit_direction(vec3 vector) {
  const float size = length(vector);
  if (!std::isnormal(size)) return vec3(0);
  return std::abs(size - 1) > 1e-4F ? vector / size : vector;
}

void check_place(const Mesh& part, size_t point) {
  constexpr float farthest = 1e18F;  // Its square is still a float.
  const scene::PointView row = part.points[point];
  for (size_t i = 0; i < PointFormat::offset(part.points.format().targets); ++i) {
    if (std::abs(row[i]) <= farthest) continue;
    fail(ErrorKind::invalid, "mesh '{}': a vertex has a {} that is {}", part.name,
         i < 3 ? "position" : "morphed position",
         std::isnan(row[i]) ? "NaN" : "infinite or too large");
  }
}

/// Returns whether a value was not finite.
bool tidy_corner(PointRow row, const PointFormat& format) {
  const bool is_faulty = !are_finite(row.subspan(format.uv(0)));
  store(row, format.normal(), unit_direction(load(row, format.normal())));
  for (size_t i = format.uv(0); i < row.size(); ++i) {
    const bool is_color = i >= format.color(0) && i < format.tangent();
    if (!std::isfinite(row[i])) row[i] = is_color ? 1 : 0;
    if (is_color) row[i] = std::clamp(row[i], 0.0F, 1.0F);
  }
  if (format.tangents) {
    const vec3 tangent = unit_direction(load(row, format.tangent()));
    const float sign = row[format.tangent() + 3] < 0 ? -1 : 1;
    store(row, format.tangent(), scene::vec4(tangent == vec3(0) ? vec3(1, 0, 0) : tangent, sign));
  }
  return is_faulty;
}

/// glTF allows no texture on a primitive that lacks its set of UVs.
void add_missing_uvs(const Scene& model, Mesh& part) {
  PointFormat format = part.points.format();
  for (scene::Primitive& primitive : part.primitives) {
    for_each_material_index(primitive, [&](uint32_t material) {
      for (const scene::TextureUse& use : model.materials[material].textures) {
        primitive.attributes.uv_sets = std::max(primitive.attributes.uv_sets, use.uv_set + 1);
        format.uv_sets = std::max(format.uv_sets, use.uv_set + 1);
      }
    });
  }
  if (format.uv_sets > part.points.format().uv_sets) part.points = reformatted(part.points, format);
}

void drop_empty_meshes(Scene& model) {
  std::vector<uint32_t> places;
  uint32_t next = 0;
  places.reserve(model.meshes.size());
  for (const Mesh& each : model.meshes) places.push_back(each.primitives.empty() ? none : next++);
  std::erase_if(model.meshes, [](const Mesh& each) { return each.primitives.empty(); });
  for (scene::Node& node : model.nodes) {
    if (node.mesh != none) node.mesh = places[node.mesh];
  }
}

/// Keeps the keys that rise in time, counts that from `start`, and makes rotations of unit length.
/// Returns whether a key went back in time.
bool tidy_keys(Channel& channel, float start) {
  const size_t width = channel.width();
  const size_t slope_width = channel.slopes.empty() ? 0 : 2 * width;
  Channel tidy{channel.node, channel.property, channel.interpolation};
  bool goes_back = false;
  for (size_t key = 0; key < channel.times.size(); ++key) {
    const float time = channel.times[key] - start;
    if (!tidy.times.empty() && time < tidy.times.back()) {
      goes_back = true;
      continue;
    }
    if (tidy.times.empty() || time > tidy.times.back()) tidy.times.push_back(time);
    tidy.values.resize(tidy.times.size() * width);
    tidy.slopes.resize(tidy.times.size() * slope_width);
    const PointRow value = std::span(tidy.values).last(width);
    std::ranges::copy(channel.value(key), value.begin());
    std::ranges::copy(std::span(channel.slopes).subspan(key * slope_width, slope_width),
                      std::span(tidy.slopes).last(slope_width).begin());
    if (channel.property == scene::Property::rotation) {
      store(value, 0, scene::unit_rotation(load<scene::vec4>(value, 0)));
    }
  }
  channel = std::move(tidy);
  return goes_back;
}

void tidy_clip(scene::Clip& clip, Import& import) {
  std::set<std::pair<uint32_t, scene::Property>> seen;
  std::erase_if(clip.channels, [&](const Channel& channel) {
    const bool is_idle = channel.values.empty() || (channel.property == scene::Property::weights &&
                                                    import.model.nodes[channel.node].mesh == none);
    return is_idle || !seen.emplace(channel.node, channel.property).second;
  });
  float start = 0;  // glTF has no time before 0, so a clip that begins earlier is put off.
  for (const Channel& channel : clip.channels) {
    if (!are_finite(channel.times) || !are_finite(channel.values) || !are_finite(channel.slopes)) {
      fail(ErrorKind::invalid, "clip '{}' has a key that is NaN or infinite", clip.name);
    }
    start = std::min(start, std::ranges::min(channel.times));
  }
  for (Channel& channel : clip.channels) {
    if (tidy_keys(channel, start)) import.warn("keys that go back in time are left out");
    // glTF wants two keys for a spline.
    if (channel.times.size() == 1) channel = linearized(channel);
  }
}

}  // namespace

void tidy(Import& import) {
  Scene& model = import.model;
  check_transforms(model);
  for (Mesh& part : model.meshes) {
    name_apart(part.targets, "target");
    bool is_faulty = false;
    for (size_t i = 0, count = part.points.size(); i < count; ++i) {
      check_place(part, i);
      is_faulty |= tidy_corner(part.points[i], part.points.format());
    }
    if (is_faulty)
      import.warn("UVs, colours or tangents that are NaN or infinite become plain ones");
  }
  share_skins(model);
  for (Mesh& part : model.meshes) {
    add_missing_uvs(model, part);
    mend(part, import.repairs);
  }
  drop_empty_meshes(model);
  name_apart(model.clips, "clip");
  for (scene::Clip& clip : model.clips) tidy_clip(clip, import);
  std::erase_if(model.clips, [](const scene::Clip& clip) { return clip.channels.empty(); });
}

}  // namespace kiln::importing
