#include "kiln/core/text.hpp"
#include "kiln/ibl/harmonics.hpp"
#include "kiln/ibl/prefilter.hpp"
#include "kiln/ibl/source.hpp"
#include "kiln/ibl/spheres.hpp"
#include "kiln/pipelines/recipes/common/engine_preset.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/env/faces.hpp"
#include "kiln/pipelines/recipes/env/source.hpp"
#include "kiln/pipelines/recipes/env/storage.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::env_tool {
namespace {

using namespace env;

const auto size = integer_option("size", 256, {1, 4096}, "A cube's side, or an equirect's height.");
const auto levels = integer_option(
    "levels", std::nullopt, {1, 13},
    "How many mips; down to 8 px, or 16 px under a profile, unless the preset says otherwise.");
const auto preset =
    make_preset_option("The curve, orientation and container that an engine reads.");
const auto layout = choice_option<Projection>(
    "layout", {{"cube", Projection::cube}, {"equirect", Projection::equirect}},
    "The shape of the result. The preset's unless given.", Default::none);
const auto curve = choice_option<MipCurve>(
    "curve",
    {{"linear", MipCurve::linear}, {"filament", MipCurve::filament}, {"godot", MipCurve::godot}},
    "The mip for roughness r goes as r, r (2 - r) or sqrt(r). The preset's unless given.",
    Default::none);
const auto rotate =
    number_option("rotate", 0, {-360, 360}, "Degrees to turn the light by, from +Z towards +X.");
enum class Up { y, z };
const auto up =
    choice_option<Up>("up", {{"y", Up::y}, {"z", Up::z}},
                      "The axis that points up in a cube source. Source's cubemaps have z.");
const auto rgbm = number_option(
    "rgbm", std::nullopt, {1, 65536},
    "An 8-bit source with alpha holds linear light as colour * alpha * this. 16 for a .hdr.vtf.");
const auto spread = toggle_option(
    "spread", true, "Spread light that is too bright for the format, instead of clamping it.");
const auto irradiance = output_option("irradiance", container_extensions(),
                                      "Also write irradiance / pi, for diffuse light.");
const auto irradiance_size =
    integer_option("irradiance-size", 32, {1, 512}, "Like --size, for --irradiance.");
const auto irradiance_format =
    make_format_option("irradiance-format", "Like --format, for --irradiance.");
const auto sh = output_option("sh", std::array<std::string_view, 1>{"json"},
                              "Also write irradiance / pi as nine spherical harmonics.");

/// A level of 8 px shows its texels on rough metal, along the edge of a sun's light.
int least_size(const Job& job) { return job.options.has(profile_option) ? 16 : 1; }

/// The options, with the preset's choice for each that was not given.
struct Chain {
  explicit Chain(const Job& job)
      : engine(*job.options.get(preset)),
        encoding(main_encoding(job, radiance_layout)),
        grid(engine.grid(job.options.find(layout).value_or(engine.projection),
                         fitted_side(job, job.options.get(size), encoding))),
        mip_curve(job.options.find(curve).value_or(engine.curve)),
        length(job.options.find(levels).value_or(engine.levels(grid.height, least_size(job)))) {}

  const EnginePreset& engine;
  EncodeOptions encoding;
  SphereGrid grid;
  MipCurve mip_curve;
  int length;
};

void check_holds_color(const EncodeOptions& encoding) {
  if (encoding.format != nullptr && encoding.format->channel_count() < 3) {
    refuse("light has three channels, and {} holds fewer; use rgba16f", encoding.format->name);
  }
}

void check(const Job& job) {
  const Chain chain(job);
  refuse_padding(job, "an environment");
  check_holds_color(chain.encoding);
  if (const auto path = job.options.find(irradiance)) {
    check_holds_color(side_encoding(job, *path, radiance_layout, &irradiance_format));
  }
  if (const int most = full_mip_count(chain.grid.width, chain.grid.height); chain.length > most) {
    refuse("--size {} has room for {}, not {}; raise --size or lower --levels", chain.grid.height,
           counted(most, "level"), chain.length);
  }
  if (job.inputs.size() != 1 && job.inputs.size() != 6) {
    refuse("--join takes six faces (+X -X +Y -Y +Z -Z), not {}", job.inputs.size());
  }
}

void complete(Job& job) {
  place_faces(job);
  // Nothing in such a file says so but its name.
  const bool is_valves_hdr =
      !job.inputs.empty() && fold_case(job.inputs[0].native()).ends_with(".hdr.vtf");
  if (is_valves_hdr && !job.options.has(rgbm)) job.options.set(rgbm, 16.0F);
}

/// Writes them wherever they are wanted: to `--sh`, and into the texture for Filament.
void write_harmonics(Bake& bake, const LightTree& light, bool embed, Texture& texture) {
  if (!embed && !bake.options.has(sh)) return;
  const IrradianceHarmonics harmonics = irradiance_harmonics(light);
  bake.stats["sh_window"] = harmonics.window;
  Json coefficients;
  for (const shading::Rgb& rgb : harmonics.coefficients) {
    coefficients.push_back(Json::array_of(rgb));
    if (embed) texture.metadata["sh"] += fmt::format("{} {} {}\n", rgb[0], rgb[1], rgb[2]);
  }
  if (const std::optional<Path> path = bake.options.find(sh)) {
    const Json document = Json::Object{{"version", 1}, {"coefficients", coefficients}};
    bake.outputs.write(*path, bytes_of(document.dump(2) + '\n'));
  }
}

/// Writes the map if it is wanted, and returns it as stored.
Environment bake_irradiance(Bake& bake, const LightTree& light, const Chain& chain) {
  const std::optional<Path> path = bake.options.find(irradiance);
  const EncodeOptions encoding =
      path ? side_encoding(bake.job, *path, radiance_layout, &irradiance_format) : EncodeOptions();
  const SphereGrid grid = chain.engine.grid(
      chain.grid.projection, fitted_side(bake.job, bake.options.get(irradiance_size), encoding));
  Environment map = prefilter(light, grid, 1);
  if (!path) return map;
  const Texture texture =
      fit_to_format(bake, *path, {std::move(map)}, encoding, bake.options.get(spread));
  write_texture_file(bake, *path, texture, encoding);
  return read_back(texture, grid, encoding).front();
}

void warn_of_container(Bake& bake, const Chain& chain) {
  const EncodeOptions& encoding = chain.encoding;
  if (!is_gpu_container(encoding.container) && chain.length > 1) {
    bake.warn(bake.job.output, "a picture holds only the mirror level; ktx2, dds and ktx hold all");
  }
  if (chain.engine.name == "filament" && encoding.format == &pixel_format("rgb9e5")) {
    bake.warn(bake.job.output, "Filament does not load rgb9e5; it loads rgba16f and r11g11b10f");
  }
}

Texture bake_chain(Bake& bake, const LightTree& light, const Chain& chain) {
  const EncodeOptions& encoding = chain.encoding;
  const std::vector<float> roughness =
      level_roughness(chain.mip_curve, is_gpu_container(encoding.container) ? chain.length : 1);
  std::vector<Environment> filtered;
  Json averaged;
  for (const float each : roughness) {
    const SphereGrid grid = chain.grid.mip(static_cast<int>(filtered.size()));
    filtered.push_back(prefilter(light, grid, each));
    averaged.push_back(lobe_is_narrow(grid, each));
  }
  bake.stats["width"] = chain.grid.width;
  bake.stats["height"] = chain.grid.height;
  bake.stats["levels"] = roughness.size();
  bake.stats["roughness"] = Json::array_of(roughness);
  bake.stats["averaged"] = averaged;
  Texture texture =
      fit_to_format(bake, bake.job.output, std::move(filtered), encoding, bake.options.get(spread));
  texture.metadata["KilnRoughness"] = Json::array_of(roughness).dump();
  return texture;
}

Environment oriented_source(Bake& bake, const EnginePreset& engine) {
  Environment source = read_source(bake, bake.options.find(rgbm));
  const bool is_z_up = bake.options.get(up) == Up::z;
  if (is_z_up && source.grid.is_cube() && !bake.options.get(is_skybox)) {
    source = from_z_up(source);  // It is in a map's axes, and no skybox of the engine's.
  } else {
    if (is_z_up) {
      bake.warn(bake.input(), source.grid.is_cube()
                                  ? "--up is left out, since the faces' names say which is up"
                                  : "--up is for cubes; an equirect's top row is always up");
    }
    source.grid.frame = engine.source_frame(source.grid.projection);
  }
  source.grid.frame = turn_about_y(bake.options.get(rotate)) * source.grid.frame;
  return source;
}

void bake_env(Bake& bake) {
  const Chain chain(bake.job);
  const Environment source = oriented_source(bake, chain.engine);
  const LightTree light(source);

  warn_of_container(bake, chain);
  Texture texture = bake_chain(bake, light, chain);
  write_harmonics(bake, light, chain.engine.embeds_harmonics, texture);
  write_main_texture(bake, texture, chain.encoding);

  const bool previews = bake.options.has(preview_option);
  if (!previews && !bake.options.has(irradiance)) return;
  Environment diffuse = bake_irradiance(bake, light, chain);
  if (!previews) return;
  write_preview(bake, preview_lighting({read_back(texture, chain.grid, chain.encoding),
                                        chain.mip_curve, std::move(diffuse),
                                        brdf_table(64, chain.engine.table), chain.engine.table}));
}

std::string_view preset_container(const OptionValues& options) {
  return options.get(preset)->container;
}

}  // namespace

Recipe recipe() {
  return {
      .name = "env",
      .summary = "Prefilter an environment for image-based lighting",
      .examples = {"sky.hdr -o sky.ktx2 --irradiance sky_diffuse.ktx2 --preview sky.png",
                   "skies -o baked --preset filament",
                   "px.png nx.png py.png ny.png pz.png nz.png --join -o room.dds --sh room.json"},
      .inputs = Recipe::Inputs::joinable,
      .input_extensions = image_extensions(),
      .output_extensions = container_extensions(),
      .options =
          with_encoding_options({&size, &levels, &preset, &layout, &curve, &rotate, &up, &rgbm,
                                 &irradiance, &irradiance_size, &irradiance_format, &sh, &spread}),
      .internal_options = {&is_skybox, &is_quakes, &order_doubt},
      .default_extension = preset_container,
      .check = check,
      .complete = complete,
      .bake = bake_env,
      .ignores_names = true,
      .overrides = {&zstd_option}};
}

}  // namespace kiln::env_tool
