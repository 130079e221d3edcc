#pragma once

#include <span>
#include <string>

#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"
#include "kiln/texture/preview.hpp"

// How recipes read and write images, and the options that they share for it.
namespace kiln {

using FormatOption = Option<const PixelFormat*>;

/// Like `--format`, for a recipe's further outputs.
FormatOption make_format_option(std::string name, std::string help);

extern const FormatOption format_option;
extern const Option<bool> zstd_option;
extern const Option<DdsHeader> dds_header_option;

/// How to write the job's main output. Throws a usage error for a pairing that cannot be, so a
/// recipe's `check` calls it too.
EncodeOptions main_encoding(const Job& job);

/// The same for a further output. It follows `--zstd` and `--dds-header` where they apply, and
/// takes its pixel format from `format`, if there is such an option.
EncodeOptions side_encoding(const Job& job, const Path& path, const FormatOption* format = nullptr);

/// Tells of the closing slash, with which an archive stands for its `contents`, such as "maps".
void fail_if_archive(const Path& path, std::string_view contents);

/// Errors and warnings name the file.
DecodedTexture read_texture_file(Bake& bake, const Path& path, bool keep_zero_alpha = false);
void write_texture_file(Bake& bake, const Path& path, const Texture& texture,
                        const EncodeOptions& encoding);

/// Stages the picture that `--preview` names.
void write_preview(Bake& bake, Image picture);

/// The levels that fit a preview, as a file written with `encoding` would give them back.
Panel mips_panel(std::string_view label, const Texture& texture, const EncodeOptions* encoding);

}  // namespace kiln
