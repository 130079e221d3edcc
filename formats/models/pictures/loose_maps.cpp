#include "kiln/formats/models/pictures/loose_maps.hpp"

#include <utility>

#include "kiln/texture/channels.hpp"

namespace kiln::pictures {
namespace {

using scene::Slot;
using scene::TextureUse;

constexpr int occlusion_index = 0, roughness_index = 1, metallic_index = 2;

bool lie_alike(const TextureUse& a, const TextureUse& b) {
  return a.uv_set == b.uv_set && a.transform == b.transform && a.sampler.wrap == b.sampler.wrap;
}

void pick(Mix& mix, int to, uint32_t picture, int from, bool invert = false) {
  const auto source = std::ranges::find(mix.sources, picture) - mix.sources.begin();
  if (source == std::ssize(mix.sources)) mix.sources.push_back(picture);
  mix.picks.push_back({to, static_cast<uint32_t>(source), from, invert});
}

/// One picture whose channels are in their places already needs no packing.
Mix simplified(Mix mix) {
  const auto stays = [](const Pick& each) {
    return each.to == each.from && each.to != alpha_index && !each.invert;
  };
  if (mix.sources.size() == 1 && std::ranges::all_of(mix.picks, stays)) mix.picks.clear();
  return mix;
}

class Packer {
 public:
  Packer(scene::Material& material, const std::set<uint32_t>& broken, Warnings& warnings)
      : material_(material),
        given_{.textures = std::exchange(material.textures, {})},
        broken_(broken),
        warnings_(warnings) {}

  std::vector<Mix> pack() && {
    for (const TextureUse& use : given_.textures) {
      if (use.slot <= Slot::extension) put(use, use.slot, {{use.picture}});
    }
    if (const TextureUse* occlusion = sound(Slot::occlusion)) {
      Mix mix;
      pick(mix, occlusion_index, occlusion->picture, occlusion->channel);
      put(*occlusion, Slot::occlusion, mix);
    }
    pack_surface();
    pack_opacity();
    return std::move(mixes_);
  }

 private:
  const TextureUse* sound(Slot slot) const {
    const TextureUse* use = given_.texture(slot);
    return use != nullptr && !broken_.contains(use->picture) ? use : nullptr;
  }

  void put(TextureUse use, Slot slot, const Mix& mix) {
    use.slot = slot;
    use.channel = 0;
    std::vector<TextureUse>& uses = material_.textures;
    const auto place =
        slot == Slot::extension ? uses.end() : std::ranges::find(uses, slot, &TextureUse::slot);
    const auto index = static_cast<size_t>(place - uses.begin());
    uses.resize(std::max(uses.size(), index + 1));
    mixes_.resize(uses.size());
    uses[index] = std::move(use);
    mixes_[index] = simplified(mix);
  }

  void warn_unless_alike(const TextureUse& leader, const TextureUse& other, std::string_view what) {
    if (lie_alike(leader, other)) return;
    warnings_.push_back(fmt::format(
        "in material '{}', {} map's UVs, as glTF has them in one texture", material_.name, what));
  }

  void pack_surface() {
    const TextureUse* rough = sound(Slot::roughness);
    if (rough == nullptr) rough = sound(Slot::glossiness);
    const TextureUse* metal = sound(Slot::metallic);
    if (rough == nullptr && metal == nullptr) return;
    const TextureUse& leader = rough != nullptr ? *rough : *metal;
    // One file for both, and no word of its channels: that is glTF's own layout, or gray.
    const bool is_packed = rough != nullptr && metal != nullptr &&
                           rough->picture == metal->picture && rough->channel == metal->channel;
    Mix mix;
    if (rough != nullptr) {
      pick(mix, roughness_index, rough->picture, is_packed ? roughness_index : rough->channel,
           rough->slot == Slot::glossiness);
      material_.roughness = 1;
    }
    if (metal != nullptr) {
      pick(mix, metallic_index, metal->picture, is_packed ? metallic_index : metal->channel);
      material_.metallic = 1;
      warn_unless_alike(leader, *metal, "the metal map takes the roughness");
    }
    const TextureUse* occlusion = sound(Slot::occlusion);
    if (occlusion != nullptr && lie_alike(leader, *occlusion)) {
      pick(mix, occlusion_index, occlusion->picture, occlusion->channel);
      put(*occlusion, Slot::occlusion, mix);
    }
    put(leader, Slot::metallic_roughness, mix);
  }

  void pack_opacity() {
    const TextureUse* opacity = sound(Slot::opacity);
    const TextureUse* color = given_.texture(Slot::base_color);
    if (opacity == nullptr || color != sound(Slot::base_color)) return;
    if (material_.alpha_mode == scene::AlphaMode::opaque) {
      material_.alpha_mode = scene::AlphaMode::blend;
    }
    if (color != nullptr && color->picture == opacity->picture && opacity->channel == alpha_index)
      return;
    Mix mix;
    if (color != nullptr) {
      for (int channel = 0; channel < alpha_index; ++channel) {
        pick(mix, channel, color->picture, channel);
      }
      warn_unless_alike(*color, *opacity, "the opacity map takes the colour");
    }
    pick(mix, alpha_index, opacity->picture, opacity->channel);
    put(color != nullptr ? *color : *opacity, Slot::base_color, mix);
  }

  scene::Material& material_;
  const scene::Material given_;
  const std::set<uint32_t>& broken_;
  Warnings& warnings_;
  std::vector<Mix> mixes_;  ///< For each of the material's textures.
};

}  // namespace

std::vector<Mix> pack_loose_maps(scene::Material& material, const std::set<uint32_t>& broken,
                                 Warnings& warnings) {
  return Packer(material, broken, warnings).pack();
}

}  // namespace kiln::pictures
