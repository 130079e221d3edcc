#include "kiln/formats/gltf/attributes.hpp"

#include <fmt/format.h>

namespace kiln::gltf {
namespace {

using scene::PointFormat;

class AttributeWriter {
 public:
  AttributeWriter(GlbBuilder& glb, const scene::Points& points, std::span<const uint32_t> chosen)
      : glb_(glb), points_(points), format_(points.format()), chosen_(chosen) {}

  Json attributes(const scene::AttributeUse& use) {
    Json json;
    json["POSITION"] = add_column(0, Shape::vec3, true);
    json["NORMAL"] = add_column(format_.normal(), Shape::vec3);
    if (format_.tangents) json["TANGENT"] = add_column(format_.tangent(), Shape::vec4);
    for (int set = 0; set < std::min(format_.uv_sets, use.uv_sets); ++set) {
      json[fmt::format("TEXCOORD_{}", set)] = add_column(format_.uv(set), Shape::vec2);
    }
    for (int set = 0; set < std::min(format_.color_sets, use.color_sets); ++set) {
      json[fmt::format("COLOR_{}", set)] =
          add_column(format_.color(set), use.color_alpha ? Shape::vec4 : Shape::vec3);
    }
    for (int set = 0; 4 * set < format_.influences; ++set) add_influences(set, json);
    return json;
  }

  Json target(int index) {
    Json json;
    json["POSITION"] = add_column(PointFormat::offset(index), Shape::vec3, true);
    if (format_.normal_offsets) {
      json["NORMAL"] = add_column(format_.normal_offset(index), Shape::vec3);
    }
    return json;
  }

 private:
  int add_column(size_t at, Shape shape, bool bounds = false) {
    const size_t width = component_count(shape);
    std::vector<float> values(chosen_.size() * width);
    for (size_t i = 0; i < chosen_.size(); ++i) {
      std::copy_n(&points_[chosen_[i]][at], width, &values[i * width]);
    }
    return glb_.add_accessor(bytes_of(values),
                             {.shape = shape, .target = Target::vertices, .bounds = bounds});
  }

  void add_influences(int set, Json& attributes) {
    std::vector<uint16_t> joints(4 * chosen_.size());
    std::vector<float> weights(joints.size());
    for (size_t i = 0; i < joints.size(); ++i) {
      const int influence = 4 * set + static_cast<int>(i % 4);
      if (influence >= format_.influences) continue;
      const scene::PointView row = points_[chosen_[i / 4]];
      joints[i] = static_cast<uint16_t>(row[format_.joint(influence)]);
      weights[i] = row[format_.weight(influence)];
    }
    attributes[fmt::format("JOINTS_{}", set)] =
        glb_.add_accessor(bytes_of(joints), {Component::u16, Shape::vec4, Target::vertices});
    attributes[fmt::format("WEIGHTS_{}", set)] =
        glb_.add_accessor(bytes_of(weights), {Component::f32, Shape::vec4, Target::vertices});
  }

  GlbBuilder& glb_;
  const scene::Points& points_;
  const PointFormat& format_;
  std::span<const uint32_t> chosen_;
};

}  // namespace

Json add_points(GlbBuilder& glb, const scene::Points& points, std::span<const uint32_t> chosen,
                const scene::AttributeUse& use) {
  AttributeWriter writer(glb, points, chosen);
  Json primitive = Json::Object{{"attributes", writer.attributes(use)}};
  for (int i = 0; i < points.format().targets; ++i)
    primitive["targets"].push_back(writer.target(i));
  return primitive;
}

}  // namespace kiln::gltf
