#include "kiln/formats/models/mdl/import_mdl.hpp"

#include <map>

#include "kiln/core/convert.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/materials/vmt.hpp"
#include "kiln/formats/models/mdl/studio_model.hpp"
#include "kiln/formats/text/encodings.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/scene/axes.hpp"

namespace kiln::importing {
namespace {

using materials::Blend;

constexpr double metres_per_inch = 0.0254;

/// The first of the model's own files that has one of these endings.
Bytes read_companion(const Import& import, std::initializer_list<std::string_view> endings) {
  const std::string stem = import.path.stem().string();
  for (const std::string_view ending : endings) {
    if (auto file = import.side_file(stem + std::string(ending))) return std::move(file->bytes);
  }
  fail(ErrorKind::io, "it needs '{}{}' beside it", stem, *endings.begin());
}

/// A file of the game, whose root is taken to be the nearest folder above the model that has it.
std::optional<SideFile> read_game_file(const Import& import, const std::string& name) {
  constexpr int most_folders_up = 8;
  std::string path = materials::tidy_name(name);
  for (int up = 0; up <= most_folders_up; ++up, path.insert(0, "../")) {
    if (auto bytes = import.files->read_reference(import.path.parent_path(), path)) {
      return SideFile{std::move(*bytes), path};
    }
  }
  return std::nullopt;
}

/// Source's green points down the image, and glTF's up.
Bytes normal_map_of(ByteView vtf) {
  const Image stored = std::move(decode_texture(vtf).texture.base());
  Image image = convert(stored, stored.layout().with(Channels::rgb).with(Sample::u8));
  for (size_t green = 1; green < image.bytes().size(); green += 3) image.bytes()[green] ^= 0xFF;
  return png_of(std::move(image));
}

void add_texture(const std::string& name, scene::Slot slot, scene::Material& material,
                 Import& import) {
  std::optional<SideFile> file = read_game_file(import, name);
  if (!file) return import.warn(fmt::format("its texture '{}' is missing", name));
  if (slot == scene::Slot::normal) file = {normal_map_of(file->bytes), {}};
  const std::string label =
      Path(file->path.empty() ? materials::tidy_name(name) : file->path).filename();
  if (const auto picture = import.add_picture(label, std::move(file->bytes), file->path)) {
    material.textures.push_back({slot, *picture});
  }
}

void apply_vmt(const materials::Material& vmt, scene::Material& material, Import& import) {
  material.double_sided = vmt.is_two_sided;
  if (vmt.blend != Blend::opaque) material.alpha_mode = scene::AlphaMode::blend;
  if (vmt.alpha_test) {
    material.alpha_mode = scene::AlphaMode::mask;
    material.alpha_cutoff = *vmt.alpha_test;
  }
  if (vmt.blend == Blend::add || vmt.blend == Blend::multiply) {
    import.warn(fmt::format("glTF cannot {} as its material '{}' does, so that blends by alpha",
                            name_of(vmt.blend), vmt.name));
  }
  if (import.textures == Textures::skipped) return;
  for (const materials::ImageUse& image : vmt.images) {
    const bool is_color =
        image.slot == (vmt.blend == Blend::add ? materials::Slot::glow : materials::Slot::albedo);
    const scene::Slot slot = is_color ? scene::Slot::base_color : scene::Slot::normal;
    if ((is_color || image.slot == materials::Slot::normal) && material.texture(slot) == nullptr) {
      add_texture(image.name, slot, material, import);
    } else {
      import.warn(fmt::format("its texture '{}' is left out, as it is no colour or normal map",
                              image.name));
    }
  }
}

scene::Material material_of(const std::string& name, std::span<const std::string> candidates,
                            Import& import) {
  scene::Material material{.name = name, .metallic = 0};
  const auto read_text = [&](const std::string& path) -> std::optional<std::string> {
    const std::optional<SideFile> file = read_game_file(import, path);
    return file ? std::optional(std::string(text_of(file->bytes))) : std::nullopt;
  };
  for (const std::string& path : candidates) {
    const std::optional<std::string> text = read_text(path);
    if (!text) continue;
    try {
      apply_vmt(materials::read_vmt(name, *text, read_text), material, import);
    } catch (const Error& error) {
      import.warn(fmt::format("its material '{}' is not read whole: {}", path, error.what()));
    }
    return material;
  }
  import.warn(fmt::format("its material '{}' is missing", candidates.front()));
  return material;
}

void warn_of_extras(const studio::Extras& extras, size_t skins, Import& import) {
  if (extras.bones > 0) {
    import.warn(fmt::format("its skeleton ({}) is left out", counted(extras.bones, "bone")));
  }
  const auto note = [&](size_t count, std::string_view noun) {
    if (count == 0) return;
    import.warn(fmt::format("its {} {} left out", counted(count, noun), count == 1 ? "is" : "are"));
  };
  note(extras.clips, "clip");
  note(extras.morph_targets, "morph target");
  note(extras.other_bodies, "alternative body part");
  note(std::max<size_t>(skins, 1) - 1, "alternative skin");
}

void append(const studio::Part& part, scene::Points& points, scene::Primitive& primitive) {
  const auto first = static_cast<uint32_t>(points.size());
  for (const studio::Vertex& vertex : part.vertices) {
    std::array<float, 8> row{};
    scene::store(row, 0, scene::y_up(vertex.position));
    scene::store(row, points.format().normal(), scene::y_up(vertex.normal));
    scene::store(row, points.format().uv(0), vertex.uv);
    points.append(row);
  }
  for (const auto [a, b, c] : part.triangles) {
    primitive.triangles.push_back({first + a, first + b, first + c});
  }
}

}  // namespace

void import_mdl(ByteView bytes, Import& import) {
  const studio::Extras extras = studio::count_extras(bytes);
  const Bytes vertices = read_companion(import, {".vvd"});
  const Bytes triangles = read_companion(import, {".dx90.vtx", ".vtx", ".dx80.vtx", ".sw.vtx"});
  const studio::Model model = studio::read_model(bytes, vertices, triangles);
  for (const std::string& warning : model.warnings) import.warn(warning);
  warn_of_extras(extras, model.materials.skins.size(), import);

  const std::string name = decode_name(import.path.stem().native());
  scene::Mesh mesh{name, scene::Points({.uv_sets = 1})};
  const std::vector<std::vector<std::string>> candidates = model.materials.candidates(0);
  std::map<uint16_t, uint32_t> primitives;
  for (const studio::Part& part : model.parts) {
    const uint16_t material = model.materials.skins[0][part.slot];
    const auto [entry, is_new] = primitives.try_emplace(material, primitives.size());
    if (is_new) {
      mesh.primitives.push_back({entry->second});
      import.model.materials.push_back(
          material_of(model.materials.names[material], candidates[part.slot], import));
    }
    append(part, mesh.points, mesh.primitives[entry->second]);
  }
  import.model.meshes.push_back(std::move(mesh));
  import.model.nodes.push_back({.name = name, .mesh = 0});
  import.metres_per_unit = metres_per_inch;
}

}  // namespace kiln::importing
