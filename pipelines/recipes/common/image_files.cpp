#include "kiln/pipelines/recipes/common/image_files.hpp"

#include <algorithm>

#include "kiln/formats/archives/archive_paths.hpp"
#include "kiln/pipelines/recipes/common/color_table.hpp"

namespace kiln {
namespace {

constexpr int preview_side = 512;

}  // namespace

void fail_if_archive(const Path& path, std::string_view contents) {
  if (std::ranges::count(archive_extensions(), extension_of(path)) > 0 && list_archive(path)) {
    fail(ErrorKind::unsupported, "{0}: this is an archive; '{0}/' stands for the {1} in it",
         path.string(), contents);
  }
}

DecodedTexture read_texture_file(Bake& bake, const Path& path, bool keep_zero_alpha) {
  fail_if_archive(path, "images");
  const Bytes bytes = bake.files.read(path);
  const auto colors = [&](const IndexedImage& image) { return require_colors(bake, path, image); };
  DecodedTexture decoded = concerning(path.string(), [&] {
    return decode_texture(bytes, {extension_of(path), keep_zero_alpha, colors});
  });
  bake.warn(path, decoded.warnings);
  return decoded;
}

void write_texture_file(Bake& bake, const Path& path, const Texture& texture,
                        const EncodeOptions& encoding, Distortion* distortion) {
  bake.outputs.write(path, [&](ByteSink& sink) {
    bake.warn(path, write_texture(texture, encoding, sink, distortion));
  });
}

void write_main_texture(Bake& bake, const Texture& texture, const EncodeOptions& encoding) {
  Distortion distortion;
  write_texture_file(bake, bake.job.output, texture, encoding,
                     bake.options.get(measure_option) ? &distortion : nullptr);
  note_distortion(bake, distortion);
}

void note_distortion(Bake& bake, const Distortion& distortion) {
  if (const auto psnr = distortion.psnr()) bake.stats["psnr"] = static_cast<float>(*psnr);
  if (const auto stops = distortion.log_rmse()) bake.stats["log_rmse"] = static_cast<float>(*stops);
}

void write_preview(Bake& bake, Image picture) {
  write_texture_file(bake, bake.options.get(preview_option), Texture(std::move(picture)),
                     {Container::png});
}

Panel mips_panel(std::string_view label, const Texture& texture, const EncodeOptions* encoding) {
  const auto as_shown = [&](const Image& image) {
    return encoding != nullptr ? as_stored(image, *encoding) : image;
  };
  std::vector<Image> levels;
  for (const Texture::Level& level : texture.levels) {
    const Image& image = level[level.size() / 2];
    if (std::max(image.width(), image.height()) <= preview_side) levels.push_back(as_shown(image));
  }
  const Image& base = texture.base();
  std::string text = fmt::format("{}, {}x{}", label, base.width(), base.height());
  if (levels.empty()) {
    const Texture::Level& last = texture.levels.back();
    return {text, fit_for_display(as_shown(last[last.size() / 2]), preview_side)};
  }
  if (levels.size() < texture.levels.size()) {
    text += fmt::format(", from level {}", texture.levels.size() - levels.size());
  }
  return {text, arrange_mips(levels)};
}

}  // namespace kiln
