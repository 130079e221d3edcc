#pragma once

#include <string>

#include "kiln/formats/textures/profile.hpp"
#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"
#include "kiln/texture/mips.hpp"

// The options that say how a recipe's images are stored.
namespace kiln {

using FormatOption = Option<const PixelFormat*>;

/// Like `--format`, for a recipe's further outputs.
FormatOption make_format_option(std::string name, std::string help);

extern const FormatOption format_option;
extern const Option<Quality> quality_option;
extern const Option<Profile> profile_option;
extern const Option<BlockFit> fit_blocks_option;
extern const Option<bool> zstd_option;
extern const Option<DdsHeader> dds_header_option;
extern const Option<bool> measure_option;

/// `own`, followed by all those options.
OptionList with_encoding_options(OptionList own);

/// How to write the job's main output, whatever the profile. Throws a usage error for a pairing
/// that cannot be, so a recipe's `check` calls it too.
EncodeOptions main_encoding(const Job& job);

/// The same for images of this layout, with the profile's choice of what was not given.
EncodeOptions main_encoding(const Job& job, const Layout& content);

/// The same for a further output. It follows the main one's options where they apply, but takes its
/// pixel format from `format`, if there is such an option.
EncodeOptions side_encoding(const Job& job, const Path& path, const Layout& content,
                            const FormatOption* format = nullptr);

/// What `--fit-blocks` says, or else the profile.
BlockFit block_fit(const Job& job);

/// For results that are sampled from edge to edge.
void refuse_padding(const Job& job, std::string_view result);

/// The side of a generated image, grown to whole blocks if it is to fit them.
int fitted_side(const Job& job, int side, const EncodeOptions& encoding);

}  // namespace kiln
