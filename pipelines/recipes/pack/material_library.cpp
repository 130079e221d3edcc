#include "kiln/pipelines/recipes/pack/material_library.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/formats/materials/vmt.hpp"
#include "kiln/formats/text/text_file.hpp"

namespace kiln::pack {
namespace {

using materials::Dialect;
using materials::Material;
using materials::Slot;

const char* consequence_of_fault(Dialect dialect) {
  switch (dialect) {
    case Dialect::quake3: return "; ioquake3 ignores such a script";
    case Dialect::darkplaces: return "; DarkPlaces ignores the script from there on";
    case Dialect::daemon: return "; Daemon ignores such a script";
    default: return "; engines ignore such a script";
  }
}

/// A material that is no more than its image, or the frames of one.
Material plain_material(const bsp::DrawnMaterial& drawn, std::string_view folder,
                        std::string_view extension) {
  Material material{drawn.name, drawn.kind};
  const auto add = [&](const std::string& name) {
    material.images.push_back({Slot::albedo, fmt::format("{}{}{}", folder, name, extension)});
  };
  add(drawn.name);
  std::ranges::for_each(drawn.next_frames, add);
  return material;
}

}  // namespace

const File* FoundMaterial::file_in(Slot slot) const {
  const materials::ImageUse* image = find(slot);
  return image == nullptr ? nullptr : files[image - images.data()];
}

MaterialLibrary::MaterialLibrary(const std::deque<Pack>& packs, const Lookup& lookup,
                                 Dialect dialect, Notes& notes)
    : lookup_(lookup), dialect_(dialect), notes_(notes) {
  // ioquake3 joins the scripts in the reverse of its listing and takes a name's first definition.
  // So among files the lowest pack wins, and within a pack the file that is stored last.
  for (const Pack& pack : packs) {
    std::for_each(pack.files.rbegin(), pack.files.rend(), [&](const File& file) {
      if (const File* script = script_for(file)) read_script(*script);
    });
  }
}

/// What the engine reads where it meets this file, if anything. ioquake3 lists the .shader files,
/// and takes an .mtr of the same name in the place of each.
const File* MaterialLibrary::script_for(const File& file) {
  if (!is_one_of(file.extension, "shader", "mtr") ||
      !fold_case(file.name).starts_with("scripts/")) {
    return nullptr;
  }
  const bool is_mtr = file.extension == "mtr";
  if (dialect_ != Dialect::any && dialect_ != Dialect::quake3) return is_mtr ? nullptr : &file;
  const File* twin = lookup_.find(file.name_without_extension() + (is_mtr ? ".shader" : ".mtr"));
  if (!is_mtr) return twin != nullptr && lookup_.find(file.name) == &file ? twin : &file;
  if (twin != nullptr) return nullptr;
  if (dialect_ == Dialect::any) return &file;
  notes_.warn(file.path, "ioquake3 reads it only in the place of a .shader of the same name");
  return nullptr;
}

void MaterialLibrary::read_script(const File& script) {
  const std::optional<Bytes> bytes = notes_.read(script);
  if (!bytes) return;
  materials::Script read = materials::read_script(text_of(*bytes), dialect_);
  if (!read.fault.empty()) {
    notes_.warn(script.path, read.fault + consequence_of_fault(dialect_));
  }
  for (const std::string& name : read.lost_names) lost_.insert(materials::key_of(name));
  for (const auto& shader : scripts_.emplace_back(std::move(read.shaders))) {
    definitions_[materials::key_of(shader.name)].push_back({&script, &shader});
  }
}

const MaterialLibrary::Definition* MaterialLibrary::find_definition(std::string_view name,
                                                                    Preferred preferred) const {
  const auto named = definitions_.find(materials::key_of(name));
  if (named == definitions_.end()) return nullptr;
  const Definition* first = nullptr;
  for (const Definition& definition : named->second) {
    if (lookup_.find(definition.script->name, preferred) != definition.script) continue;
    if (std::ranges::count(preferred, definition.script->pack) > 0) return &definition;
    if (first == nullptr) first = &definition;
  }
  return first;
}

FoundMaterial MaterialLibrary::with_files(Material material, materials::Drawing drawing,
                                          Preferred preferred) const {
  FoundMaterial found{std::move(material)};
  for (const materials::ImageUse& image : found.images) {
    found.files.push_back(lookup_.find_image(image.name, preferred));
    // One that is there only as a .crn has its pack's warning.
    if (found.files.back() == nullptr && lookup_.namesakes(materials::key_of(image.name)).empty()) {
      found.missing.push_back(materials::tidy_name(image.name));
    }
  }
  found.drawing = std::move(drawing);
  for (const materials::Drawing::Image& image : found.drawing.images) {
    found.drawn_files.push_back(lookup_.find_image(image.name, preferred));
  }
  return found;
}

FoundMaterial MaterialLibrary::from_image(Material material, Preferred preferred) const {
  materials::Drawing drawing = materials::plain_drawing(material.images.front().name, true);
  return with_files(std::move(material), std::move(drawing), preferred);
}

FoundMaterial MaterialLibrary::from_definition(const Definition& definition,
                                               Preferred preferred) const {
  FoundMaterial found =
      with_files(describe(*definition.shader), drawing_of(*definition.shader), preferred);
  found.script = definition.script;
  found.shader = definition.shader;
  return found;
}

FoundMaterial MaterialLibrary::from_vmt(const File& file, Preferred preferred) {
  const auto text_in = [&](const File* vmt) -> std::optional<std::string> {
    const std::optional<Bytes> bytes = vmt == nullptr ? std::nullopt : notes_.read(*vmt);
    return bytes ? std::optional(decode_text(*bytes)) : std::nullopt;
  };
  const size_t start = file.name.find('/') + 1;
  const std::string name = file.name.substr(start, file.name.rfind('.') - start);
  FoundMaterial found{{name}};
  // What a scene draws if the file is broken.
  found.drawing.stages = {{.color = {0.5F, 0.5F, 0.5F, 1}, .light = multipass::Light::page}};
  try {
    if (const std::optional<std::string> text = text_in(&file)) {
      const auto include = [&](const std::string& other) {
        const File* base = lookup_.find(other, preferred);
        if (base == nullptr) found.missing.push_back(other);
        return text_in(base);
      };
      const materials::Vmt vmt = materials::parse_vmt(*text, include);
      found = with_files(describe(name, vmt), drawing_of(vmt), preferred);
    }
  } catch (const Error& error) {
    if (found.missing.empty()) notes_.warn(file.path, error.what());
  }
  found.script = &file;
  return found;
}

/// Quake and GoldSrc put a texture's properties into its name.
FoundMaterial MaterialLibrary::from_wad(const bsp::DrawnMaterial& drawn, bool is_quake,
                                        Preferred preferred) const {
  Material material = plain_material(drawn, "", ".mip");
  if (drawn.name.starts_with('{')) {
    material.alpha_test = 0.5F;
    material.images[0].reads_alpha = true;
  }
  // "+0name" to "+9name" follow each other, and "+aname" to "+jname" once a button is pressed.
  if (drawn.name.size() > 2 && drawn.name[0] == '+') {
    const bool is_pressed = drawn.name[1] > '9';
    std::string frames = "0123456789abcdefghij";
    std::ranges::rotate(frames, std::ranges::find(frames, fold_case(drawn.name)[1]));
    for (const char frame : frames) {
      const std::string name = fmt::format("+{}{}.mip", frame, drawn.name.substr(2));
      if (fold_case(name) == fold_case(material.images[0].name)) continue;
      if (lookup_.find(name, preferred) == nullptr) continue;
      material.images.push_back({(frame > '9') == is_pressed ? Slot::albedo : Slot::layer, name});
    }
  }
  // Later engines also look for a picture of that name.
  const std::string picture = "textures/" + portable_name(drawn.name);
  if (lookup_.find_image(material.images[0].name, preferred) == nullptr) {
    material.images[0].name = lookup_.find_image(picture) != nullptr ? picture : drawn.name;
  }
  materials::Drawing drawing = mip_drawing(material, is_quake);
  return with_files(std::move(material), std::move(drawing), preferred);
}

FoundMaterial MaterialLibrary::find(std::string_view format, const bsp::DrawnMaterial& drawn,
                                    Preferred preferred) {
  FoundMaterial found;
  if (format == "source") {
    const std::string name = fmt::format("materials/{}.vmt", fold_case(drawn.name));
    const File* vmt = lookup_.find(name, preferred);
    found = vmt != nullptr ? from_vmt(*vmt, preferred) : FoundMaterial{.missing = {name}};
  } else if (format == "quake2") {
    found = from_image(plain_material(drawn, "textures/", ".wal"), preferred);
  } else if (format != "quake3") {
    found = from_wad(drawn, format == "quake", preferred);
  } else if (const Definition* definition = find_definition(drawn.name, preferred)) {
    found = from_definition(*definition, preferred);
  } else if (drawn.name != "noshader") {  // The compiler's word for a face without a texture.
    found = from_image(plain_material(drawn, "", ""), preferred);
  }
  found.name = drawn.name;
  found.renderings = drawn.renderings;
  if (drawn.kind != materials::Kind::solid) found.kind = drawn.kind;
  if (found.surface.empty()) found.surface = drawn.surface;
  return found;
}

std::vector<FoundMaterial> MaterialLibrary::all_shaders() const {
  std::vector<FoundMaterial> all;
  for (const auto& named : definitions_) {
    if (const Definition* definition = find_definition(named.first, {})) {
      all.push_back(from_definition(*definition, {}));
    }
  }
  return all;
}

}  // namespace kiln::pack
