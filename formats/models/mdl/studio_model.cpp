#include "kiln/formats/models/mdl/studio_model.hpp"

#include <cmath>

#include "kiln/formats/materials/material.hpp"
#include "kiln/formats/models/mdl/rest_pose.hpp"
#include "kiln/formats/text/encodings.hpp"
#include "kiln/scene/geometry.hpp"

namespace kiln::studio {
namespace {

// Records may share their arrays, so the size of a file bounds nothing. Valve's compiler stops
// far below all of these.
constexpr int64_t most_materials = 1024;
constexpr int64_t most_folders = 128;
constexpr int64_t most_body_parts = 256;
constexpr int64_t most_meshes_and_groups = 1 << 16;
constexpr int64_t most_vertices_and_triangles = 1 << 23;
constexpr size_t longest_name = 260;

constexpr int64_t vertex_size = 48;
constexpr int goldsrc_version = 10;

Record header_of(ByteView mdl) {
  if (!is_source_model(mdl)) fail(ErrorKind::invalid, "this is no model of the Source engine");
  const Record header({mdl, "the MDL file"});
  if (const int version = header.at(4); version < 44 || version > 49) {
    fail(ErrorKind::unsupported, "version {} of MDL is unknown; Kiln reads 44 to 49", version);
  }
  return header;
}

std::string name_at(const Record& place) {
  const std::string_view text = text_of(place.bytes()).substr(0, longest_name);
  return materials::tidy_name(decode_name(text.substr(0, text.find('\0'))));
}

Records body_parts_of(const Record& header) {
  return Records::of(header, 232, 16, "body part").at_most(most_body_parts);
}

Records models_of(const Record& body_part) {
  return {body_part.follow(12), body_part.at(4), 148, "model"};
}

template <class Vector>
bool is_finite(const Vector& vector) {
  return !any(isnan(vector)) && !any(isinf(vector));
}

/// The vertices of the finest level, posed.
class VertexFile {
 public:
  VertexFile(const Record& header, std::vector<glm::mat4> pose)
      : stored_(header.follow(56), header.at(16), vertex_size, "vertex"), pose_(std::move(pose)) {
    // The file is sorted by level of detail, and these ranges restore the order of the meshes.
    const Records ranges = Records::of(header, 48, 12, "fix-up");
    for (int64_t i = 0; i < ranges.size(); ++i) {
      const int64_t first = ranges[i].at(4);
      const int64_t count = ranges[i].at(8);
      if (std::ssize(order_) + count > stored_.size()) {
        fail(ErrorKind::invalid, "the VVD's fix-ups name more vertices than it has");
      }
      for (int64_t vertex = 0; vertex < count; ++vertex) order_.push_back(first + vertex);
    }
  }

  Vertex operator[](int64_t index) const {
    const bool is_moved = index >= 0 && index < std::ssize(order_);
    const Record record = stored_[is_moved ? order_[index] : index];
    Vertex vertex{record.vec3(16), record.vec3(28), {record.at<float>(40), record.at<float>(44)}};
    if (!pose_.empty()) {
      const glm::mat4 matrix = blend_bones(record);
      vertex.position = matrix * glm::vec4(vertex.position, 1);
      vertex.normal = glm::mat3(matrix) * vertex.normal;
    }
    if (!is_finite(vertex.position)) {
      fail(ErrorKind::invalid, "the position of vertex {} is not finite", index);
    }
    const glm::vec3 up(0, 0, 1);
    vertex.normal = is_finite(vertex.normal) ? scene::unit_or(vertex.normal, up) : up;
    if (!is_finite(vertex.uv)) vertex.uv = {};
    return vertex;
  }

 private:
  glm::mat4 blend_bones(const Record& vertex) const {
    glm::mat4 matrix(0);
    for (int64_t i = 0; i < std::clamp<int>(vertex.at<uint8_t>(15), 1, 3); ++i) {
      const auto bone = vertex.at<uint8_t>(12 + i);
      if (bone >= pose_.size())
        fail(ErrorKind::invalid, "a vertex follows the unknown bone {}", bone);
      matrix += pose_[bone] * vertex.at<float>(4 * i);
    }
    return matrix;
  }

  Records stored_;
  std::vector<int64_t> order_;
  std::vector<glm::mat4> pose_;
};

/// Walks the MDL's and the VTX's trees of body parts, models and meshes side by side.
class PartReader {
 public:
  PartReader(const VertexFile& vertices, int64_t group_size)
      : vertices_(vertices), group_size_(group_size) {}

  std::vector<Part> read(const Record& mdl, const Record& vtx, int body) && {
    const Records body_parts = body_parts_of(mdl);
    const Records drawn_parts = Records::of(vtx, 28, 8, "VTX body part");
    for (int64_t part = 0; part < body_parts.size(); ++part) {
      const Records models = models_of(body_parts[part]);
      const Records drawn_models = Records::of(drawn_parts[part], 0, 8, "VTX model");
      count_records(models.size());
      const int64_t choice = std::max(body, 0) / std::max(body_parts[part].at(8), 1);
      for (int64_t model = 0; model < models.size(); ++model) {
        add_model(models[model], drawn_models[model], model == choice % models.size());
      }
    }
    return std::move(parts_);
  }

 private:
  void count_records(int64_t count) {
    records_ += count;
    if (records_ > most_meshes_and_groups) {
      fail(ErrorKind::limit, "it has over {} meshes and strip groups", most_meshes_and_groups);
    }
  }

  void add_model(const Record& model, const Record& drawn, bool is_chosen) {
    const Records meshes = Records::of(model, 72, 116, "mesh");
    if (meshes.size() == 0) return;
    const Records drawn_meshes =
        Records::of(Records::of(drawn, 0, 12, "level")[0], 0, 9, "VTX mesh");
    for (int64_t mesh = 0; mesh < meshes.size(); ++mesh) {
      const Records groups = Records::of(drawn_meshes[mesh], 0, group_size_, "strip group");
      count_records(1 + groups.size());
      const int64_t first_vertex = model.at(84) / vertex_size + meshes[mesh].at(12);
      for (int64_t group = 0; group < groups.size(); ++group, ++groups_) {
        if (is_chosen) add_group(groups[group], meshes[mesh].at(0), first_vertex);
      }
    }
  }

  void add_group(const Record& group, int slot, int64_t first_vertex) {
    const Records vertices = Records::of(group, 0, 9, "group vertex");
    const Records indices = Records::of(group, 8, 2, "index");
    constexpr uint8_t strip_or_quads = 0x2 | 0x4;
    if (group.at(16) > 0 && (group.follow(20).at<uint8_t>(18) & strip_or_quads) != 0) {
      fail(ErrorKind::unsupported, "it is drawn in strips or quads; Kiln reads lists of triangles");
    }
    elements_ += vertices.size() + indices.size() / 3;
    if (elements_ > most_vertices_and_triangles) {
      fail(ErrorKind::limit, "it has over {} vertices and triangles", most_vertices_and_triangles);
    }
    Part& part = parts_.emplace_back(Part{.slot = slot, .group = groups_});
    part.vertices.reserve(vertices.size());
    for (int64_t i = 0; i < vertices.size(); ++i) {
      part.vertices.push_back(vertices_[first_vertex + vertices[i].at<uint16_t>(4)]);
    }
    const auto corner = [&](int64_t i) -> uint32_t {
      const auto index = indices[i].at<uint16_t>(0);
      vertices.require(index);
      return index;
    };
    part.triangles.reserve(indices.size() / 3);
    for (int64_t i = 0; i < indices.size(); i += 3) {
      part.triangles.push_back({corner(i), corner(i + 2), corner(i + 1)});
    }
  }

  const VertexFile& vertices_;
  int64_t group_size_;
  std::vector<Part> parts_;
  size_t groups_ = 0;
  int64_t records_ = 0;
  int64_t elements_ = 0;
};

/// Some compilers of version 49 write longer strip groups, and nothing in the file says so.
std::vector<Part> read_parts(const Record& mdl, const VertexFile& vertices, const Record& vtx,
                             int body) {
  try {
    return PartReader(vertices, 25).read(mdl, vtx, body);
  } catch (const Error&) {
    if (mdl.at(4) < 49) throw;
    return PartReader(vertices, 33).read(mdl, vtx, body);
  }
}

void check_side_file(std::string_view kind, bool is_known, uint32_t checksum, uint32_t wanted) {
  if (!is_known) fail(ErrorKind::invalid, "its {} file is none, or of an unknown version", kind);
  if (checksum == wanted) return;
  fail(ErrorKind::invalid,
       "its {} file is of another build: that has the checksum {:08x}, and the MDL {:08x}", kind,
       checksum, wanted);
}

}  // namespace

std::vector<std::vector<std::string>> Materials::candidates(int skin) const {
  std::vector<std::vector<std::string>> slots;
  if (skins.empty()) return slots;
  for (const uint16_t name : skins[skin >= 0 && skin < std::ssize(skins) ? skin : 0]) {
    std::vector<std::string>& paths = slots.emplace_back();
    paths.reserve(folders.size());
    for (const std::string& folder : folders) {
      paths.push_back(
          materials::tidy_name(fmt::format("materials/{}/{}.vmt", folder, names[name])));
    }
  }
  return slots;
}

bool is_source_model(ByteView mdl) {
  return has_magic(mdl, "IDST") && mdl.size() >= 8 &&
         ByteReader(mdl, "the MDL file").at<int32_t>(4) > goldsrc_version;
}

Materials read_materials(ByteView mdl) {
  const Record header = header_of(mdl);
  const Records names = Records::of(header, 204, 64, "texture").at_most(most_materials);
  const Records folders = Records::of(header, 212, 4, "folder").at_most(most_folders);
  Materials materials;
  for (int64_t i = 0; i < names.size(); ++i) materials.names.push_back(name_at(names[i].follow(0)));
  for (int64_t i = 0; i < folders.size(); ++i) {
    materials.folders.push_back(name_at(header.after(folders[i].at(0))));
  }
  if (materials.folders.empty()) materials.folders.emplace_back();

  const int64_t slots =
      Records(header.follow(228), header.at(220), 2, "slot").at_most(most_materials).size();
  const Records skins =
      Records(header.follow(228), header.at(224), 2 * slots, "skin").at_most(most_materials);
  materials.skins.assign(skins.size(), std::vector<uint16_t>(slots));
  for (int64_t skin = 0; skin < skins.size(); ++skin) {
    for (int64_t slot = 0; slot < slots; ++slot) {
      materials.skins[skin][slot] = skins[skin].at<uint16_t>(2 * slot);
      names.require(materials.skins[skin][slot]);
    }
  }
  return materials;
}

Extras count_extras(ByteView mdl) {
  const Record header = header_of(mdl);
  const Records bones = Records::of(header, 156, 216, "bone");
  const Records sequences = Records::of(header, 188, 212, "sequence");
  const Records animations = Records::of(header, 180, 100, "animation");
  Extras extras{.morph_targets = static_cast<size_t>(std::max(header.at(260), 0))};
  if (bones.size() > 1) extras.bones = bones.size();
  // The compiler gives every static prop a sequence.
  const bool moves = extras.bones > 0 || (header.at<uint32_t>(152) & static_prop_flag) == 0;
  if (moves && (sequences.size() > 1 || (animations.size() > 0 && animations[0].at(16) > 1))) {
    extras.clips = sequences.size();
  }
  const Records body_parts = body_parts_of(header);
  for (int64_t i = 0; i < body_parts.size(); ++i) {
    extras.other_bodies += std::max<int64_t>(models_of(body_parts[i]).size() - 1, 0);
  }
  return extras;
}

Model read_model(ByteView mdl, ByteView vvd, ByteView vtx, int body) {
  const Record header = header_of(mdl);
  const Record vertex_header({vvd, "the VVD file"});
  const Record triangle_header({vtx, "the VTX file"});
  Model model{.checksum = header.at<uint32_t>(8), .materials = read_materials(mdl)};
  check_side_file("VVD", has_magic(vvd, "IDSV") && vertex_header.at(4) == 4,
                  vertex_header.at<uint32_t>(8), model.checksum);
  check_side_file("VTX", triangle_header.at(0) == 7, triangle_header.at<uint32_t>(16),
                  model.checksum);
  if (is_finite(header.vec3(92))) model.lighting_origin = header.vec3(92);
  const VertexFile vertices(vertex_header, rest_pose(header, model.warnings));
  model.parts = read_parts(header, vertices, triangle_header, body);
  const auto& skins = model.materials.skins;
  for (const Part& part : model.parts) {
    if (skins.empty() || part.slot < 0 || part.slot >= std::ssize(skins[0])) {
      fail(ErrorKind::invalid, "a mesh has the unknown material {}", part.slot);
    }
  }
  return model;
}

}  // namespace kiln::studio
