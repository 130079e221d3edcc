#include "kiln/pipelines/recipes/recolor/variants.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/palettes/palette_file.hpp"
#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/pipelines/recipes/recolor/mask_finder.hpp"
#include "kiln/pipelines/recipes/recolor/options.hpp"

namespace kiln::recolor {
namespace {

std::optional<Palette> try_to_read_palette(FileReader& files, const Path& path) {
  try {
    return read_palette(files, path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The zones whose masks the expansion found.
Variants with_masks(Palette palette, const Job& job) {
  Variants variants;
  const std::vector<Path> found = job.options.all(found_masks);
  std::erase_if(palette.zones, [&](const Palette::Zone& zone) {
    const auto mask = std::ranges::find(found, mask_stem(job.inputs.front(), zone), stem_of);
    if (mask != found.end()) variants.masks.push_back(*mask);
    return mask == found.end();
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
  for (const Path& rival : bake.options.all(found_masks)) {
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
  for (const std::string& folder : bake.options.all(missing_folders)) {
    text += fmt::format("; the palette's folder '{}' does not exist, so use --masks", folder);
  }
  if (variants.palette.mask_folders.empty() && !bake.options.has(masks_option)) {
    text += "; if masks have a folder of their own, name it with --masks";
  }
  bake.warn(bake.input(), text);
}

void choose_extension(const Palette& palette, Job& job) {
  if (job.options.has(to_option)) return;
  if (std::ranges::count(container_extensions(), palette.output_format) > 0) {
    job.extension = palette.output_format;
    job.output.replace_extension(job.extension);
  }
  job.options.set(to_option, job.extension);
}

void note_missing_folders(const Palette& palette, FileReader& files, Job& job) {
  for (const Path& folder : job.options.all(masks_option)) {
    if (!files.is_folder(folder)) job.options.set(missing_folders, folder.native());
  }
  for (const std::string& folder : palette.mask_folders) {
    const Path path = job.options.get(palette_option).parent_path() / folder;
    if (!files.is_folder(path)) job.options.set(missing_folders, folder);
  }
}

void name_variants(const Palette& palette, Job& job) {
  const Palette own = with_masks(palette, job).palette;
  if (own.variant_count() > static_cast<size_t>(job.options.get(max_variants_option))) return;
  for (size_t i = 0; i < own.variant_count(); ++i) job.outputs.push_back(variant_path(job, own, i));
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
    if (std::ranges::count(bake.options.all(missing_folders), folder.native()) == 0) continue;
    fail(ErrorKind::io, "{}: no such folder", folder.string());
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

void expand(Expansion& expansion) {
  std::vector<Job> jobs = expansion.job.batch;
  MaskFinder finder(jobs, expansion.files);
  std::map<Path, std::optional<Palette>> palettes;
  std::set<std::string> mask_stems;
  std::set<Path> masks;
  for (Job& job : jobs) {
    const Path& texture = job.inputs.front();
    for (const GivenZone& zone : job.options.all(zone_option)) {
      if (zone.mask != texture) masks.insert(real_path(zone.mask));
    }
    if (!job.options.has(palette_option)) continue;
    const auto [entry, is_new] = palettes.try_emplace(job.options.get(palette_option));
    if (is_new) entry->second = try_to_read_palette(expansion.files, entry->first);
    const std::optional<Palette>& palette = entry->second;
    if (!palette) continue;
    for (const Palette::Zone& zone : palette->zones) mask_stems.insert(mask_stem(texture, zone));
    choose_extension(*palette, job);
    note_missing_folders(*palette, expansion.files, job);
    finder.find_masks(*palette, job);
    if (!job.options.has(found_masks) && is_stray_mask(*palette, job))
      masks.insert(real_path(texture));
    name_variants(*palette, job);
  }
  for (Job& job : jobs) {
    const Path& input = job.inputs.front();
    if (mask_stems.contains(stem_of(input)) || masks.contains(real_path(input))) continue;
    expansion.add(std::move(job));
  }
  if (expansion.jobs.empty()) refuse("every input is a mask; name the textures");
}

}  // namespace kiln::recolor
