// What people write by hand, and what Kiln writes for itself.
#include "kiln/formats/bytes/wire.hpp"
#include "kiln/formats/materials/daemon_script.hpp"
#include "kiln/formats/materials/shader_script.hpp"
#include "kiln/formats/materials/vmt.hpp"
#include "kiln/formats/palettes/palette_file.hpp"
#include "kiln/formats/text/text_file.hpp"
#include "kiln/pipelines/engine/plan/manifest.hpp"
#include "kiln/pipelines/engine/task.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/tests/fuzz/targets.hpp"

namespace kiln::fuzz {
namespace {

constexpr std::string_view palette = R"({"version": 1, "zones": [{"name": "face", "colors": [
  {"id": "sand", "color": "#c8a878"}, {"id": "moss", "hue": 95, "saturation": -0.2},
  {"id": "dark", "lightness": 0.35, "luminosity": -60, "contrast": 5}]}]})";

constexpr std::string_view config = R"(RootConfigFilename = "root.cfg"; /* A zone. */
mask_extensions = {}; mask_extensions += "skin"; a = 0x10; // Arithmetic:
skin_hues = {a, -(a + 1) * 2 / 4 - .5}; skin_color_id = {"FY", "MA",};
=====
skin_lightness = {0, 0.1}; skin_saturations = {0, 0}; skin_luminosities = {0, 10};
skin_constrasts = {0, 0}; output_format = ".tga"; default_separator = "_";)";

constexpr std::string_view manifest = R"(// A comment
{"version": 1, "defaults": {"texture": {"format": "bc1", "preview": "p\{stem}.png"}}, "jobs": [
  {"tool": "specular", "inputs": ["a/*"], "exclude": ["*_n.*"], "options": {"rule": ["*dirt*=0"]}},
  {"tool": "texture", "inputs": ["{out}/a.png"], "output": "{dir}/a.dds", "options": {"alpha-test": 0.5}},
  {"tool": "recolor", "inputs": ["a.png"], "options": {"zone": [{"mask": "m.png", "hue": 10}]}},
  {"tool": "mrm", "inputs": ["a.glb"], "options": {"levels": 4}},
  {"tool": "fog", "output": "fog.png", "options": {"size": 64, "godot": true}},]})";

constexpr std::string_view shaders = R"(textures/a/wall // A comment
{
  surfaceparm metalsteps
  q3map_surfacelight 300
  cull none
  { map $lightmap }
  { map "textures/a/wall.tga"
    blendFunc GL_DST_COLOR GL_ZERO
    tcMod scale 2 2 }
  { animMap 10 a.tga b.tga
    blendFunc add
    alphaFunc GE128 }
}
/* Another */ textures/a/sky { skyparms env/a 512 - }
textures/a/new { diffuseMap a
  normalMap addnormals(a_n, heightmap(a_h, 4)) }
"textures/a/+0fence" { implicitMask - }
)";

constexpr std::string_view patched_vmt = R"("patch" { include "materials/base.vmt"
  insert { $alphatest 1 $alphatestreference .5 } replace { "$basetexture" "a\b" } }
=====
"LightmappedGeneric" { $basetexture a/c [!$X360] // A comment
  $bumpmap a/c_n $surfaceprop metal $selfillum 1 $color "[1 0.5 0]" ">=dx90" { $envmapmask a/m }
  Proxies { AnimatedTexture { animatedTextureVar $basetexture animatedTextureFrameRate 10 } } })";

/// Also in UTF-16, as some editors save it.
std::function<Seeds()> seeds_of(std::string_view text) {
  return [text] {
    Seeds seeds{copy_of(text)};
    if (!FilePair(seeds[0]).second.empty()) return seeds;
    Bytes& wide = seeds.emplace_back(Bytes{0xFF, 0xFE});
    for (const uint8_t letter : bytes_of(text)) wide.insert(wide.end(), {letter, 0});
    return seeds;
  };
}

void parse_palette(ByteView input) {
  const FilePair pair(input);
  const PairSource source(pair, "palette");
  FileReader files(source);
  read_palette(files, "palette");
}

void parse_script(ByteView input) {
  const std::string text = decode_text(input);
  using enum materials::Dialect;
  for (const materials::Dialect dialect : {any, quake3, darkplaces}) {
    for (const materials::Shader& shader : read_script(text, dialect).shaders) describe(shader);
  }
  std::vector<materials::DaemonMaps> maps;
  for (const materials::Shader& shader : parse_shaders(text, materials::Dialect::daemon)) {
    if (can_take_maps(shader)) maps.push_back({shader.name, "", "n", "s", "g"});
  }
  materials::add_maps(text, maps);
}

void parse_vmt(ByteView input) {
  const FilePair pair(input);
  materials::read_vmt("a", decode_text(pair.first),
                      [&](const std::string&) { return decode_text(pair.second); });
}

/// A message that is not sealed is read as it is, since no change would get past the hash.
void parse_message(ByteView input) {
  ByteReader reader(input, "the input");
  wire::decode<Task>(wire::unseal(reader).value_or(input));
}

Seeds messages() {
  Task task{.job = {.tool = "texture", .inputs = {"in/a.png"}},
            .last = JobOutcome{failed_with(ErrorKind::invalid, "why")}};
  task.job.options =
      OptionValues(Json::parse(R"({"zone": [{"hue": 0.5, "invert": true}], "levels": 3})"));
  task.job = expansion_of({task.job});
  const Bytes message = wire::encode(task);
  return {message, wire::seal(message)};
}

}  // namespace

Targets text_targets() {
  return {
      {"palette", parse_palette, seeds_of(palette), true},
      {"cfg", parse_palette, seeds_of(config), true},
      {"manifest", [](ByteView input) { parse_manifest(text_of(input), all_recipes()); },
       seeds_of(manifest), true},
      {"shader", parse_script, seeds_of(shaders), true},
      {"vmt", parse_vmt, seeds_of(patched_vmt), true},
      {"wire", parse_message, messages},
  };
}

}  // namespace kiln::fuzz
