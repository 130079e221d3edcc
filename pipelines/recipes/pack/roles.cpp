#include "kiln/pipelines/recipes/pack/roles.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/glob.hpp"
#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/pack/rules.hpp"

namespace kiln::pack {
namespace {

using materials::Kind;
using materials::Slot;

constexpr auto names_of_roles = std::to_array<std::string_view>(
    {"albedo", "normal", "specular", "height", "mask", "liquid", "sky", "glow", "layer", "tool",
     "interface", "levelshot", "lightmap"});

struct Suffix {
  std::string_view text;
  Role role;
  bool has_directx_green = false;
};

/// Where an albedo has several of one role, the first counts.
constexpr auto suffixes = std::to_array<Suffix>({
    {"_nh", Role::normal, true}, {"_n", Role::normal, true},     {"_norm", Role::normal},
    {"_normal", Role::normal},   {"_local", Role::normal, true}, {"_s", Role::specular},
    {"_gloss", Role::specular},  {"_spec", Role::specular},      {"_specular", Role::specular},
    {"_bump", Role::height},     {"_height", Role::height},      {"_glow", Role::glow},
    {"_luma", Role::glow},       {".glow", Role::glow},          {".blend", Role::glow},
    {"_alpha", Role::mask},      {"_reflect", Role::mask},       {"_pants", Role::layer},
    {"_shirt", Role::layer},
});

/// An albedo may have a suffix of its own: wall_d goes with wall_n.
constexpr auto albedo_suffixes = std::to_array<std::string_view>({"", "_d", "_diffuse"});

Role role_in(const FoundMaterial& material, Slot slot) {
  if (slot == Slot::normal) return Role::normal;
  if (slot == Slot::specular) return Role::specular;
  if (slot == Slot::height) return Role::height;
  if (slot == Slot::mask) return Role::mask;
  if (slot == Slot::light) return Role::lightmap;
  if (material.kind == Kind::sky) return Role::sky;
  if (material.kind == Kind::liquid || material.kind == Kind::fog) return Role::liquid;
  if (material.kind == Kind::tool) return Role::tool;
  if (slot == Slot::glow) return Role::glow;
  return slot == Slot::layer ? Role::layer : Role::albedo;
}

/// For the places that hold nothing which light falls on.
std::optional<Role> role_by_place(const File& file) {
  const std::string name = fold_case(file.image_name);
  std::vector<std::string_view> parts = split(name, '/');
  if (parts.size() < 2) return std::nullopt;
  if (parts.back().starts_with("lm_") && parts.back().size() == 7 &&
      parts.back().find_first_not_of("0123456789", 3) == std::string_view::npos) {
    return Role::lightmap;
  }
  if (parts[0] == "materials" && parts[1] == "maps") return Role::layer;  // Compiled cube maps.
  if (parts[0] == "materials") parts.erase(parts.begin());
  if (is_one_of(parts[0], "levelshots", "overviews", "minimaps", "meta") ||
      (parts[0] == "maps" && parts.size() == 2)) {
    return Role::level_shot;
  }
  if (is_one_of(parts[0], "env", "skybox", "cubemaps") || name.starts_with("gfx/env/")) {
    return Role::sky;
  }
  if (is_one_of(parts[0], "gfx", "menu", "ui", "vgui", "hud", "icons", "team_icon", "fonts", "pics",
                "console", "sprites", "particles")) {
    return Role::interface;
  }
  return std::nullopt;
}

/// For an image that nothing uses, the name is all there is to go by.
std::optional<Role> role_by_name(const File& file) {
  if (file.extension == "mip" && file.name.find_first_of("*!") == 0) return Role::liquid;
  const std::string name = fold_case(file.image_name);
  if (name.starts_with("textures/common/") || name.starts_with("materials/tools/") ||
      is_one_of(Path(name).filename().string(), "trigger", "aaatrigger", "clip", "hint", "skip",
                "origin")) {
    return Role::tool;
  }
  for (const std::string& word : words_of(file.image_name)) {
    if (is_one_of(word, "sky", "skies", "skybox", "skyboxes")) return Role::sky;
    if (is_one_of(word, "water", "lava", "slime", "liquid", "liquids")) return Role::liquid;
  }
  return std::nullopt;
}

void learn_sampling(Asset& asset, const FoundMaterial& material, const materials::ImageUse& image) {
  const bool shows_through = material.alpha_test || material.blend == materials::Blend::alpha;
  if (image.reads_alpha) {
    asset.alpha = std::max(asset.alpha, shows_through ? AlphaRole::opacity : AlphaRole::data);
  }
  if (image.reads_alpha && !asset.alpha_test && !material.inverts_alpha_test) {
    asset.alpha_test = material.alpha_test;
  }
  asset.clamps = image.clamps && (asset.clamps || !asset.is_named);
  if (image.slot == Slot::normal) asset.has_directx_green = material.has_directx_green;
}

void learn_as_albedo(Asset& asset, const FoundMaterial& material) {
  asset.materials.push_back(&material);
  if (asset.surface.empty()) asset.surface = material.surface;
  asset.has_specular_in_alpha |= material.specular_in_alpha_of.has_value();
  for (const auto& [slot, role] :
       {std::pair(Slot::normal, Role::normal), std::pair(Slot::specular, Role::specular)}) {
    if (const File* file = material.file_in(slot)) asset.companions.try_emplace(role, file);
  }
}

}  // namespace

std::string_view name_of(Role role) { return names_of_roles.at(static_cast<size_t>(role)); }

std::vector<std::string> role_names() { return {names_of_roles.begin(), names_of_roles.end()}; }

const File* Asset::companion(Role of) const {
  const auto found = companions.find(of);
  return found == companions.end() ? nullptr : found->second;
}

const File* Asset::normals_in(const FoundMaterial& material, Slot slot) const {
  std::vector<const File*> named;
  for (size_t i = 0; i < material.images.size(); ++i) {
    if (material.images[i].slot == Slot::normal) named.push_back(material.files[i]);
  }
  const size_t own = slot == Slot::second_albedo ? 1 : 0;
  if (own < named.size() && named[own] != nullptr) return named[own];
  // Source finds no map by its suffix.
  const bool is_vmt = material.script != nullptr && material.script->extension == "vmt";
  return is_vmt ? nullptr : normals_beside;
}

bool RoleRule::matches(const File& image) const {
  return glob_matches_end(glob, image.name) || glob_matches_end(glob, image.image_name);
}

std::string RoleRule::text() const { return fmt::format("{}={}", glob, name_of(role)); }

Assets::Assets(const std::deque<Pack>& packs, const Lookup& lookup,
               std::span<const FoundMaterial* const> drawn, std::span<const FoundMaterial> others,
               std::span<const RoleRule> rules)
    : lookup_(lookup) {
  for (const Pack& pack : packs) {
    for (const File& file : pack.files) {
      if (!file.is_image()) continue;
      index_[&file] = assets_.size();
      assets_.push_back({&file});
      names_in_use_.insert(fold_case(file.image_name));
    }
  }
  for (const FoundMaterial* material : drawn) learn_from(*material, true);
  for (const FoundMaterial& material : others) learn_from(material, false);
  for (Asset& asset : assets_) {
    if (!asset.is_named) infer_role(asset);
    for (const RoleRule& rule : rules) {
      if (!rule.matches(*asset.file)) continue;
      asset.role = rule.role;
      asset.why = "--role " + rule.text();
    }
  }
  for (Asset& asset : assets_) {
    if (asset.role == Role::albedo || asset.role == Role::liquid) find_companions(asset);
  }
}

bool Assets::is_in_use(std::string_view image_name) const {
  return names_in_use_.contains(fold_case(image_name));
}

void Assets::learn_from(const FoundMaterial& material, bool is_drawn) {
  for (size_t i = 0; i < material.images.size(); ++i) {
    const materials::ImageUse& image = material.images[i];
    names_in_use_.insert(materials::key_of(image.name));
    if (material.files[i] == nullptr) continue;
    Asset& asset = at(*material.files[i]);
    Role role = role_in(material, image.slot);
    // The interface has scripts too, which look like any other.
    const std::optional<Role> by_place = role_by_place(*asset.file);
    const bool is_overruled = !is_drawn && role == Role::albedo && by_place;
    if (is_overruled) role = *by_place;
    learn_sampling(asset, material, image);
    asset.is_specular_mask |= material.specular_in_alpha_of == image.slot;
    if (!asset.is_named || (role < asset.role && is_drawn == asset.is_drawn)) {
      asset.role = role;
      asset.why = material.script == nullptr
                      ? fmt::format("a map draws it as {}", material.name)
                      : fmt::format("its use by {} in {}", material.name, material.script->name);
      if (is_overruled) asset.why = "its folder";
    }
    asset.is_named = true;
    asset.is_drawn |= is_drawn;
    if (image.slot == Slot::albedo && role == asset.role) learn_as_albedo(asset, material);
  }
}

/// A file that others hide keeps to its own pack, and so does one that a map carries.
const File* Assets::find_beside(const File& file, const std::string& image_name) const {
  const bool is_hidden = lookup_.find(file.name) != &file;
  return lookup_.find_by_key(image_name, Preferred(&file.pack, is_hidden ? 1 : 0));
}

void Assets::infer_role(Asset& asset) const {
  const File& file = *asset.file;
  const auto decide = [&](Role role, std::string why) {
    asset.role = role;
    asset.why = std::move(why);
  };
  if (const File* winner = lookup_.find(file.name); winner != nullptr && of(*winner).is_named) {
    asset = of(*winner);
    asset.file = &file;
    asset.is_drawn = asset.is_named = false;
    return asset.companions.clear();
  }
  // Nothing says what its alpha is for, so it is kept.
  asset.alpha = AlphaRole::data;
  if (file.name.starts_with('{')) asset.alpha_test = 0.5F;
  const std::optional<Role> by_place = role_by_place(file);
  if (by_place == Role::interface || asset.alpha_test) asset.alpha = AlphaRole::opacity;
  if (by_place) return decide(*by_place, "its folder");

  const std::string name = fold_case(file.image_name);
  for (const Suffix& suffix : suffixes) {
    // The engines of indexed textures know no suffixes.
    if (!name.ends_with(suffix.text) || is_one_of(file.extension, "mip", "wal")) continue;
    const std::string stem = name.substr(0, name.size() - suffix.text.size());
    for (const std::string_view ending : albedo_suffixes) {
      if (const File* base = find_beside(file, stem + std::string(ending))) {
        asset.has_directx_green = suffix.has_directx_green || file.extension == "vtf";
        return decide(suffix.role,
                      fmt::format("its suffix {}, beside {}", suffix.text, base->name));
      }
    }
  }
  if (const std::optional<Role> role = role_by_name(file)) return decide(*role, "its name");
  decide(Role::albedo, "nothing says otherwise");
}

void Assets::find_companions(Asset& asset) {
  const std::string name = fold_case(asset.file->image_name);
  for (const std::string_view ending : albedo_suffixes) {
    if (!name.ends_with(ending)) continue;
    const std::string stem = name.substr(0, name.size() - ending.size());
    for (const Suffix& suffix : suffixes) {
      // Only a script says where Quake 3's own glow layers are drawn.
      if (suffix.text.starts_with('.')) continue;
      const File* file = find_beside(*asset.file, stem + std::string(suffix.text));
      if (file == nullptr || of(*file).role != suffix.role) continue;
      asset.companions.try_emplace(suffix.role, file);
      if (suffix.role == Role::normal && asset.normals_beside == nullptr)
        asset.normals_beside = file;
    }
  }
  for (const auto& [role, file] : asset.companions) at(*file).is_drawn |= asset.is_drawn;
  const auto takes_those_beside = [&](const FoundMaterial* material) {
    return asset.normals_in(*material, Slot::albedo) == asset.normals_beside;
  };
  if (asset.normals_beside != nullptr && std::ranges::any_of(asset.materials, takes_those_beside))
    at(*asset.normals_beside).is_drawn |= asset.is_drawn;
}

}  // namespace kiln::pack
