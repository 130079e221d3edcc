#include "kiln/pipelines/recipes/recolor/variants.hpp"

#include <algorithm>

#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/palettes/palette_file.hpp"

#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/pipelines/recipes/recolor/mask_finder.hpp"
#include "kiln/pipelines/recipes/recolor/options.hpp"

namespace kiln::recolor {
namespace {

std::optional<Palette> peek_at_palette(const OptionValues& options) {
  FileReader files;
  try {
    return options.has(palette_option)
               ? std::optional(read_palette(files, options.get(palette_option)))
               : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The zones whose masks the plan found.
Variants with_masks(Palette palette, const Job& job) {
  Variants variants;
  std::erase_if(palette.zones, [&](const Palette::Zone& zone) {
    const auto mask =
        std::ranges::find(job.side_inputs, mask_stem(job.inputs.front(), zone), stem_of);
    if (mask != job.side_inputs.end()) variants.masks.push_back(*mask);
    return mask == job.side_inputs.end();
  });
  variants.palette = std::move(palette);
  return variants;
}

bool is_within(const Path& file, const Path& folder) {
  return real_path(file).string().starts_with((real_path(folder) / "").string());
}

/// One named for a zone, in a folder of masks. Its texture need not be among the inputs.
bool is_stray_mask(const Palette& palette, const Job& job) {
  const Path& input = job.inputs.front();
  return std::ranges::any_of(palette.zones,
                             [&](const Palette::Zone& zone) {
                               return stem_of(input).ends_with(mask_stem("", zone));
                             }) &&
         std::ranges::any_of(job.options.all(masks_option),
                             [&](const Path& folder) { return is_within(input, folder); });
}

void warn_of_masks(Bake& bake, const Variants& variants) {
  for (const Path& rival : bake.job.side_inputs) {
    if (std::ranges::count(variants.masks, rival) > 0) continue;
    bake.warn(
        bake.input(),
        fmt::format(
            "'{}' fits as well as the mask that is used; give masks the folders of their textures",
            rival.string()));
  }
  if (!variants.masks.empty()) return;
  std::string text = "it has no mask for any zone of the palette, so it is only copied";
  const std::vector<Palette::Zone>& zones = variants.palette.zones;
  if (!zones.empty()) {
    text += fmt::format("; an image such as '{}' was sought",
                        mask_stem(stem_of(bake.input()), zones.front()));
  }
  for (const std::string& folder : variants.palette.mask_folders) {
    if (disk().is_folder(bake.options.get(palette_option).parent_path() / folder)) continue;
    text += fmt::format("; the palette's folder '{}' does not exist, so use --masks", folder);
  }
  if (variants.palette.mask_folders.empty() && !bake.options.has(masks_option)) {
    text += "; if masks have a folder of their own, name it with --masks";
  }
  bake.warn(bake.input(), text);
}

}  // namespace

Variants read_variants(Bake& bake) {
  if (!bake.options.has(palette_option)) {
    Variants variants{{.separator = ""}};
    for (const GivenZone& zone : bake.options.all(zone_option)) {
      variants.palette.zones.push_back({zone.mask.stem(), zone.reading, {zone.color}, {""}});
      variants.masks.push_back(zone.mask);
    }
    return variants;
  }
  for (const Path& folder : bake.options.all(masks_option)) {
    if (!disk().is_folder(folder)) fail(ErrorKind::io, "{}: no such folder", folder.string());
  }
  Variants variants =
      with_masks(read_palette(bake.files, bake.options.get(palette_option)), bake.job);
  warn_of_masks(bake, variants);
  const size_t most = bake.options.get(max_variants_option);
  if (variants.palette.variant_count() > most) {
    fail(ErrorKind::limit,
         "the palette gives {} combinations, and the limit is {}; raise it with --max-variants",
         variants.palette.variant_count(), most);
  }
  return variants;
}

Path variant_path(const Job& job, const Palette& palette, size_t variant) {
  const Path& base = job.output;
  return base.parent_path() /
         (base.stem().string() + palette.suffix(variant) + base.extension().string());
}

std::string_view default_extension(const OptionValues& options) {
  const auto known = container_extensions();
  const auto found =
      std::ranges::find(known, peek_at_palette(options).value_or(Palette()).output_format);
  return found != known.end() ? *found : known.front();
}

void plan(std::vector<Job>& jobs) {
  MaskFinder finder(jobs);
  const bool had_inputs = !jobs.empty();
  std::set<std::string> mask_stems;
  std::set<Path> masks;
  for (Job& job : jobs) {
    for (const GivenZone& zone : job.options.all(zone_option)) {
      if (zone.mask != job.inputs.front()) masks.insert(real_path(zone.mask));
    }
    const std::optional<Palette> palette = peek_at_palette(job.options);
    if (!palette) continue;
    for (const Palette::Zone& zone : palette->zones)
      mask_stems.insert(mask_stem(job.inputs.front(), zone));
    finder.find_masks(*palette, job);
    if (job.side_inputs.empty() && is_stray_mask(*palette, job))
      masks.insert(real_path(job.inputs.front()));
    const Palette own = with_masks(*palette, job).palette;
    if (own.variant_count() > static_cast<size_t>(job.options.get(max_variants_option))) continue;
    for (size_t i = 0; i < own.variant_count(); ++i)
      job.output_files.push_back(variant_path(job, own, i));
  }
  std::erase_if(jobs, [&](const Job& job) {
    return mask_stems.contains(stem_of(job.inputs.front())) ||
           masks.contains(real_path(job.inputs.front()));
  });
  if (had_inputs && jobs.empty()) refuse("every input is a mask; name the textures");
}

}  // namespace kiln::recolor
