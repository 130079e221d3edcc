#include "kiln/formats/palettes/config_file.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using Names = std::vector<std::string>;

Image two_reds() { return image_of(2, 1, {Channels::rgb}, {200, 0, 0, 200, 0, 0}); }
Image left_half() { return image_of(2, 1, {Channels::gray}, {255, 0}); }
Image right_half() { return image_of(2, 1, {Channels::gray}, {0, 255}); }

std::string config_zone(const std::string& name, const std::string& hues, const std::string& ids) {
  std::string text =
      fmt::format("{0}_hues = {{{1}}};\r\n{0}_color_id = {{{2}}};\r\n", name, hues, ids);
  for (const char* list : {"lightness", "saturations", "luminosities", "constrasts"}) {
    text += fmt::format("{}_{} = {{ 00.0, 0, }};\r\n", name, list);
  }
  return text;
}

std::string config() {
  return "/* Two\r\n zones */ mask_extensions = { \"skin\" };\r\nmask_extensions += \"user\"; // "
         "and more\r\n" +
         config_zone("skin", "120, 240", R"("FY", "MA")") +
         config_zone("user", "60, 180", R"("U1", "U2")");
}

void write_character(const Sandbox& box) {
  box.write("in/tex.png", two_reds());
  box.write("in/tex_skin.png", left_half());
  box.write("in/TEX_user.tga", right_half());
}

}  // namespace

TEST_CASE("recolor tool: zones from the command line and from a manifest give the same") {
  const Sandbox box;
  box.write("p/a,b=c.png", two_reds());
  box.write("p/a,b=c_m.png", left_half());
  const Outcome outcome = box.must_run(
      "kiln recolor p/a,b=c.png -o cli.png --zone 'mask=p/a,,b=c_m.png,hue=120' --zone "
      "'mask={dir}/{stem}_m.png,invert, color=#123' --json");
  CHECK(samples_of(box.image("cli.png")) == std::vector{0, 200, 0, 0x11, 0x22, 0x33});
  CHECK(outcome.job().at("stats").at("zones").at(0).at("color").string() == "#c80000");
  box.write(
      "p/kiln.json",
      R"({"version": 1, "jobs": [{"tool": "recolor", "inputs": ["*.png"], "output": "out.png", "options": {"zone": [
      {"mask": "a,b=c_m.png", "hue": 120}, {"mask": "a,b=c_m.png", "invert": true, "color": "#112233"}]}}]})");
  box.must_run("kiln build p");
  CHECK((box.bytes("p/baked/out.png") == box.bytes("cli.png")));
}

TEST_CASE("recolor tool: a panoply configuration gives its names and its format") {
  const Sandbox box;
  write_character(box);
  box.write("in/dragon_skin.png", two_reds());
  box.write("in/sub/hat.png", two_reds());
  box.write("art/masks/deep/hat_user.png", left_half());
  box.write("art/p.cfg", config() + "additionnal_paths = \".\\masks\";");
  const Outcome outcome = box.must_run("kiln recolor in -o out --palette art/p.cfg --depfile d");
  CHECK(box.files("out") == Names{"dragon_skin.tga", "sub/hat_U1.tga", "sub/hat_U2.tga",
                                  "tex_FY_U1.tga", "tex_FY_U2.tga", "tex_MA_U1.tga",
                                  "tex_MA_U2.tga"});
  CHECK(samples_of(box.image("out/tex_MA_U1.tga")) == std::vector{0, 0, 200, 200, 200, 0});
  CHECK(contains(outcome.err, "dragon_skin.png: it has no mask"));
  for (const char* name : {"out/tex_MA_U2.tga", "art/p.cfg", "in/TEX_user.tga", "art/masks/deep:"})
    CHECK(contains(box.text("d"), name));

  box.write("art/q.cfg",
            "RootConfigFilename = \"p.cfg\"; default_separator = \"-\"; output_format = \"png\";");
  box.must_run(
      "kiln recolor in/sub -o q --palette art/q.cfg && kiln recolor in/sub -o q --palette "
      "art/q.cfg --to dds");
  CHECK(box.files("q") == Names{"hat-U1.dds", "hat-U1.png", "hat-U2.dds", "hat-U2.png"});
}

TEST_CASE("recolor tool: a JSON palette's variants can be chained and previewed") {
  const Sandbox box;
  box.write("tex.png", two_reds());
  box.write("masks/tex_team.png", image_of(2, 1, {}, {0, 0, 0, 0, 0, 0, 0, 255}));
  box.write(
      "p.json",
      R"({"version": 1, "output_format": "png", "zones": [{"name": "team", "channel": "a", "invert": true,
      "colors": [{"id": "blue", "color": "#204080"}, {"id": "black", "lightness": -1}]}]})");
  box.write("kiln.json", R"({"version": 1, "jobs": [
      {"tool": "recolor", "inputs": ["**"], "options": {"palette": "p.json", "masks": "masks", "preview": "sheet.png"}},
      {"tool": "texture", "inputs": ["{out}/*.png"]}]})");
  CHECK_FALSE(contains(box.must_run("kiln build").err, "warning"));
  CHECK(box.files("baked") ==
        Names{"sheet.png", "tex_black.ktx2", "tex_black.png", "tex_blue.ktx2", "tex_blue.png"});
  CHECK(samples_of(box.image("baked/tex_blue.png")) == std::vector{0x20, 0x40, 0x80, 200, 0, 0});
  CHECK(box.must_run("kiln inspect p.json --json --preview i.png")
            .job()
            .at("stats")
            .at("zones")
            .dump() == R"({"team":["blue","black"]})");
}

TEST_CASE("recolor tool: textures of one name each get their own mask") {
  const Sandbox box;
  box.write("p.cfg", config());
  for (const char* name : {"t/elf/tex/a.png", "t/orc/tex/a.png", "t/imp/tex/a.png"})
    box.write(name, two_reds());
  box.write("m/elf/tex/a_skin.png", left_half());
  box.write("m/orc/tex/a_skin.png", right_half());
  const Outcome apart = box.must_run("kiln recolor t -o out --palette p.cfg --masks m --json");
  CHECK(apart.job(0).at("inputs").at(2).string() == "m/elf/tex/a_skin.png");
  CHECK(contains(apart.job(1).at("warnings").dump(), "fits as well"));
  CHECK(apart.job(2).at("inputs").at(2).string() == "m/orc/tex/a_skin.png");
  box.write("t/orc/tex/a_skin.png", right_half());
  CHECK(
      contains(box.must_run("kiln recolor t/elf -o out --palette p.cfg --masks t").err, "no mask"));
  CHECK(box.run("kiln recolor m/elf -o out --palette p.cfg --masks m").status == 2);
}

TEST_CASE("recolor tool: masks that another job writes are awaited") {
  const Sandbox box;
  write_character(box);
  box.write("p.cfg", config());
  box.write("kiln.json", R"({"version": 1, "jobs": [
      {"tool": "recolor", "inputs": ["{out}/c"], "output": "v", "options": {"palette": "p.cfg"}},
      {"tool": "texture", "inputs": ["in"], "output": "c/{stem}.png"}]})");
  for (int run = 0; run < 2; ++run) {
    box.must_run("kiln build");
    CHECK(box.files("baked/v").size() == 4);
  }
}

TEST_CASE("recolor tool: doubtful zones are warned of") {
  const Sandbox box;
  write_character(box);
  box.write("gray.png", image_of(2, 1, {Channels::gray}, {90, 120}));
  box.write("empty.png", Image(2, 1, {Channels::gray}));
  const auto messages = [&](const std::string& arguments) {
    return box.must_run("kiln recolor -o x.png " + arguments).err;
  };
  CHECK(
      contains(messages("in/tex.png --zone mask=empty.png,hue=9"), "empty.png: the mask is empty"));
  CHECK(contains(messages("gray.png --zone mask=in/tex_skin.png,hue=9"), "too gray"));
  CHECK(contains(messages("gray.png --zone mask=in/tex_skin.png,color=00ff00"), "shading"));
  CHECK(messages("gray.png --zone mask=in/tex_skin.png,color=20c020").empty());
  CHECK(contains(messages("in/tex.png --zone mask=gray.png,color=20c020"), "the mask is soft"));
}

TEST_CASE("recolor tool: wrong zones are refused and wrong files fail with their place") {
  const Sandbox box;
  write_character(box);
  box.write("wide.png", Image(16, 2, {Channels::gray}));
  box.write("good.cfg", config());
  box.write("short.cfg", config() + "user_lightness = {0};");
  box.write("syntax.cfg", "a = 1;\n\nb = {1 2};");
  box.write("escape.cfg", config() + R"(user_color_id = {"../x", "y"};)");
  box.write("syntax.json", "{\"version\": 1,\n\"zones\": [}");
  box.write("key.json",
            R"({"version": 1, "zones": [{"name": "skin", "colors": [{"id": "a", "huh": 1}]}]})");
  box.write("newer.json", R"({"version": 2, "zones": []})");
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"", 2, "--zone or --palette"},
      {"--zone mask=m.png,hue", 2, "hue needs a value"},
      {"--zone hue=4", 2, "needs mask=FILE"},
      {"--zone mask=m.png,lightnes=1", 2, "did you mean 'lightness'"},
      {"--zone mask=m.png,saturation=50", 2, "-1 to 1"},
      {"--zone mask=m.png,color=red", 2, "#rrggbb"},
      {"--zone mask=m.png,color=#123456,hue=3", 2, "leave those out"},
      {"--zone mask=in/tex_skin.png --preview in/tex_skin.png", 2, "replace an input"},
      {"--palette good.cfg --to png --preview out/tex_MA_U2.png", 2, "both named"},
      {"--zone mask=m.png", 1, "m.png: no such file"},
      {"--zone mask=wide.png", 1, "wide.png: the mask is 16x2 and its texture 2x1"},
      {"--palette good.cfg --masks nowhere", 1, "nowhere: no such folder"},
      {"--palette good.cfg --max-variants 3", 1, "4 combinations"},
      {"--palette short.cfg", 1,
       "short.cfg: line 16: user_lightness has 1 value, but user_color_id on line 11 has 2"},
      {"--palette syntax.cfg", 1, "syntax.cfg: line 3: expected ',' or '}'"},
      {"--palette escape.cfg", 1, "'../x' cannot be part"},
      {"--palette syntax.json", 1, "syntax.json: parse error at line 2"},
      {"--palette key.json", 1, "zone 1: colour 1: unknown key 'huh'; did you mean 'hue'"},
      {"--palette newer.json", 1, "reads version 1"}};
  for (const auto& each : cases) {
    const Outcome outcome = box.run("kiln recolor in/tex.png -o out " + std::get<0>(each));
    CAPTURE(std::get<0>(each), outcome.err);
    CHECK(outcome.status == std::get<1>(each));
    CHECK(contains(outcome.err, std::get<2>(each)));
  }
  CHECK(box.files("out").empty());
}

TEST_CASE("recolor tool: over 100000 combinations are refused") {
  const Sandbox box;
  box.write("t.png", two_reds());
  std::string text = "mask_extensions = {};";
  for (int zone = 0; zone < 17; ++zone) {
    const std::string name = fmt::format("z{}", zone);
    box.write(fmt::format("t_{}.png", name), left_half());
    text +=
        fmt::format("mask_extensions += \"{}\";", name) + config_zone(name, "1, 2", R"("a", "b")");
  }
  box.write("p.cfg", text);
  CHECK(contains(box.run("kiln recolor t.png -o out --palette p.cfg").err,
                 "131072 combinations, and the limit is 100000"));
}

TEST_CASE("config file: arithmetic and earlier variables") {
  const ConfigVariables config =
      parse_config("a = 02; b = {a, -(a + 1) * 0x10 / 4 - .5, \"c:\\x\"};\n\nb += {b,};");
  const std::vector<ConfigVariable::Value> expected{2.0, -12.5, "c:\\x", 2.0, -12.5, "c:\\x"};
  CHECK((config.at("b").values == expected));
  CHECK(config.at("b").line == 3);
  CHECK(contains(error_of([] { parse_config("a = 1\nb = 2;"); }), "line 1: expected ';'"));
  CHECK(contains(error_of([] { parse_config("\na = \"x;\n"); }), "line 2: a string lacks"));
  CHECK(contains(error_of([] { parse_config("a = {1,"); }), "before the end"));
  CHECK(contains(error_of([] { parse_config("a = " + std::string(100000, '(')); }), "too deep"));
}

TEST_CASE("recolor tool: the real palettes and the masks as their artists saved them") {
  REQUIRE_CORPUS();
  const Sandbox box;
  for (const char* palette : {"fyros", "matis"}) {
    CHECK(
        box.must_run(fmt::format("kiln inspect \"$CORPUS\"/recolor/palette_{}.cfg --json", palette))
            .job()
            .at("stats")
            .at("variants")
            .integer() == 1536);
  }
  std::filesystem::create_directory_symlink(corpus() / "recolor", box / "r");
  box.must_run("kiln recolor r/puka.jpg -o out --palette r/palette_fyros.cfg --masks r/masks");
  CHECK(box.files("out").size() == 32);
  CHECK(box.files("out").at(2) == "puka_FY_U3.png");
  // Half size and inverted alpha; black with the zone in alpha; and both, but only nearly black.
  for (const auto& each : {std::pair{"konqi_kart", ",channel=a,invert=true"},
                           std::pair{"wz_weapons", ""}, std::pair{"wilber", ",invert"}}) {
    box.must_run(
        fmt::format("kiln recolor r/{0}.png -o a.tga --zone "
                    "mask=r/original_masks/{0}_user.png,lightness=1{1} && "
                    "kiln recolor r/{0}.png -o b.tga --zone mask=r/masks/{0}_user.png,lightness=1",
                    each.first, each.second));
    CHECK(max_difference(box.image("a.tga"), box.image("b.tga")) < 1.5 / 255);
  }
}

}  // namespace kiln::test
