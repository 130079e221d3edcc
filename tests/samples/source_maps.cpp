#include <glm/geometric.hpp>

#include <cmath>
#include <map>

#include "kiln/tests/samples/map_parts.hpp"

namespace kiln::samples {
namespace {

std::array<uint8_t, 4> rgbexp32(glm::vec3 light) {
  int exponent = 0;
  std::frexp(std::max({light.x, light.y, light.z}), &exponent);
  const auto [r, g, b] = display_bytes(light * std::ldexp(1.0F, -exponent));
  return {r, g, b, static_cast<uint8_t>(exponent)};
}

class SourceWriter {
 public:
  SourceWriter(const MapScene& scene, const SourceVariant& variant)
      : scene_(scene), variant_(variant), is_wide_(variant.version >= 25) {}

  Bytes write() && {
    lumps_[0] = entity_lump(scene_);
    lumps_[14] = model_lump(scene_, 48, 40, variant_.order);
    for (const MapFace& face : scene_.faces) add_geometry(face);
    const bool has_hdr_faces = variant_.has_hdr && !variant_.has_four_images;
    // Without its own lighting, the LDR lump of faces is left stale, as compilers leave it.
    std::vector<int> ldr_offsets(scene_.faces.size());
    if (variant_.has_ldr) ldr_offsets = add_lighting(lumps_[8], false);
    if (variant_.has_hdr) add_faces(has_hdr_faces ? 58 : 7, add_lighting(lumps_[53], true));
    if (lumps_[7].empty()) add_faces(7, ldr_offsets);
    if (variant_.has_four_images) record(61, 4);
    if (variant_.shadow_bytes > 0) record(59, 4).put(0, variant_.shadow_bytes == 4 ? 0x14 : 0x04);
    return assemble();
  }

 private:
  Record record(size_t lump, size_t size) { return {lumps_[lump], size, variant_.order}; }

  size_t texdata_of(const std::string& name) {
    const auto [entry, is_new] = texdata_.try_emplace(name, texdata_.size());
    if (is_new) {
      record(2, 32).put(12, entry->second, map_texture_size.x, map_texture_size.y);
      record(44, 4).put(0, lumps_[43].size());
      record(43, name.size() + 1).text(0, name);
    }
    return entry->second;
  }

  void add_geometry(const MapFace& face) {
    const int flags = (face.is_bumped ? 0x800 : 0) | (face.material == "sky1" ? 0x4 : 0);
    record(6, 72)
        .vector(0, face.u)
        .vector(16, face.v)
        .vector(32, face.u / 16.0F)
        .vector(48, face.v / 16.0F)
        .put(64, flags, texdata_of(face.material));
    std::vector<glm::vec3> outline = outline_of(face);
    if (face.dent != 0) std::ranges::rotate(outline, outline.begin() + 1);
    first_edges_.push_back(
        EdgeLumps{lumps_[3], lumps_[12], lumps_[13], is_wide_, variant_.order}.add(outline));
    if (face.dent == 0) return;
    record(26, variant_.version == 25 ? 232 : 176)
        .vector(0, face.corner)
        .put(12, lumps_[33].size() / 20)
        .put(20, 2);
    // Row 1 and column 2, so that a transposed grid shows.
    for (int i = 0; i < 25; ++i) {
      record(33, 20)
          .vector(0, cross(face.v, face.u))
          .put<float>(12, i == 7 ? face.dent : 0, face.alpha.value_or(0));
    }
  }

  void add_style(Bytes& lump, const MapFace& face, std::span<const glm::vec3> luxels, int slot,
                 float brightness) const {
    const int images = variant_.has_four_images || face.is_bumped ? 4 : 1;
    const auto bytes = [&](glm::vec3 light, int part) {
      return display_bytes(light * layer_gain(slot, part));
    };
    for (int part = 0; part < images; ++part) {
      for (const glm::vec3 light : luxels) {
        if (variant_.has_four_images && part >= 2) {
          append(lump, bytes(light, part));
          lump.push_back(bytes(light, 4)[0]);
        } else {
          append(lump, rgbexp32(light * brightness * layer_gain(slot, part)));
        }
      }
    }
    for (const glm::vec3 light : luxels) {
      const auto [r, g, b] = bytes(light, 4);
      append(lump, ByteView(std::array<uint8_t, 4>{r, g, b, 255}).first(variant_.shadow_bytes));
    }
  }

  /// Returns each face's offset.
  std::vector<int> add_lighting(Bytes& lump, bool is_hdr) const {
    std::vector<int> offsets(scene_.faces.size(), -1);
    for (size_t i = 0; i < offsets.size(); ++i) {
      const size_t index = is_hdr ? i : offsets.size() - 1 - i;
      const MapFace& face = scene_.faces[index];
      const auto styles = static_cast<int>(std::min(face.styles.size(), variant_.most_styles));
      if (styles == 0) continue;
      lump.insert(lump.end(), 4 * styles,
                  variant_.has_four_images ? 0 : 9);  // Glaring, if misread.
      offsets[index] = static_cast<int>(lump.size());
      const LuxelGrid grid(scene_, face);
      for (int slot = 0; slot < styles; ++slot) {
        add_style(lump, face, grid.light, slot, is_hdr ? 1 : 0.5F);
      }
    }
    return offsets;
  }

  void add_faces(size_t lump, const std::vector<int>& offsets) {
    int displacements = 0;
    for (size_t i = 0; i < offsets.size(); ++i) {
      const MapFace& face = scene_.faces[i];
      const LuxelGrid grid(scene_, face);
      const int edges = 4 + face.t_junctions;
      const int displacement = face.dent != 0 ? displacements++ : -1;
      Record fields = record(lump, is_wide_ ? 72 : 56);
      if (is_wide_) fields.put(8, first_edges_[i], edges, i, displacement);
      if (!is_wide_) fields.put(4, first_edges_[i]).put<int16_t>(8, edges, i, displacement);
      const size_t at = is_wide_ ? 28 : 16;
      fields.styles(at, face.styles)
          .put(at + 4, offsets[i])
          .put(at + 12, grid.first.x, grid.first.y, grid.size.x - 1, grid.size.y - 1);
    }
  }

  Bytes packed(const Bytes& lump) const {
    const Bytes stream = variant_.pack(lump);
    Bytes bytes;
    Record(bytes, 12).text(0, "LZMA").put(4, lump.size(), stream.size() - 5);
    append(bytes, stream);
    return bytes;
  }

  int version_of(size_t lump) const {
    if (lump == 7 || lump == 58) return variant_.version == 25 ? 2 : 1;
    return lump == 26 && variant_.version == 25 ? 1 : 0;
  }

  Bytes assemble() {
    Bytes file;
    Record header(file, 1036, variant_.order);
    header.put(0, 0x50534256, variant_.version);
    for (size_t i = 0; i < lumps_.size(); ++i) {
      const bool packs = variant_.pack && !lumps_[i].empty();
      const Bytes stored = packs ? packed(lumps_[i]) : std::move(lumps_[i]);
      const size_t at = 8 + 16 * i;
      if (variant_.l4d2_order) header.put(at, version_of(i), file.size(), stored.size());
      if (!variant_.l4d2_order) header.put(at, file.size(), stored.size(), version_of(i));
      if (packs) header.put(at + 12, lumps_[i].size());
      if (packs && variant_.version == 100) {
        header.put<uint16_t>(at + 10, 1);
        std::reverse(&file[at + 12], &file[at + 16]);
      }
      append(file, stored);
      file.resize(round_up<size_t>(file.size(), 4));
    }
    return file;
  }

  const MapScene& scene_;
  const SourceVariant& variant_;
  bool is_wide_;
  std::array<Bytes, 64> lumps_;
  std::map<std::string, size_t> texdata_;
  std::vector<size_t> first_edges_;
};

}  // namespace

Bytes source_map(const MapScene& scene, const SourceVariant& variant) {
  return SourceWriter(scene, variant).write();
}

Bytes titanfall_map(int version, size_t real_time_bytes_per_luxel) {
  Bytes file;
  Record header(file, 16 + 16 * 128);
  header.text(0, "rBSP").put(4, version, 0, 127).put(16 + 16 * 0x53, file.size(), 16);
  Record(file, 16).put<uint16_t>(4, 8, 4).put<uint16_t>(12, 4, 2);
  for (const auto& [lump, size] : {std::pair{0x62, size_t{8}}, {0x69, real_time_bytes_per_luxel}}) {
    header.put(16 + 16 * lump, file.size(), 40 * size);
    for (size_t i = 0; i < 40 * size; ++i) file.push_back(i / 4);
  }
  return file;
}

}  // namespace kiln::samples
