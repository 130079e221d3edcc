#include "kiln/formats/gltf/attributes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kiln/formats/gltf/meshopt.hpp"

namespace kiln::gltf {
namespace {

using scene::PointFormat;
using Floats = std::vector<float>;

bool are_within(const Floats& values, float low, float high) {
  return std::ranges::all_of(values, [&](float value) { return value >= low && value <= high; });
}

/// A step of linear light in 8 bits is many of sRGB's in the dark.
bool shows_bands_in_bytes(const Floats& colors) {
  return std::ranges::any_of(colors, [](float value) {
    constexpr float unseen = 1.0F / 255;  // Of the square root, which is near to sRGB.
    return std::abs(std::sqrt(std::rint(value * 255) / 255) - std::sqrt(value)) > unseen;
  });
}

class AttributeWriter {
 public:
  AttributeWriter(GlbBuilder& glb, const PointChoice& choice)
      : glb_(glb),
        choice_(choice),
        format_(choice.points.format()),
        is_plain_(glb.geometry() == Geometry::plain) {}

  Json attributes() {
    const scene::AttributeUse& use = choice_.use;
    Json json;
    json["POSITION"] = add_positions(0, false);
    if (use.normals) json["NORMAL"] = add_directions(format_.normal(), Shape::vec3);
    if (use.normals && use.tangents && format_.tangents) {
      json["TANGENT"] = add_directions(format_.tangent(), Shape::vec4);
    }
    for (int set = 0; set < std::min(format_.uv_sets, use.uv_sets); ++set) {
      json[fmt::format("TEXCOORD_{}", set)] = add_uvs(set);
    }
    for (int set = 0; set < std::min(format_.color_sets, use.color_sets); ++set) {
      json[fmt::format("COLOR_{}", set)] = add_colors(set);
    }
    for (int set = 0; 4 * set < format_.influences; ++set) add_influences(set, json);
    return json;
  }

  Json target(int index) {
    Json json;
    json["POSITION"] = add_positions(PointFormat::offset(index), true);
    if (format_.normal_offsets && choice_.use.normals) json["NORMAL"] = add_normal_offsets(index);
    return json;
  }

 private:
  /// `width` floats of each point, and then zeros up to `padded`.
  Floats column(size_t at, size_t width, size_t padded = 0) const {
    padded = std::max(padded, width);
    Floats values(choice_.chosen.size() * padded);
    for (size_t i = 0; i < choice_.chosen.size(); ++i) {
      std::copy_n(&choice_.points[choice_.chosen[i]][at], width, &values[i * padded]);
    }
    return values;
  }

  int add(ByteView elements, AccessorLayout layout) {
    layout.target = Target::vertices;
    if (!choice_.is_dynamic) return glb_.add_accessor_once(elements, layout);
    layout.may_be_sparse = false;
    return glb_.add_accessor(elements, layout);
  }

  template <class Integer>
  int add_rounded(const Floats& values, Component component, AccessorLayout layout) {
    const float unit = layout.normalized ? std::numeric_limits<Integer>::max() : 1;
    std::vector<Integer> integers(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      integers[i] = static_cast<Integer>(std::lrint(values[i] * unit));
    }
    layout.component = component;
    return add(bytes_of(integers), layout);
  }

  int add_fractions(const Floats& values, Shape shape, int bits) {
    const AccessorLayout layout{.shape = shape, .normalized = true};
    return bits == 8 ? add_rounded<uint8_t>(values, Component::u8, layout)
                     : add_rounded<uint16_t>(values, Component::u16, layout);
  }

  /// They stay floats, so that no transform has to undo a scale.
  int add_on_grid(const Floats& values, std::span<const float> steps, AccessorLayout layout) {
    if (glb_.geometry() != Geometry::meshopt || steps[0] == 0) return add(bytes_of(values), layout);
    layout.filter = Filter::exponential;
    return add(exponential(values, steps), layout);
  }

  void need_quantization() {
    glb_.use_extension("KHR_mesh_quantization");
    glb_.require_extension("KHR_mesh_quantization");
  }

  int add_positions(size_t at, bool are_offsets) {
    const Floats values = column(at, 3);
    const AccessorLayout layout{.shape = Shape::vec3, .bounds = true, .may_be_sparse = are_offsets};
    const auto is_short = [](float each) {
      return std::abs(each) < 0x8000 && each == std::rint(each);
    };
    if (is_plain_ || choice_.grid.position != 1 || !std::ranges::all_of(values, is_short)) {
      return add_on_grid(values, {&choice_.grid.position, 1}, layout);
    }
    need_quantization();
    return add_rounded<int16_t>(values, Component::i16, layout);
  }

  int add_directions(size_t at, Shape shape) {
    const size_t width = component_count(shape);
    if (is_plain_) return add(bytes_of(column(at, width)), {.shape = shape});
    need_quantization();
    return add(octahedral(column(at, width, 4)), {.component = Component::i8,
                                                  .shape = shape,
                                                  .normalized = true,
                                                  .filter = Filter::octahedral});
  }

  int add_normal_offsets(int target) {
    constexpr float step = 1.0F / 128;
    Floats values = column(format_.normal_offset(target), 3);
    AccessorLayout layout{.shape = Shape::vec3, .may_be_sparse = true};
    if (is_plain_) return add(bytes_of(values), layout);
    if (!are_within(values, -1, 1)) {
      for (float& value : values) value = std::rint(value / step) * step + 0.0F;
      return add_on_grid(values, {&step, 1}, layout);
    }
    layout.normalized = true;
    return add_rounded<int8_t>(values, Component::i8, layout);
  }

  int add_uvs(int set) {
    const Floats values = column(format_.uv(set), 2);
    if (glb_.geometry() == Geometry::quantized && are_within(values, 0, 1)) {
      return add_fractions(values, Shape::vec2, 16);
    }
    return add_on_grid(values, {&choice_.grid.uv.x, 2}, {.shape = Shape::vec2});
  }

  int add_colors(int set) {
    const Shape shape = choice_.use.color_alpha ? Shape::vec4 : Shape::vec3;
    const Floats values = column(format_.color(set), component_count(shape));
    if (is_plain_ || !are_within(values, 0, 1)) return add(bytes_of(values), {.shape = shape});
    return add_fractions(values, shape, shows_bands_in_bytes(values) ? 16 : 8);
  }

  void add_influences(int set, Json& attributes) {
    Floats joints(4 * choice_.chosen.size());
    Floats weights(joints.size());
    for (size_t i = 0; i < joints.size(); ++i) {
      const int influence = 4 * set + static_cast<int>(i % 4);
      if (influence >= format_.influences) continue;
      const scene::PointView row = choice_.points[choice_.chosen[i / 4]];
      joints[i] = row[format_.joint(influence)];
      weights[i] = row[format_.weight(influence)];
    }
    const AccessorLayout layout{.shape = Shape::vec4};
    attributes[fmt::format("JOINTS_{}", set)] =
        !is_plain_ && are_within(joints, 0, UINT8_MAX)
            ? add_rounded<uint8_t>(joints, Component::u8, layout)
            : add_rounded<uint16_t>(joints, Component::u16, layout);
    attributes[fmt::format("WEIGHTS_{}", set)] =
        is_plain_ || choice_.grid.weight_bits == 0
            ? add(bytes_of(weights), layout)
            : add_fractions(weights, Shape::vec4, choice_.grid.weight_bits);
  }

  GlbBuilder& glb_;
  const PointChoice& choice_;
  const PointFormat& format_;
  bool is_plain_;
};

}  // namespace

Json add_points(GlbBuilder& glb, const PointChoice& choice) {
  AttributeWriter writer(glb, choice);
  Json primitive = Json::Object{{"attributes", writer.attributes()}};
  for (int i = 0; i < choice.points.format().targets; ++i) {
    primitive["targets"].push_back(writer.target(i));
  }
  return primitive;
}

}  // namespace kiln::gltf
