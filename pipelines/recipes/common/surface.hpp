#pragma once

#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/texture/mips.hpp"

// What the recipes for surface textures share: their options for mips, and how they take a source.
namespace kiln {

/// `own`, followed by the options for mips and encoding.
OptionList with_surface_options(OptionList own);

/// A recipe's check of those options, for a result that is most likely of this layout.
void check_surface_options(const Job& job, const Layout& content = {});

Sampling sampling_of(const Job& job);

/// For a result that is made from `source` samples and written with `encoding`.
MipSettings mip_settings(const Job& job, Sample source, const EncodeOptions& encoding);

enum class AlphaUse { opacity, data, none };

extern const Option<AlphaUse> alpha_option;

/// Level 0 of an image file, with NaN and infinity repaired and alpha as `--alpha` says, or else as
/// the file or `usual` does.
DecodedTexture read_surface(Bake& bake, AlphaUse usual);

/// Throws unless the texture is one flat image.
Image only_image(Texture texture);

/// The job's input, for work that is defined on sRGB-encoded values. Linear light is encoded first.
Image read_srgb_image(Bake& bake);

/// Adds the size and number of levels to the job's stats, and how much of a padded texture is
/// filled.
void note_size(Bake& bake, const Texture& texture, Size source, const MipSettings& settings);

}  // namespace kiln
