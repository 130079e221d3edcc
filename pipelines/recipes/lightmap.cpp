#include <cmath>
#include <utility>

#include "kiln/formats/bsp/left_out.hpp"
#include "kiln/formats/bsp/lightmap_index.hpp"
#include "kiln/formats/bsp/map_glb.hpp"
#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/lightmap/atlas.hpp"
#include "kiln/lightmap/styles.hpp"
#include "kiln/pipelines/recipe/record.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::lightmap_tool {
namespace {

using lightmap::Atlas;
using lightmap::Encoding;
using lightmap::PageLayer;
using lightmap::Set;

const auto set = choice_option<std::optional<Set>>(
    "set", {{"auto", std::nullopt}, {"hdr", Set::hdr}, {"ldr", Set::ldr}},
    "Which lighting to take. auto is hdr where the map has it.");
const auto page_size = integer_option(
    "page-size", 2048, {4, 16384}, "The longest side of a page. Pages are no larger than needed.");
const auto power_of_two =
    toggle_option("power-of-two", false, "Make the sides of pages powers of two.");
const auto padding =
    integer_option("padding", 1, {0, 64}, "Copies of its edge luxels around each face.");
const auto mips =
    toggle_option("mips", false, "Write as many mips as the padding keeps from bleeding.");
const auto raw = toggle_option("raw", false, "Keep the stored bytes of every layer.");
const auto exposure = number_option("exposure", 0, {-16, 16},
                                    "In stops, for linear light that is written in 8 bits.");
const auto overbright = integer_option(
    "overbright", std::nullopt, {0, 4},
    "Brighten 8-bit light by this many bits and keep its hue. Quake 3's own is 2 without hardware "
    "gamma, and 1 with it.");
const auto sum_styles = toggle_option(
    "sum-styles", false, "Add the layer start: the light of all styles that are on at the start.");
const auto guess_direction = toggle_option(
    "guess-direction", false,
    "Make the layer direction from the light grid of a Quake 3 map that has no deluxemap.");
const auto mesh = toggle_option("mesh", true, "Write map.glb.");
const auto patch_steps = integer_option("patch-steps", 8, {1, 64},
                                        "Quads along each side of a piece of a curved patch.");
const auto side_file =
    input_option("side-file",
                 "A .lit file, external page or WAL that does not lie where the map looks for it.")
        .repeated("FILE");

const auto page_material =
    text_option({.name = "material", .value_name = "NAME", .help = "As the map names it."});
const auto page_file = input_option("file", "The image that its shader draws with tcGen lightmap.");

std::pair<std::string, Path> make_material_page(const OptionValues& fields) {
  if (!fields.has(page_material) || !fields.has(page_file)) refuse("give material=NAME,file=FILE");
  return {fields.get(page_material), fields.get(page_file)};
}

const auto material_page = records_option(
    "material-page", {&page_material, &page_file},
    "A page that q3map2 left to a shader, and so the map does not name.", make_material_page);

constexpr std::string_view mesh_file = "map.glb";

bool holds_floats(const EncodeOptions& encoding) {
  if (encoding.format != nullptr) return encoding.format->is_float();
  return encoding.container != Container::png && encoding.container != Container::tga &&
         !can_be_lossy(encoding.container);
}

bool holds_only_floats(Container container) {
  return container == Container::exr || container == Container::hdr;
}

/// Elsewhere a writer would turn display values into linear light, unless they are called data.
bool holds_srgb(const EncodeOptions& encoding) {
  return encoding.format != nullptr ? encoding.format->has_srgb()
                                    : !holds_only_floats(encoding.container);
}

/// A profile leaves `--raw` alone.
EncodeOptions page_encoding(const Job& job, const Layout& layer = {}) {
  return job.options.get(raw) ? main_encoding(job) : main_encoding(job, layer);
}

void check(const Job& job) {
  const EncodeOptions encoding = page_encoding(job);
  refuse_padding(job, "a page");
  if (job.options.get(mips) && !is_gpu_container(encoding.container)) {
    refuse("--mips needs a ktx2, dds or ktx output, not {}", job.extension);
  }
  if (!job.options.get(raw)) return;
  const auto refuse_change = [](std::string_view cause) {
    refuse("--raw keeps the stored bytes, which {} would change", cause);
  };
  if (job.options.get(mips)) refuse_change("--mips");
  if (job.options.find(overbright).value_or(0) != 0) refuse_change("--overbright");
  if (holds_only_floats(encoding.container)) refuse_change(job.extension);
  if (encoding.is_lossy_picture()) refuse_change(encoding.lossy ? "--lossy" : job.extension);
  if (encoding.format != nullptr && encoding.format->name != "rgba8") {
    refuse_change(fmt::format("--format {}", encoding.format->name));
  }
}

class PageWriter {
 public:
  PageWriter(Bake& bake, int level_count, BlockFit fit)
      : bake_(bake), level_count_(level_count), fit_(fit) {}

  std::vector<std::vector<bsp::LayerFile>> write(std::span<const lightmap::Page> pages) {
    std::vector<std::vector<bsp::LayerFile>> files(pages.size());
    for (size_t page = 0; page < pages.size(); ++page) {
      for (const PageLayer& layer : pages[page].layers) {
        const std::string name = fmt::format("page{}_{}.{}", page, layer.name, bake_.job.extension);
        files[page].push_back({name, write_layer(decoded(layer), bake_.job.output / name)});
      }
    }
    note_distortion(bake_, distortion_);
    return files;
  }

 private:
  PageLayer decoded(const PageLayer& layer) {
    if (has_exponent(layer.encoding) && !bake_.options.get(raw)) {
      return {layer.name, Encoding::linear, decode_exponents(layer, std::exchange(spare_, {}))};
    }
    const int bits =
        layer.encoding == Encoding::display ? bake_.options.find(overbright).value_or(0) : 0;
    return {layer.name, layer.encoding, lightmap::apply_overbright(layer.image, bits)};
  }

  /// Returns the encoding that the file has.
  Encoding write_layer(PageLayer layer, const Path& path) {
    const EncodeOptions file = page_encoding(bake_.job, layer.image.layout());
    Texture texture =
        build_mips(Texture(std::move(layer.image)), {.sampling = {Wrap::clamp, Filter::box},
                                                     .mips = level_count_ > 1,
                                                     .fit = fit_,
                                                     .block_side = file.block_side()});
    texture.levels.resize(level_count_);
    const bool needs_curve = layer.encoding == Encoding::linear && !holds_floats(file);
    const Encoding encoding = needs_curve ? Encoding::display : layer.encoding;
    const bool is_untagged = encoding == Encoding::display && !holds_srgb(file);
    for (Texture::Level& level : texture.levels) {
      Image& image = level.front();
      if (needs_curve) {
        spare_ =
            std::exchange(image, lightmap::apply_engine_curve(image, bake_.options.get(exposure)));
      }
      if (is_untagged) image.reinterpret(Content::data);
    }
    write_texture_file(bake_, path, texture, file,
                       bake_.options.get(measure_option) ? &distortion_ : nullptr);
    if (encoding == Encoding::linear) spare_ = std::move(texture.base());
    return encoding;
  }

  Bake& bake_;
  int level_count_;
  BlockFit fit_;
  Distortion distortion_;
  Image spare_;
};

lightmap::AtlasSettings atlas_settings(Bake& bake, const lightmap::Lighting& lighting) {
  const OptionValues& options = bake.options;
  const bool is_ready_made = !lighting.pages.empty();
  if (is_ready_made && options.get(mips)) {
    bake.warn(bake.input(), "its pages are ready-made and would bleed in mips, so they get none");
  }
  return {.max_side = options.get(page_size),
          .power_of_two = options.get(power_of_two),
          .padding = options.get(padding),
          .block_side = page_encoding(bake.job).block_side(),
          .mips = options.get(mips) && !is_ready_made};
}

/// The engine's factor on light that was written in this encoding. Empty if it is not light.
std::optional<float> gain_of(Encoding written, const lightmap::Lighting& lighting,
                             const OptionValues& options) {
  if (written == Encoding::data) return std::nullopt;
  if (written != Encoding::display) return 1.0F;
  // Source's curve halves the light.
  if (lighting.is_linear()) return 2 / std::exp2(options.get(exposure) / 2.2F);
  return std::ldexp(lighting.display.gain, -options.find(overbright).value_or(0));
}

bsp::LitMap read_input(Bake& bake) {
  const OptionValues& options = bake.options;
  fail_if_archive(bake.input(), "maps");
  const auto pages = options.all(material_page);
  const Bytes bytes = bake.files.read(bake.input());
  bsp::LitMap map = bsp::read_map(
      {bytes, bake.input(), bake.files, options.all(side_file), {pages.rbegin(), pages.rend()}},
      {.set = options.get(set),
       .mesh = options.get(mesh),
       .patch_steps = options.get(patch_steps),
       .guess_direction = options.get(guess_direction)});
  bake.warn(bake.input(), map.warnings);
  if (map.lighting.is_empty())
    bake.warn(bake.input(), "the map has no lighting, so it gets no pages");
  if (options.get(mesh)) bake.warn(bake.input(), bsp::left_out_of_mesh(bytes, map));
  return map;
}

void bake_lightmap(Bake& bake) {
  const OptionValues& options = bake.options;
  bsp::LitMap map = read_input(bake);
  lightmap::Lighting& lighting = map.lighting;
  bake.stats = Json::Object{{"format", map.format},
                            {"variant", map.variant},
                            {"set", lighting.set ? Json(name_of(*lighting.set)) : Json()},
                            {"faces", map.face_count},
                            {"lit_faces", lighting.lit_face_count()},
                            {"luxels", lighting.luxel_count()}};
  if (options.get(guess_direction))
    bake.stats["guessed_direction"] = lighting.has_guessed_directions;

  const lightmap::AtlasSettings settings = atlas_settings(bake, lighting);
  if (options.get(sum_styles) || (map.mesh && starts_with_other_styles(lighting))) {
    lightmap::sum_styles(lighting);
  }
  Atlas atlas = build_atlas(lighting, settings);
  bake.stats["pages"] = atlas.pages.size();
  bake.stats["occupancy"] = atlas.occupancy ? Json(static_cast<float>(*atlas.occupancy)) : Json();

  const lightmap::Look look{options.get(exposure),
                            options.find(overbright).value_or(lighting.usual_overbright)};
  if (map.mesh) {
    map_to_pages(lighting, atlas, *map.mesh);
    bake.stats["triangles"] = map.mesh->triangle_count();
    bake.outputs.write(bake.job.output / mesh_file, [&](ByteSink& sink) {
      bsp::write_map_glb(*map.mesh, atlas.pages, look, sink);
    });
  }
  for (lightmap::Page& page : atlas.pages) {
    const bool was_for_mesh =
        !options.get(sum_styles) && page.layers.back().name == lightmap::start_layer;
    if (was_for_mesh) page.layers.pop_back();
  }

  // Faces are packed in whole blocks, and would bleed if their page were stretched.
  const BlockFit fit = lighting.faces.empty() ? block_fit(bake.job) : BlockFit::none;
  const auto files = PageWriter(bake, settings.level_count(), fit).write(atlas.pages);
  const std::optional<float> gain =
      files.empty() ? std::nullopt : gain_of(files[0][0].encoding, lighting, options);
  bake.outputs.write(bake.job.output / "lightmaps.json", [&](ByteSink& sink) {
    write_lightmap_index(map, atlas, files, mesh_file, gain, sink);
  });
  if (options.has(preview_option)) write_preview(bake, draw_pages(atlas.pages, look));
}

}  // namespace

Recipe recipe() {
  return {.name = "lightmap",
          .summary = "Turn a BSP map's baked light into pages and a mesh that uses them",
          .examples = {"de_dust2.bsp -o baked",
                       "maps -o baked --to png --exposure 1 --preview 'previews/{stem}.png'",
                       "q3dm1.bsp -o baked --overbright 2 --format bc1 --no-mesh"},
          .input_extensions = bsp::map_extensions(),
          .output = Recipe::Output::folder,
          .output_extensions = container_extensions(),
          .options = with_encoding_options({&set, &page_size, &power_of_two, &padding, &mips, &raw,
                                            &exposure, &overbright, &sum_styles, &guess_direction,
                                            &mesh, &patch_steps, &side_file, &material_page}),
          .check = check,
          .bake = bake_lightmap,
          .overrides = {&zstd_option}};
}

}  // namespace kiln::lightmap_tool
