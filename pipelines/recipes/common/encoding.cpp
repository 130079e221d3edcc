#include "kiln/pipelines/recipes/common/encoding.hpp"

namespace kiln {
namespace {

const auto lossy_option =
    integer_option("lossy", std::nullopt, {1, 100},
                   "The quality of a webp, which is otherwise lossless, or of a jpg (90).");

/// What is given, but for the pixel format.
EncodeOptions given_encoding(const Job& job, const std::string& extension) {
  const std::optional<Container> container = container_for(extension);
  if (!container) fail(ErrorKind::internal, "'{}' is no image container", extension);
  return {.container = *container,
          .zstd = job.options.get(zstd_option),
          .dds_header = job.options.get(dds_header_option),
          .quality = job.options.get(quality_option),
          .lossy = job.options.find(lossy_option)};
}

/// A profile passes over pictures, so that one serves all of a platform's jobs.
EncodeOptions with_profile(const Job& job, EncodeOptions encoding, const Layout& content) {
  const std::optional<Profile> profile = job.options.find(profile_option);
  if (!profile || !is_gpu_container(encoding.container)) return encoding;
  if (encoding.container == Container::ktx2) {
    encoding.zstd = job.options.find(zstd_option).value_or(profile == Profile::web);
  }
  if (encoding.format == nullptr) {
    encoding.format = &profile_format(*profile, content);
    concerning("--profile", [&] { check_pairing(encoding); });
  }
  return encoding;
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
    "format", "The pixel format in ktx2, dds and ktx; else the profile's, or uncompressed.");

const Option<Quality> quality_option = choice_option<Quality>(
    "quality", {{"default", Quality::normal}, {"fast", Quality::fast}, {"best", Quality::best}},
    "How hard block compression searches.");

const Option<Profile> profile_option = choice_option<Profile>(
    "profile", {{"desktop", Profile::desktop}, {"mobile", Profile::mobile}, {"web", Profile::web}},
    "Pick the formats of textures and meshes for a platform. The BRDF table and fog keep theirs.",
    Default::none);

const Option<BlockFit> fit_blocks_option = choice_option<BlockFit>(
    "fit-blocks", {{"none", BlockFit::none}, {"resize", BlockFit::resize}, {"pad", BlockFit::pad}},
    "Make sides multiples of the format's block: by default none, and resize under a profile.",
    Default::none);

const Option<bool> zstd_option = toggle_option("zstd", false, "Pack ktx2 levels with Zstandard.");

const Option<DdsHeader> dds_header_option = choice_option<DdsHeader>(
    "dds-header", {{"dx10", DdsHeader::dx10}, {"legacy", DdsHeader::legacy}},
    "Old engines read only the legacy header, which cannot say sRGB.");

const Option<bool> measure_option = toggle_option(
    "measure", false, "Report what the format loses: psnr, or log_rmse for linear light.");

OptionList with_encoding_options(OptionList own) {
  own.insert(own.end(), {&format_option, &profile_option, &quality_option, &fit_blocks_option,
                         &zstd_option, &dds_header_option, &lossy_option, &measure_option});
  return own;
}

EncodeOptions main_encoding(const Job& job) {
  EncodeOptions encoding = given_encoding(job, job.extension);
  encoding.format = job.options.find(format_option).value_or(nullptr);
  check_pairing(encoding);
  return encoding;
}

EncodeOptions main_encoding(const Job& job, const Layout& content) {
  return with_profile(job, main_encoding(job), content);
}

EncodeOptions side_encoding(const Job& job, const Path& path, const Layout& content,
                            const FormatOption* format) {
  EncodeOptions encoding = given_encoding(job, extension_of(path));
  if (encoding.container != Container::ktx2) encoding.zstd = false;
  if (!can_be_lossy(encoding.container)) encoding.lossy.reset();
  if (format != nullptr && job.options.has(*format)) {
    encoding.format = job.options.get(*format);
    if (!is_gpu_container(encoding.container)) {
      refuse("--{} {} needs a ktx2, dds or ktx output, not '{}'", format->name,
             encoding.format->name, path.string());
    }
  }
  return concerning(path.string(), [&] {
    check_pairing(encoding);
    return with_profile(job, encoding, content);
  });
}

BlockFit block_fit(const Job& job) {
  return job.options.find(fit_blocks_option)
      .value_or(job.options.has(profile_option) ? BlockFit::resize : BlockFit::none);
}

void refuse_padding(const Job& job, std::string_view result) {
  if (block_fit(job) == BlockFit::pad)
    refuse("{} cannot be padded; use --fit-blocks resize", result);
}

int fitted_side(const Job& job, int side, const EncodeOptions& encoding) {
  return block_fit(job) == BlockFit::none ? side : round_up(side, encoding.block_side());
}

}  // namespace kiln
