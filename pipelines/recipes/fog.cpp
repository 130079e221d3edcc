#include <array>

#include "kiln/core/text.hpp"
#include "kiln/fog/render.hpp"
#include "kiln/formats/gpu/texel_encoder.hpp"
#include "kiln/formats/volumes/godot.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/fog/options.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/texture/mips.hpp"

namespace kiln::fog_tool {
namespace {

constexpr auto extensions = std::to_array<std::string_view>({"ktx2", "dds", "ktx", "png", "raw"});

const auto format = choice_option<const PixelFormat*>(
    "format",
    {{"r8", &pixel_format("r8")}, {"r16", &pixel_format("r16")}, {"r16f", &pixel_format("r16f")}},
    "How a voxel is stored.");
const auto mips =
    toggle_option("mips", false, "Write wrapped mips; with --godot, have Godot make them.");
const auto columns = integer_option("columns", std::nullopt, {1, max_atlas_cells},
                                    "Slices across a png atlas; by default the squarest grid.");
const auto godot =
    toggle_option("godot", false, "Also write the atlas's .import file, and a fog shader.");

bool is_volume_file(const Job& job) { return job.extension != "png" && job.extension != "raw"; }

std::string_view default_extension(const OptionValues& options) {
  return options.get(godot) ? "png" : extensions.front();
}

AtlasGrid grid_for(const Job& job) {
  const fog::Int3 size = fog::look_of(job.options).size;
  if (const auto grid = atlas_grid(size, job.options.find(columns))) return *grid;
  if (const auto other = atlas_grid(size)) {
    refuse("--columns must divide the {} slices into an atlas of at most {} a side; {} would do",
           size[2], max_atlas_side, other->columns);
  }
  refuse(
      "engines take an atlas of at most {} pixels and {} slices a side, with no cell to spare, and "
      "{}x{}x{} gives none; "
      "{} would fit, and ktx2 or dds holds any size",
      max_atlas_side, max_atlas_cells, size[0], size[1], size[2], sizes_that_fit(size));
}

void check(const Job& job) {
  const OptionValues& options = job.options;
  const bool is_atlas = job.extension == "png";
  if (!is_atlas && (options.get(godot) || options.has(columns)))
    refuse("--godot and --columns need a png output, not {}", job.extension);
  if (is_volume_file(job)) {
    main_encoding(job);
    return;
  }
  if (options.get(zstd_option)) refuse("--zstd needs a ktx2 output, not {}", job.extension);
  if (options.get(mips) && !options.get(godot))
    refuse("--mips needs a ktx2, dds or ktx output, not {}", job.extension);
  if (is_atlas && options.get(format)->is_float()) refuse("png cannot hold r16f; use r16");
  if (options.get(godot) && options.get(format)->sample != Sample::u8)
    refuse("Godot reads a PNG in 8 bits, so --godot needs --format r8");
  if (is_atlas) grid_for(job);
}

Path import_path(const Job& job) { return job.output.string() + ".import"; }

Path shader_path(const Job& job) { return Path(job.output).replace_extension("gdshader"); }

void name_godots_files(Job& job) {
  if (job.options.get(godot)) job.outputs = {job.output, import_path(job), shader_path(job)};
}

/// The command never named them, and both are there to be edited.
bool is_godots_file(const Job& job, const Path& output) { return output != job.output; }

void report_octaves(Bake& bake, const fog::Look& look) {
  const std::vector<fog::Octave> octaves = fog::plan_octaves(look.noise, look.size);
  bake.stats["size"] = Json::array_of(look.size);
  bake.stats["octaves"] = octaves.size();
  if (const size_t dropped = look.noise.octaves - octaves.size(); dropped > 0) {
    bake.warn(bake.job.output,
              fmt::format("dropped {} with more cells than voxels; raise --size to see them",
                          counted(dropped, "octave")));
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    if (look.size[axis] == 1 || look.noise.cells[axis] <= look.size[axis]) continue;
    bake.warn(bake.job.output,
              "even the first octave has more cells than voxels, so the result is mere grain");
    break;
  }
}

Image draw(const Texture::Level& slices, const fog::Placement& placement) {
  constexpr int side = 256;
  std::vector<Panel> samples;
  for (size_t i = 0; i < std::min<size_t>(slices.size(), 4); ++i) {
    const size_t z = i * slices.size() / std::min<size_t>(slices.size(), 4);
    samples.push_back(
        {fmt::format("slice {}, tiled 2x2", z), fit_for_display(fog::tile_slice(slices[z]), side)});
  }
  return contact_sheet(
      std::array{Panel{fmt::format("32 units of fog, a tile every {}", placement.scale),
                       fog::render_fog(slices, placement, 720, 564)},
                 Panel{"", contact_sheet(samples, 2)}},
      2);
}

void write_atlas(Bake& bake, Texture volume, const fog::Placement& placement) {
  const Job& job = bake.job;
  const AtlasGrid grid = grid_for(job);
  const Texture atlas(make_atlas(volume.levels.front(), grid));
  volume = {};
  write_texture_file(bake, job.output, atlas, {Container::png});
  bake.stats["columns"] = grid.columns;
  bake.stats["rows"] = grid.rows;
  if (!bake.options.get(godot)) return;
  bake.outputs.write(import_path(job),
                     bytes_of(godot_import_settings(grid, bake.options.get(mips))));
  bake.outputs.write(shader_path(job), bytes_of(godot_fog_shader(placement)));
}

void bake_fog(Bake& bake) {
  const Job& job = bake.job;
  const fog::Look look = fog::look_of(bake.options);
  const PixelFormat& stored = *bake.options.get(format);
  report_octaves(bake, look);
  // Halves are coarser than 16-bit steps from 1/32 up, and floats would take twice the memory.
  Texture volume =
      fog::bake_volume(look.noise, look.shaping, look.size, std::min(stored.sample, Sample::u16));
  Image preview =
      bake.options.has(preview_option) ? draw(volume.levels.front(), look.placement) : Image();

  if (is_volume_file(job)) {
    EncodeOptions encoding = main_encoding(job);
    encoding.format = &stored;
    write_texture_file(bake, job.output,
                       build_mips(std::move(volume), {.mips = bake.options.get(mips)}), encoding);
  } else if (job.extension == "png") {
    write_atlas(bake, std::move(volume), look.placement);
  } else {
    TexelEncoder encoder(stored, volume.base().layout());
    bake.outputs.write(job.output, [&](ByteSink& sink) {
      for (const Image& slice : volume.levels.front()) encoder.write(slice, sink);
    });
  }
  if (bake.options.has(preview_option)) write_preview(bake, std::move(preview));
}

OptionList all_options() {
  OptionList options = fog::look_options();
  options.insert(options.end(), {&format, &profile_option, &mips, &zstd_option, &dds_header_option,
                                 &columns, &godot});
  return options;
}

}  // namespace

Recipe recipe() {
  return {.name = "fog",
          .summary = "Bake 3D density noise for volumetric fog, which tiles exactly",
          .examples = {"-o fog.ktx2 --coverage 0.4 --mips",
                       "-o smoke.png --preset smoke --size 64 --godot --preview look.png",
                       "-o cells.dds --noise worley --invert --size 128x32x128 --cells 8x2x8"},
          .inputs = Recipe::Inputs::none,
          .output_extensions = extensions,
          .options = all_options(),
          .default_extension = default_extension,
          .check = check,
          .complete = name_godots_files,
          .bake = bake_fog,
          .overrides = fog::look_options(),
          .needs_backup = is_godots_file};
}

}  // namespace kiln::fog_tool
