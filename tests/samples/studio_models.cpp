#include "kiln/tests/samples/studio_models.hpp"

#include <glm/geometric.hpp>

#include <numbers>

#include "kiln/tests/samples/map_parts.hpp"

namespace kiln::samples {
namespace {

/// A record that knows where it lies, since offsets count from the record that holds them.
struct Node : Record {
  Node(Bytes& bytes, size_t size) : Record(bytes, size), file(bytes), start(bytes.size() - size) {}

  /// Points `field` at whatever is appended next.
  void point(size_t field) { put(field, file.size() - start); }

  /// Appends `count` records, and writes their count at `field` and their offset `gap` later.
  std::vector<Node> children(size_t field, size_t count, size_t size, size_t gap = 4) {
    put(field, count);
    point(field + gap);
    std::vector<Node> nodes;
    nodes.reserve(count);
    for (size_t i = 0; i < count; ++i) nodes.emplace_back(file, size);
    return nodes;
  }

  Bytes& file;
  size_t start;
};

void add_name(Bytes& file, std::string_view name) { Record(file, name.size() + 1).text(0, name); }

void add_materials(Node& header) {
  std::vector<Node> textures = header.children(204, 3, 64);
  for (size_t i = 0; i < 3; ++i) {
    textures[i].point(0);
    add_name(header.file, std::array{"side", "lid", "rust"}.at(i));
  }
  std::vector<Node> folders = header.children(212, 2, 4);
  for (size_t i = 0; i < 2; ++i) {
    folders[i].put(0, header.file.size());
    add_name(header.file, std::array{"\\models\\old\\", "models//crate/"}.at(i));
  }
  header.put(220, 2);
  std::vector<Node> skins = header.children(224, 2, 4);
  skins[0].put<uint16_t>(0, 0, 1);
  skins[1].put<uint16_t>(0, 2, 1);
}

void add_skeleton(Node& header) {
  std::vector<Node> bones = header.children(156, 2, 216);
  for (int i = 0; i < 2; ++i) {
    const float height = static_cast<float>(i) * crate_size.z;
    bones[i].put(4, i - 1).vector(32, {0, 0, height}).put<float>(56, 1);
    bones[i].vector(72, glm::vec3(0.5F)).vector(84, glm::vec3(std::numbers::pi_v<float> / 2000));
    bones[i].put<float>(96, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, -height);
  }
  header.children(188, 1, 212)[0].point(60);
  Record(header.file, 4);
  Node animation = header.children(180, 1, 100)[0];
  animation.put(16, 2);
  animation.point(56);
  for (const auto& [bone, flags, next, value] : {std::array{0, 0x8, 14, 1000}, {1, 0x4, 0, 4}}) {
    Record(header.file, 14)
        .put<uint8_t>(0, bone, flags)
        .put<int16_t>(2, next, 0, 0, 6, 0x0201, value);
  }
}

Bytes mdl_file(const StudioVariant& variant) {
  Bytes file;
  Node header(file, 408);
  header.text(0, "IDST").put(4, variant.version, variant.checksum);
  header.vector(92, {0, 0, crate_size.z / 2}).put(152, variant.is_static ? 0x10 : 0);
  add_materials(header);
  if (!variant.is_static) add_skeleton(header);
  Node body_part = header.children(232, 1, 16)[0];
  body_part.put(8, 1);
  std::vector<Node> models = body_part.children(4, 2, 148, 8);
  models[0].children(72, 2, 116)[1].put(0, 1).put(12, 16);
  models[1].put(84, 16 * 48);
  models[1].children(72, 1, 116)[0].put(0, 1);
  return file;
}

/// Four to a face, counter-clockwise: the walls +X, -X, +Y and -Y, the top and the bottom.
void add_vertex(Bytes& file, int index) {
  const int axis = index / 8;
  glm::vec3 normal{};
  glm::vec3 across{};
  normal[axis] = index / 4 % 2 == 0 ? 1 : -1;
  across[(axis + 1) % 3] = 1;
  const glm::vec2 uv((index + 1) / 2 % 2, index / 2 % 2);
  const glm::vec3 corner =
      normal + across * (2 * uv.x - 1) + cross(normal, across) * (2 * uv.y - 1);
  Record(file, 48)
      .put<float>(0, 1)
      .put<uint8_t>(12, corner.z > 0 ? 1 : 0, 0, 0, 1)
      .vector(16, (corner + glm::vec3(0, 0, 1)) * crate_size / 2.0F)
      .vector(28, normal)
      .put<float>(40, uv.x, uv.y);
}

Bytes vvd_file(const StudioVariant& variant) {
  Bytes file;
  Node header(file, 64);
  header.text(0, "IDSV").put(4, 4, variant.checksum, 1, 24);
  const int shift = variant.has_fix_ups ? 10 : 0;
  if (variant.has_fix_ups) {
    std::vector<Node> ranges = header.children(48, 2, 12);
    ranges[0].put(0, 0, 24 - shift, shift);
    ranges[1].put(0, 1, 0, 24 - shift);
  }
  header.point(56);
  for (int i = 0; i < 24; ++i) add_vertex(file, (i + shift) % 24);
  return file;
}

void add_groups(Node& mesh, size_t count, const StudioVariant& variant) {
  std::vector<Node> groups = mesh.children(0, count, variant.has_long_groups ? 33 : 25);
  for (size_t group = 0; group < count; ++group) {
    // Backwards, so that a reader that skips this list shows.
    std::vector<Node> vertices = groups[group].children(0, 8, 9);
    for (size_t i = 0; i < 8; ++i) vertices[i].put<uint16_t>(4, 8 * group + 7 - i);
    groups[group].children(8, 12, 2)[0].put<uint16_t>(0, 0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7);
    groups[group].children(16, 1, 35)[0].put(0, 12, 0, 8).put<uint8_t>(18, 1);
  }
}

Bytes vtx_file(const StudioVariant& variant) {
  Bytes file;
  Node header(file, 36);
  header.put(0, 7).put(16, variant.checksum);
  std::vector<Node> models = header.children(28, 1, 8)[0].children(0, 2, 8);
  std::vector<Node> meshes = models[0].children(0, 1, 12)[0].children(0, 2, 9);
  add_groups(meshes[0], 2, variant);
  add_groups(meshes[1], 1, variant);
  add_groups(models[1].children(0, 1, 12)[0].children(0, 1, 9)[0], 1, variant);
  return file;
}

}  // namespace

StudioFiles studio_crate(const StudioVariant& variant) {
  return {mdl_file(variant), vvd_file(variant), vtx_file(variant)};
}

Bytes crate_light(const LightVariant& variant) {
  const auto [checksum, colors_per_vertex, gray] = variant;
  // A mesh of a coarser level lies between the two bodies.
  constexpr std::array levels{0, 0, 0, 1, 0};
  Bytes file;
  Record(file, 40).put(0, 2, checksum, 0, 4 * colors_per_vertex, 8 * levels.size(), levels.size());
  Record meshes(file, 28 * levels.size());
  for (size_t mesh = 0, group = 0; mesh < levels.size(); ++mesh) {
    meshes.put(28 * mesh, levels[mesh], 8, file.size());
    for (int i = 0; i < 8 * colors_per_vertex; ++i) {
      const size_t red = levels[mesh] == 0 ? 100 + 10 * group + i / colors_per_vertex : 0;
      Record(file, 4).put<uint8_t>(0, gray.value_or(255), gray.value_or(64), gray.value_or(red),
                                   255);
    }
    group += levels[mesh] == 0 ? 1 : 0;
  }
  return file;
}

}  // namespace kiln::samples
