#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "kiln/pipelines/recipes/pack/material_library.hpp"

namespace kiln::pack {

/// What an image is for. Where materials disagree, the earlier role wins.
enum class Role {
  albedo,
  normal,
  specular,
  height,
  mask,
  liquid,
  sky,
  glow,
  layer,
  tool,
  interface,
  level_shot,
  lightmap,
};

std::string_view name_of(Role role);
std::vector<std::string> role_names();

/// The user's word on the images that a glob matches.
struct RoleRule {
  std::string glob;
  Role role = Role::albedo;

  bool matches(const File& image) const;
  /// As it is typed.
  std::string text() const;

  static auto fields(auto& self) { return std::tie(self.glob, self.role); }
};

/// What the albedo's alpha is to its materials. Where they disagree, the later wins.
enum class AlphaRole { unused, data, opacity };

/// One image, and all that is known about it.
struct Asset {
  const File* file = nullptr;
  Role role = Role::albedo;
  std::string why;
  bool is_drawn = false;  ///< By a map of the inputs, or as the companion of one that is.
  bool is_named = false;  ///< By a map or a material.

  AlphaRole alpha = AlphaRole::unused;
  std::optional<float> alpha_test;
  bool is_specular_mask = false;  ///< Its alpha is, to some material.
  bool clamps = false;
  bool has_directx_green = false;  ///< By the convention that it was found under.
  std::string surface;
  std::vector<const FoundMaterial*> materials;  ///< Those whose albedo it is.

  /// The artist's maps that go with it: those that a material names, or else those beside it.
  std::map<Role, const File*> companions;
  const File* normals_beside = nullptr;  ///< Found by their suffix.
  bool has_specular_in_alpha = false;

  const File* companion(Role of) const;
  /// The normal map with which `material` draws this image in that slot, or null. One that only
  /// another material names does not count.
  const File* normals_in(const FoundMaterial& material, materials::Slot slot) const;
};

/// Every image of every pack.
class Assets {
 public:
  /// `drawn` materials count for more than `others`. All must outlive this.
  Assets(const std::deque<Pack>& packs, const Lookup& lookup,
         std::span<const FoundMaterial* const> drawn, std::span<const FoundMaterial> others,
         std::span<const RoleRule> rules);

  /// In the order of the packs and their files.
  const std::vector<Asset>& all() const { return assets_; }
  const Asset& of(const File& file) const { return assets_[index_.at(&file)]; }

  /// Whether an image has this name, without an extension, or a material asks for one that has.
  bool is_in_use(std::string_view image_name) const;

 private:
  Asset& at(const File& file) { return assets_[index_.at(&file)]; }
  void learn_from(const FoundMaterial& material, bool is_drawn);
  void infer_role(Asset& asset) const;
  void find_companions(Asset& asset);
  const File* find_beside(const File& file, const std::string& image_name) const;

  const Lookup& lookup_;
  std::vector<Asset> assets_;
  std::unordered_map<const File*, size_t> index_;
  std::set<std::string, std::less<>> names_in_use_;
};

}  // namespace kiln::pack
