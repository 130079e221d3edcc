#pragma once

#include <span>
#include <string>

#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/pipelines/recipes/common/encoding.hpp"
#include "kiln/texture/preview.hpp"

// How recipes read and write images.
namespace kiln {

/// Tells of the closing slash, with which an archive stands for its `contents`, such as "maps".
void fail_if_archive(const Path& path, std::string_view contents);

/// Errors and warnings name the file.
DecodedTexture read_texture_file(Bake& bake, const Path& path, bool keep_zero_alpha = false);
void write_texture_file(Bake& bake, const Path& path, const Texture& texture,
                        const EncodeOptions& encoding, Distortion* distortion = nullptr);

/// Writes the job's main output, and follows `--measure`.
void write_main_texture(Bake& bake, const Texture& texture, const EncodeOptions& encoding);

/// Adds what was measured, if anything, to the job's stats.
void note_distortion(Bake& bake, const Distortion& distortion);

/// Stages the picture that `--preview` names.
void write_preview(Bake& bake, Image picture);

/// The levels that fit a preview, as a file written with `encoding` would give them back.
Panel mips_panel(std::string_view label, const Texture& texture, const EncodeOptions* encoding);

}  // namespace kiln
