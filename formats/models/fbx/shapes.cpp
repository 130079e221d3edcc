#include "kiln/formats/models/fbx/shapes.hpp"

#include <cmath>
#include <utility>

namespace kiln::fbx {
namespace {

void check_weight(double weight) {
  if (!std::isfinite(weight)) fail(ErrorKind::invalid, "it has a weight that is NaN or infinite");
}

void apply_mask(std::span<const double> percents, std::vector<float>& offsets) {
  for (size_t i = 0; i < offsets.size(); ++i)
    offsets[i] *= static_cast<float>(percents[i / 3] / 100);
}

}  // namespace

void BlendChannel::append_weights(double percent, std::vector<float>& weights) const {
  // The plain mesh is one more stop, at 0, which has no target.
  const size_t plain = std::ranges::lower_bound(stops, 0.0) - stops.begin();
  const auto stop = [&](size_t i) { return i == plain ? 0 : stops[i < plain ? i : i - 1]; };
  size_t to = 1;
  while (to < stops.size() && stop(to) < percent) ++to;
  const double span = stop(to) - stop(to - 1);
  const double share = span > 0 ? (percent - stop(to - 1)) / span : 0;
  for (size_t i = 0; i <= stops.size(); ++i) {
    if (i != plain)
      weights.push_back(static_cast<float>(i == to ? share : i + 1 == to ? 1 - share : 0));
  }
}

std::vector<float> rest_weights(std::span<const BlendChannel> channels) {
  std::vector<float> weights;
  for (const BlendChannel& channel : channels)
    channel.append_weights(channel.rest_percent, weights);
  return weights;
}

Shapes::Shapes(const Document& document, const Object& geometry, const Surface& surface) {
  for (const Record& child : geometry.record.children) {
    if (child.name == "Shape") add_inline_shape(document, geometry, child, surface);
  }
  for (const Object* deformer : document.sources(geometry, "Deformer", "BlendShape")) {
    for (const Object* channel : document.sources(*deformer, "Deformer", "BlendShapeChannel")) {
      concerning(fmt::format("blend shape '{}'", document.name_of(*channel)),
                 [&] { add_channel(document, *channel, surface); });
    }
  }
}

Shapes::Shape Shapes::read_shape(const Document& document, const Record& record,
                                 const Surface& surface) {
  document.spend(sizeof(Shape));
  Shape shape{.vertices = document.numbers<int32_t>(record["Indexes"]),
              .offsets = document.numbers<float>(record["Vertices"]),
              .normal_offsets = document.numbers<float>(record["Normals"])};
  const auto is_zero = [](float number) { return number == 0; };
  if (!surface.has_normals || std::ranges::all_of(shape.normal_offsets, is_zero)) {
    shape.normal_offsets = {};
  }
  const size_t size = 3 * shape.vertices.size();
  if (shape.offsets.size() != size ||
      (!shape.normal_offsets.empty() && shape.normal_offsets.size() != size)) {
    fail(ErrorKind::invalid, "it has not one offset for each of its {} vertices", size / 3);
  }
  check_vertices(shape.vertices, surface);
  return shape;
}

/// As FBX 7.1 has them: within the geometry, whose property of the same name is the slider.
void Shapes::add_inline_shape(const Document& document, const Object& geometry,
                              const Record& record, const Surface& surface) {
  const std::string name = document.decode(record.text());
  concerning(fmt::format("blend shape '{}'", name),
             [&] { shapes_.emplace_back(read_shape(document, record, surface)).name = name; });
  channels_.push_back(
      {{&geometry, record.text()}, geometry.properties.number(record.text()).value_or(0), {100}});
}

void Shapes::add_channel(const Document& document, const Object& channel, const Surface& surface) {
  std::vector<Shape> shapes;
  for (const Object* shape : document.sources(channel, "Geometry", "Shape")) {
    shapes.emplace_back(read_shape(document, shape->record, surface)).name =
        document.name_of(*shape);
  }
  if (shapes.empty()) return;

  // FullWeights has a stop for each shape. Blender puts a mask there, with a weight for each
  // vertex.
  const std::vector<double> percents = document.numbers<double>(channel.record["FullWeights"]);
  std::ranges::for_each(percents, check_weight);
  const bool is_mask = shapes.size() == 1 && percents.size() == shapes[0].vertices.size() &&
                       (percents.size() > 1 || document.is_from_blender());
  if (is_mask) {
    apply_mask(percents, shapes[0].offsets);
    apply_mask(percents, shapes[0].normal_offsets);
  } else if (percents.size() == shapes.size()) {
    for (size_t i = 0; i < shapes.size(); ++i) shapes[i].stop = percents[i];
  } else if (shapes.size() > 1) {
    fail(ErrorKind::invalid, "it has {} shapes, but {} weights", shapes.size(), percents.size());
  }
  std::ranges::stable_sort(shapes, {}, &Shape::stop);

  // Scripts know the targets of a mesh with several materials by the names of the shapes.
  const std::string name = surface.primitives.size() > 1 ? "" : document.name_of(channel);
  // Blender writes no property, but only a record.
  const double percent = channel.properties.number("DeformPercent")
                             .value_or(channel.record["DeformPercent"].number().value_or(0));
  BlendChannel& added = channels_.emplace_back(BlendChannel{{&channel, "DeformPercent"}, percent});
  for (Shape& shape : shapes) {
    if (!name.empty()) shape.name = name;
    added.stops.push_back(shape.stop);
    shapes_.push_back(std::move(shape));
  }
}

std::vector<scene::Target> Shapes::targets() const {
  const std::vector<float> weights = rest_weights(channels_);
  std::ranges::for_each(weights, check_weight);
  std::vector<scene::Target> targets;
  targets.reserve(shapes_.size());
  for (size_t i = 0; i < shapes_.size(); ++i) targets.push_back({shapes_[i].name, weights[i]});
  return targets;
}

bool Shapes::turn_normals() const {
  return std::ranges::any_of(shapes_,
                             [](const Shape& each) { return !each.normal_offsets.empty(); });
}

void Shapes::store(const Surface& surface, scene::Points& points) const {
  if (shapes_.empty()) return;
  // A shape moves few vertices as a rule, so it goes to their points, which are linked here.
  std::vector<uint32_t> first_points(surface.vertex_count, scene::none);
  std::vector<uint32_t> next_points(points.size());
  for (uint32_t point = 0; point < next_points.size(); ++point) {
    next_points[point] = std::exchange(first_points[surface.vertices[point]], point);
  }
  std::vector<int> last_targets(surface.vertex_count, -1);
  for (int target = 0; target < std::ssize(shapes_); ++target) {
    const Shape& shape = shapes_[target];
    for (size_t i = 0; i < shape.vertices.size(); ++i) {
      const int32_t vertex = shape.vertices[i];
      if (std::exchange(last_targets[vertex], target) == target) {
        fail(ErrorKind::invalid, "blend shape '{}' lists vertex {} twice", shape.name, vertex);
      }
      for (uint32_t point = first_points[vertex]; point != scene::none;
           point = next_points[point]) {
        const scene::PointRow row = points[point];
        scene::store(row, scene::PointFormat::offset(target), scene::load(shape.offsets, 3 * i));
        if (shape.normal_offsets.empty()) continue;
        scene::store(row, points.format().normal_offset(target),
                     scene::load(shape.normal_offsets, 3 * i));
      }
    }
  }
}

}  // namespace kiln::fbx
