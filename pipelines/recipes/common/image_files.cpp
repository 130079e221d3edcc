#include "kiln/pipelines/recipes/common/image_files.hpp"

#include <algorithm>

#include "kiln/formats/archives/archive_paths.hpp"
#include "kiln/pipelines/recipes/common/color_table.hpp"

namespace kiln {
namespace {

constexpr int preview_side = 512;

Container container_of(const std::string& extension) {
  if (const std::optional<Container> container = container_for(extension)) return *container;
  fail(ErrorKind::internal, "'{}' is no image container", extension);
}

}  // namespace

FormatOption make_format_option(std::string name, std::string help) {
  std::vector<std::pair<std::string, const PixelFormat*>> choices;
  for (const std::string& format : writable_format_names()) {
    choices.emplace_back(format, &pixel_format(format));
  }
  FormatOption option = choice_option(std::move(name), choices, std::move(help), Default::none);
  option.value_name = "FORMAT";
  return option;
}

const FormatOption format_option = make_format_option(
    "format", "The pixel format in ktx2, dds and ktx; uncompressed unless given.");

const Option<bool> zstd_option = toggle_option("zstd", false, "Pack ktx2 levels with Zstandard.");

const Option<DdsHeader> dds_header_option = choice_option<DdsHeader>(
    "dds-header", {{"dx10", DdsHeader::dx10}, {"legacy", DdsHeader::legacy}},
    "Old engines read only the legacy header, which cannot say sRGB.");

EncodeOptions main_encoding(const Job& job) {
  const EncodeOptions encoding{container_of(job.extension),
                               job.options.find(format_option).value_or(nullptr),
                               job.options.get(zstd_option), job.options.get(dds_header_option)};
  check_pairing(encoding);
  return encoding;
}

EncodeOptions side_encoding(const Job& job, const Path& path, const FormatOption* format) {
  const Container container = container_of(extension_of(path));
  const EncodeOptions encoding{
      container, format != nullptr ? job.options.find(*format).value_or(nullptr) : nullptr,
      job.options.get(zstd_option) && container == Container::ktx2,
      job.options.get(dds_header_option)};
  if (format != nullptr && encoding.format != nullptr && !is_gpu_container(container)) {
    refuse("--{} {} needs a ktx2, dds or ktx output, not '{}'", format->name, encoding.format->name,
           path.string());
  }
  concerning(path.string(), [&] { check_pairing(encoding); });
  return encoding;
}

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
                        const EncodeOptions& encoding) {
  bake.outputs.write(
      path, [&](ByteSink& sink) { bake.warn(path, write_texture(texture, encoding, sink)); });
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
