#include <glm/common.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/families.hpp"
#include "kiln/formats/bsp/quake.hpp"

namespace kiln::bsp::quake {
namespace {

using lightmap::ByteRange;
using lightmap::Encoding;
using lightmap::Set;

constexpr size_t max_styles = 64;

/// BSPX: further lumps, by name, in a directory that follows the map's last lump.
class ExtraLumps {
 public:
  ExtraLumps(ByteView file, uint64_t end_of_lumps) {
    const auto start = round_up<uint64_t>(end_of_lumps, 4);
    if (!has_magic(file, "BSPX", start)) return;
    ByteReader reader(file, "the BSPX directory");
    reader.seek(start + 4);
    for (uint32_t count = reader.u32(); count > 0; --count) {
      const std::string name = name_at({reader.take(24), "a name"}, 0, 24);
      lumps_[name] = lump_in(file, {reader.u32(), reader.u32()}, title(name));
    }
  }

  static std::string title(std::string_view name) { return fmt::format("BSPX lump {}", name); }
  const std::map<std::string, ByteView>& all() const { return lumps_; }
  ByteView operator[](const std::string& name) const {
    return lumps_.contains(name) ? lumps_.at(name) : ByteView();
  }
  Table table(const std::string& name, size_t record_size) const {
    return {(*this)[name], record_size, title(name)};
  }

 private:
  std::map<std::string, ByteView> lumps_;
};

/// One version of the lighting lump. All hold the same luxels in the same order.
struct Store {
  std::string origin;
  ByteView bytes;
  int stride = 1;  ///< Gray, RGB, or a shared-exponent float.

  Set set() const { return stride == 4 ? Set::hdr : Set::ldr; }
  size_t luxel_count() const { return bytes.size() / stride; }
  lightmap::StoredLayer layer(size_t slot) const {
    return {lightmap::layer_name(slot), stride == 4 ? Encoding::rgb9e5 : Encoding::display,
            picture_channels(stride), stride};
  }
};

/// Empty if the file cannot be read.
Store lit_file_store(const Path& path, ByteView file, Warnings& warnings) {
  const std::string name = path.filename().string();
  if (file.size() >= 8 && has_magic(file, "QLIT")) {
    const auto version = ByteReader(file, name).at<uint32_t>(4);
    if (version == 1) return {name, file.subspan(8), 3};
    if (version == 0x10001) return {name, file.subspan(8), 4};
  }
  warnings.push_back(name + " is no .lit file of a known version, and is ignored");
  return {};
}

/// Those that hold something and fit the map, the best first. A .lit file may be left over from
/// another compile, so the last of the map's own stores says how many luxels there are.
std::vector<Store> usable_stores(const Store& lit_file, std::vector<Store> own,
                                 Warnings& warnings) {
  std::erase_if(own, [](const Store& store) { return store.bytes.empty(); });
  const size_t luxel_count = own.empty() ? 0 : own.back().luxel_count();
  std::vector<Store> usable;
  const auto add_if_it_fits = [&](const Store& store) {
    const size_t size = luxel_count * store.stride;
    if (store.bytes.size() == size) {
      usable.push_back(store);
      return;
    }
    warnings.push_back(fmt::format("{} holds {} where the map needs {}, and is ignored",
                                   store.origin, counted(store.bytes.size(), "byte"), size));
  };
  if (!lit_file.bytes.empty()) add_if_it_fits(lit_file);
  if (own.empty()) return usable;
  std::for_each(own.begin(), own.end() - 1, add_if_it_fits);
  usable.push_back(own.back());
  return usable;
}

/// A face's luxels, wherever the face's own record or BSPX says that they are.
struct Lightmap {
  glm::dvec2 size{};
  int64_t offset = -1;
  std::vector<int> styles;

  bool exists() const { return offset >= 0 && !styles.empty() && size.x > 0 && size.y > 0; }
  int64_t luxel_count() const { return static_cast<int64_t>(size.x * size.y); }
};

/// A lightmap's size is not stored. It spans the grid points around the face's texture coordinates.
Lightmap fit_to_texture(Face& face, float luxel_size) {
  glm::vec2 low(std::numeric_limits<float>::max());
  glm::vec2 high = -low;
  for (const glm::vec3 corner : face.corners) {
    const glm::vec2 texel = face.to_texels(corner);
    if (!std::isfinite(texel.x) || !std::isfinite(texel.y)) return {};
    low = min(low, texel);
    high = max(high, texel);
  }
  if (face.corners.empty()) low = high = {};
  face.to_luxels = face.to_texels;
  face.luxel_size = luxel_size;
  face.first_luxel = floor(low / luxel_size);
  return {ceil(high / luxel_size) - face.first_luxel + 1.0F, face.light_offset, face.styles};
}

/// The BSPX lumps that replace parts of each face's record.
class Overrides {
 public:
  Overrides(const ExtraLumps& extras, size_t face_count)
      : decoupled_(extras.table("DECOUPLED_LM", 40)),
        shifts_(extras.table("LMSHIFT", 1)),
        offsets_(extras.table("LMOFFSET", 4)),
        has_wide_styles_(!extras["LMSTYLE16"].empty()) {
    const std::string name = has_wide_styles_ ? "LMSTYLE16" : "LMSTYLE";
    styles_ = extras.table(
        name, std::max<size_t>(extras[name].size() / std::max<size_t>(face_count, 1), 1));
  }

  bool move_lightmaps() const { return !decoupled_.empty() || !offsets_.empty(); }

  Lightmap locate(int index, Face& face) const {
    Lightmap lightmap;
    if (decoupled_.empty()) {
      lightmap =
          fit_to_texture(face, std::ldexp(1.0F, shifts_.empty() ? 4 : shifts_[index].u8() & 31));
      if (!offsets_.empty()) lightmap.offset = offsets_[index].i32();
    } else {
      const ByteReader record = decoupled_[index];
      lightmap = {
          {record.at<uint16_t>(0), record.at<uint16_t>(2)}, record.at<int32_t>(4), face.styles};
      face.to_luxels = {record, 8};
      face.luxel_size = 1;
      face.first_luxel = {};
    }
    if (!styles_.empty()) {
      const ByteReader record = styles_[index];
      lightmap.styles = has_wide_styles_ ? styles_at<uint16_t>(record, 0, record.size() / 2)
                                         : styles_at<uint8_t>(record, 0, record.size());
    }
    return lightmap;
  }

 private:
  Table decoupled_;
  Table shifts_;
  Table offsets_;
  Table styles_;
  bool has_wide_styles_;
};

class FaceReader {
 public:
  /// Offsets count bytes of the map's own lump, which has `plain_stride` to a luxel.
  FaceReader(const Store& store, int plain_stride) : store_(store), plain_stride_(plain_stride) {}

  void read(std::span<Face> faces, const Overrides& overrides, lightmap::Lighting& lighting) const {
    std::vector<ByteRange> ranges;
    std::vector<ByteRange> fallback_ranges;
    for_each_face(faces.size(), [&](int index) {
      Face& face = faces[index];
      if (overrides.move_lightmaps()) {
        const Lightmap fallback = fit_to_texture(face, 16);
        const bool is_sane = std::max(fallback.size.x, fallback.size.y) <= max_image_side;
        if (fallback.exists() && is_sane) fallback_ranges.push_back(range_of(fallback));
      }
      const Lightmap lightmap = overrides.locate(index, face);
      if (!lightmap.exists()) return;
      check_lightmap_size(lightmap.size.x, lightmap.size.y);
      if (lightmap.styles.size() > max_styles) {
        fail(ErrorKind::limit, "it has over {} styles", max_styles);
      }
      ranges.push_back(range_of(lightmap));
      check_inside(ranges.back(), lighting);
      lighting.faces.push_back(lit_face(index, lightmap));
      face.is_lit = true;
    });
    lighting.tiling = tiling_of(ranges);
    if (lighting.tiling->is_exact() || fallback_ranges.empty()) return;
    ranges.insert(ranges.end(), fallback_ranges.begin(), fallback_ranges.end());
    lighting.has_fallback = tiling_of(ranges).is_exact();
  }

 private:
  ByteRange range_of(const Lightmap& lightmap) const {
    const int64_t begin = lightmap.offset * store_.stride / plain_stride_;
    return {begin, begin + lightmap.luxel_count() * store_.stride * std::ssize(lightmap.styles)};
  }

  lightmap::LitFace lit_face(int index, const Lightmap& lightmap) const {
    lightmap::LitFace face{index, static_cast<int>(lightmap.size.x),
                           static_cast<int>(lightmap.size.y), lightmap.styles};
    const size_t style_bytes = lightmap.luxel_count() * store_.stride;
    for (size_t slot = 0; slot < face.styles.size(); ++slot) {
      face.luxels.push_back({slot, range_of(lightmap).begin + slot * style_bytes});
    }
    return face;
  }

  /// Some compilers pad each face to four bytes, and some to four luxels.
  lightmap::Tiling tiling_of(const std::vector<ByteRange>& ranges) const {
    const int64_t size = std::ssize(store_.bytes);
    const lightmap::Tiling by_luxels = measure_tiling(ranges, size, 4 * store_.stride);
    if (by_luxels.is_exact()) return by_luxels;
    const int64_t spare = spare_bytes(ranges);
    lightmap::Tiling tiling = std::ranges::min(by_luxels, measure_tiling(ranges, size - spare, 4),
                                               {}, &lightmap::Tiling::gaps);
    if (tiling.gaps != by_luxels.gaps) tiling.padding += spare;
    return tiling;
  }

  /// GoldSrc reads 17 x 17 luxels of each style, even of a smaller face. So that it stays inside
  /// the lump, Vluzacn's compiler ends that with zeros.
  int64_t spare_bytes(const std::vector<ByteRange>& ranges) const {
    constexpr size_t most = size_t{17} * 17 * 3 * 4;
    size_t end = 0;
    for (const ByteRange& range : ranges) end = std::max<size_t>(end, range.end);
    const ByteView rest = store_.bytes.subspan(std::min(end, store_.bytes.size()));
    const bool is_spare =
        end > 0 && rest.size() < most && std::ranges::count(rest, 0) == std::ssize(rest);
    return is_spare ? std::ssize(rest) : 0;
  }

  const Store& store_;
  int plain_stride_;
};

/// Gives each layer of light a twin that holds its direction, from three bytes a luxel.
void add_directions(ByteView directions, int stride, lightmap::Lighting& lighting) {
  const size_t first_layer = lighting.layers.size();
  const size_t start = lighting.bytes.size();
  lighting.bytes.insert(lighting.bytes.end(), directions.begin(), directions.end());
  for (size_t slot = 0; slot < first_layer; ++slot) {
    lighting.layers.push_back({lightmap::layer_name(slot, "direction"), Encoding::direction});
  }
  for (lightmap::LitFace& face : lighting.faces) {
    for (size_t slot = 0; slot < face.styles.size(); ++slot) {
      face.luxels.push_back({first_layer + slot, start + face.luxels[slot].offset / stride * 3});
    }
  }
}

}  // namespace

void read_lighting(const MapFile& file, const ReadOptions& options, Lumps& lumps,
                   std::span<Face> faces, LitMap& map) {
  const ExtraLumps extras(file.bytes, lumps.end());
  for (const auto& lump : extras.all()) map.features.push_back("bspx:" + lump.first);
  const auto extra_store = [&](const std::string& name, int stride) {
    return Store{ExtraLumps::title(name), extras[name], stride};
  };
  const bool is_gray = map.format == "quake";
  const Store plain{lumps.title("lighting"), lumps.bytes("lighting"), is_gray ? 1 : 3};
  const Path lit_path = Path(file.path).replace_extension("lit");
  const std::optional<Bytes> lit_file =
      is_gray ? file.read_side_file(lit_path.filename()) : std::nullopt;

  const Store lit = lit_file ? lit_file_store(lit_path, *lit_file, map.warnings) : Store();
  const Store colored = is_gray ? extra_store("RGBLIGHTING", 3) : Store();
  const std::vector<Store> stores =
      usable_stores(lit, {colored, extra_store("LIGHTING_E5BGR9", 4), plain}, map.warnings);
  for (const Set set : {Set::hdr, Set::ldr}) {
    if (std::ranges::count(stores, set, &Store::set) > 0) map.sets.push_back(set);
  }

  lightmap::Lighting& lighting = map.lighting;
  lighting.set = choose_set(map, options);
  if (!lighting.set) return;
  const Store& store = *std::ranges::find(stores, *lighting.set, &Store::set);
  lighting.origin = store.origin;
  lighting.bytes.assign(store.bytes.begin(), store.bytes.end());
  for (size_t slot = 0; slot < max_styles; ++slot) lighting.layers.push_back(store.layer(slot));
  FaceReader(store, plain.stride).read(faces, Overrides(extras, faces.size()), lighting);
  if (const ByteView directions = extras["LIGHTINGDIR"];
      directions.size() == 3 * store.luxel_count()) {
    add_directions(directions, store.stride, lighting);
  }
}

}  // namespace kiln::bsp::quake
