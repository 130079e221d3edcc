#include <algorithm>

#include <map>

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/formats/materials/daemon_script.hpp"
#include "kiln/formats/materials/vmt.hpp"
#include "kiln/tests/samples/maps.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace materials;
using Names = std::vector<std::string>;

Material material_of(const std::string& body) {
  return describe(parse_shaders("textures/a/wall\n{\n" + body + "\n}").at(0));
}

Names names_in(const Material& material, Slot slot) {
  Names names;
  for (const ImageUse& image : material.images) {
    if (image.slot == slot) names.push_back(image.name);
  }
  return names;
}

Material vmt_of(std::string_view text, const std::map<std::string, std::string>& files = {}) {
  return read_vmt("a", text, [&](const std::string& name) {
    return files.contains(name) ? std::optional(files.at(name)) : std::nullopt;
  });
}

}  // namespace

TEST_CASE("materials: scripts are read as people wrote them") {
  const std::vector<Shader> shaders = parse_shaders(
      "\xEF\xBB\xBF//* a line, not a block {\r\n"
      "table waves { { 0, 1 } }\r\n"
      "\"textures\\a\\one\" /* } */\r\n{\r\n"
      "\tsurfaceparam water\r\n\tmap stray.tga\r\n\tCULL Disable// }\r\n"
      "\t{ MAP \"a b.tga\" alphaFunc GE128 depthWrite tcMod scale 2 2 }\r\n}\r\n"
      "textures/{two { }");
  REQUIRE(shaders.size() == 2);
  const Material one = describe(shaders[0]);
  CHECK(one.name == "textures/a/one");
  CHECK(one.kind == Kind::solid);
  CHECK(one.is_two_sided);
  CHECK(one.alpha_test == 0.5F);
  CHECK(one.tc_mods == Names{"scale 2 2"});
  REQUIRE(one.images.size() == 1);
  CHECK(one.images[0].name == "a b.tga");
  CHECK(describe(shaders[1]).name == "textures/{two");
  CHECK(describe(shaders[1]).kind == Kind::tool);
}

TEST_CASE("materials: braces that do not pair are an error with the line, at any cut") {
  const auto error_in = [](std::string_view text) {
    return error_of([&] { parse_shaders(text); });
  };
  CHECK(error_in("a\n{\n{\n}") == "invalid: line 2: this '{' is never closed");
  CHECK(error_in("a { }\n}") == "invalid: line 2: this '}' belongs to no shader");
  CHECK(error_in("a\nb { }") == "invalid: line 1: no '{' follows 'a'");
  const std::string_view whole = "a { /* c */ { map \"x\" blendFunc add } }";
  for (size_t size = 1; size < whole.size(); ++size) {
    CHECK(error_in(whole.substr(0, size)).starts_with("invalid"));
  }
}

TEST_CASE("materials: the albedo is the stage that is the surface's own colour") {
  const auto albedo_in = [](const std::string& body) {
    return names_in(material_of(body), Slot::albedo);
  };
  CHECK(albedo_in("{ map $lightmap } { map x blendFunc filter }") == Names{"x"});
  CHECK(albedo_in("{ map env tcGen environment } { map x blendFunc blend }") == Names{"x"});
  CHECK(albedo_in("{ map fire tcMod scroll 0 1 } { map x blendFunc blend }") == Names{"x"});
  CHECK(albedo_in("{ map x } { map Textures/A/Wall.jpg blendFunc blend }") ==
        Names{"Textures/A/Wall.jpg"});
  CHECK(albedo_in("{ animMap 5 x y }") == Names{"x", "y"});
  CHECK(albedo_in("{ map x blendFunc GL_SRC_ALPHA GL_ONE }").empty());
  CHECK(albedo_in("{ stage normalMap\n map n } { stage diffuseMap\n map x }") == Names{"x"});

  const Material terrain =
      material_of("{ map x } { map y blendFunc blend alphaGen vertex } { map g blendFunc add }");
  CHECK(names_in(terrain, Slot::second_albedo) == Names{"y"});
  CHECK(names_in(terrain, Slot::glow) == Names{"g"});
  const Material daemon =
      material_of("diffuseMap d\nspecularMap s\n{ normalMap n\nnormalFormat X Y Z }");
  CHECK(names_in(daemon, Slot::specular) == Names{"s"});
  CHECK(names_in(daemon, Slot::normal) == Names{"n"});
  CHECK_FALSE(daemon.has_directx_green);
}

TEST_CASE("materials: only the first stage decides what shows through") {
  const Material shiny = material_of("{ map env tcGen environment } { map x alphaFunc GE128 }");
  CHECK_FALSE(shiny.alpha_test);
  CHECK(shiny.blend == Blend::opaque);
  CHECK(shiny.find(Slot::albedo)->reads_alpha);
  CHECK(material_of("{ map x blendFunc blend }").blend == Blend::alpha);
  CHECK(material_of("{ map x alphaFunc LT128 }").inverts_alpha_test);
  CHECK_FALSE(material_of("{ map x }").find(Slot::albedo)->reads_alpha);
  CHECK(material_of("skyParms env/day - -").images.size() == 6);
  CHECK(material_of("skyParms full 512 -").images.empty());
}

TEST_CASE("materials: a VMT's keys count in any case, but not in proxies or for consoles") {
  const Material fence = vmt_of(R"("LightmappedGeneric"{
      $BaseTexture "Metal\Fence"  "$alphatest" 1 // note
      $color [1 .5 0]
      $alphatestreference ".3" $nocull 1
      $translucent 1 [$X360]
      $surfaceprop MetalGrate
      Proxies { Sine { $basetexture no } }
      "<dx90" { $basetexture old }
      ">=DX90" { $bumpmap metal/fence_normal.vtf })");
  CHECK(names_in(fence, Slot::albedo) == Names{"materials/Metal\\Fence.vtf"});
  CHECK(names_in(fence, Slot::normal) == Names{"materials/metal/fence_normal.vtf"});
  CHECK(fence.alpha_test == 0.3F);
  CHECK(fence.is_two_sided);
  CHECK(fence.blend == Blend::opaque);
  CHECK(fence.surface == "metal");
  CHECK(vmt_of("Water { }").kind == Kind::liquid);
  CHECK(vmt_of("a { $bumpmap x $ssbump 1 }").find(Slot::normal) == nullptr);
}

TEST_CASE("materials: a patch changes the VMT that it includes") {
  const std::string patch = "patch { include materials\\b.vmt replace { $basetexture new } }";
  const Material patched = vmt_of(patch, {{"materials/b.vmt", "a { $basetexture old $nocull 1 }"}});
  CHECK(names_in(patched, Slot::albedo) == Names{"materials/new.vtf"});
  CHECK(patched.is_two_sided);
  CHECK(contains(error_of([&] { vmt_of(patch); }), "'materials/b.vmt', which is missing"));
  CHECK(contains(error_of([&] { vmt_of(patch, {{"materials/b.vmt", patch}}); }), "each other"));
}

TEST_CASE("materials: maps go into a script for Daemon, and the rest stays as it was") {
  const std::string script =
      "// mine\r\na\r\n{\r\n\tcull none // both\r\n\t{\r\n\t\tmap $lightmap\r\n\t}\r\n"
      "\t{\r\n\t\tmap x.tga\r\n\t\tblendFunc filter\r\n\t}\r\n\t{ map g blendFunc add }\r\n}\r\n"
      "b { { map y alphaFunc GT0 } { map $lightmap blendFunc GL_DST_COLOR GL_ZERO } }\r\n"
      "unlit { { map z } }\r\n";
  const std::vector<DaemonMaps> maps{{.material = "A", .specular = "x_s"},
                                     {.material = "b", .normal = "y_n"},
                                     {.material = "new one", .specular = "s"}};
  CHECK(add_maps(script, maps) ==
        "// mine\r\na\r\n{\r\n\tcull none // both\r\n"
        "\t{\r\n\t\tdiffuseMap x.tga\r\n\t\tspecularMap x_s\r\n\t}\r\n\t{ map g blendFunc add "
        "}\r\n}\r\n"
        "b { { diffuseMap y\r\nnormalMap y_n\r\n alphaFunc GT0 }  }\r\n"
        "unlit { { map z } }\r\n"
        "\n\"new one\"\n{\n\t{\n\t\tdiffuseMap \"new one\"\n\t\tspecularMap s\n\t}\n}\n");
  const std::vector<DaemonMaps> unlit{{.material = "unlit", .specular = "s"}};
  CHECK(contains(error_of([&] { add_maps(script, unlit); }), "'unlit' cannot take maps"));
}

TEST_CASE("materials: a script is split into words as each engine does") {
  // The names that ioquake3, DarkPlaces, Daemon and a reader for any of them find.
  const auto names_in = [](std::string_view text) {
    Names all;
    for (const Dialect dialect :
         {Dialect::quake3, Dialect::darkplaces, Dialect::daemon, Dialect::any}) {
      std::string& names = all.emplace_back();
      for (const Shader& shader : read_script(text, dialect).shaders) names += shader.name;
    }
    return all;
  };
  CHECK(names_in("a{\n{map x}}") == Names{"", "a", "a", "a"});
  CHECK(names_in("a { }\nb/+0c { }") == Names{"ab/+0c", "ab/+0c", "", "ab/+0c"});
  CHECK(names_in("a { }\nb(1) { }") == Names{"ab(1)", "a", "", "ab(1)"});
  CHECK(names_in("\"1 +\" { }") == Names(4, "1 +"));
  CHECK(names_in("1a { }") == Names{"1a", "1a", "", "1a"});
  CHECK(names_in("a { }// end") == Names{"", "a", "a", "a"});
  CHECK(names_in("table t { {0, 1} }\na{ }") == Names{"", "", "a", "a"});
  CHECK(names_in("a { map \"x\n}") == Names{"", "", "", "a"});
  CHECK(read_script("a{\nqer_editorimage x\n{ } }\nb+\n{", Dialect::daemon).lost_names ==
        Names{"a", "b+"});
  const Shader signs =
      parse_shaders("a {\nnormalFormat +X -Y +Z\nmap x/* c */\n}", Dialect::daemon).at(0);
  CHECK(signs.statements.at(0).arguments == Names{"+X", "-Y", "+Z"});
  CHECK(signs.statements.at(1).arguments == Names{"x"});
}

TEST_CASE("materials: implicitMap and its kin stand for a lit stage") {
  const Material wall = material_of("implicitMap -");
  CHECK(wall.kind == Kind::solid);
  CHECK(names_in(wall, Slot::albedo) == Names{"textures/a/wall"});
  CHECK_FALSE((wall.is_two_sided || wall.alpha_test));
  const Material fence = material_of("implicitMask x.tga");
  CHECK(names_in(fence, Slot::albedo) == Names{"x.tga"});
  CHECK(fence.alpha_test == 0.5F);
  CHECK(fence.is_two_sided);
  CHECK(material_of("implicitBlend").blend == Blend::alpha);
  CHECK_FALSE(material_of("cull back\nimplicitBlend -").is_two_sided);

  const std::vector<DaemonMaps> maps{{.material = "a", .specular = "s"}};
  CHECK(add_maps("a\n{\n\timplicitMask -\n}", maps) ==
        "a\n{\n\tcull none\n\t{\n\t\tdiffuseMap a\n\t\tspecularMap s\n\t\talphaFunc GE128\n\t}\n}");
}

TEST_CASE("materials: Daemon gets quotes wherever it would split a name") {
  const auto edited = [](const std::string& image, const std::string& specular) {
    const std::vector<DaemonMaps> maps{{.material = "a", .specular = specular}};
    return add_maps("a {\ndiffuseMap " + image + "\n}", maps);
  };
  CHECK(edited("\"x\"", "a-1/b.c@") == "a {\ndiffuseMap \"x\"\nspecularMap a-1/b.c@\n}");
  CHECK(edited("x/+0", "1a") == "a {\ndiffuseMap \"x/+0\"\nspecularMap \"1a\"\n}");
  CHECK(edited("x y", "~") == "a {\ndiffuseMap \"x y\"\nspecularMap \"~\"\n}");
  CHECK(contains(error_of([] { add_maps("a+b { }", {}); }), "Daemon would ignore it: line 1"));
  CHECK(is_daemon_path("a/+0_b-c~.tga"));
  for (const char* path : {"a b.tga", "a/{b.tga", "a..tga", "a/.b", "a.", "\xC3\xA4.tga"})
    CHECK_FALSE(is_daemon_path(path));
}

TEST_CASE("materials: a lightmap stage that does more than light is never removed") {
  const auto takes_maps = [](const std::string& light, const std::string& albedo) {
    return can_take_maps(parse_shaders("a { { map $lightmap " + light +
                                       " } { map x blendFunc filter " + albedo + " } }")
                             .at(0));
  };
  CHECK(takes_maps("rgbGen identity tcGen lightmap", "tcMod scale 2 2"));
  CHECK_FALSE(takes_maps("rgbGen wave square 0.5 0.5 0 4", ""));
  CHECK_FALSE(takes_maps("rgbGen const ( 1 0 0 )", ""));
  CHECK_FALSE(takes_maps("tcMod scroll 1 0", ""));
  CHECK_FALSE(takes_maps("", "alphaFunc GE128"));
}

TEST_CASE("materials: a survey names all that a map's mesh draws, and its sky") {
  std::vector<Bytes> maps{source_map(samples::test_room()),
                          quake3_map(samples::test_room(), "RBSP", {}),
                          quake_map(samples::test_room(), samples::QuakeVariant::goldsrc),
                          quake_map(samples::test_room(), samples::QuakeVariant::quake2)};
  for (const Bytes& bytes : maps) {
    FileReader files(disk());
    const bsp::LitMap whole = bsp::read_map({bytes, "nowhere/maps/a.bsp", files});
    Names in_mesh;
    for (const lightmap::Surface& surface : whole.mesh->surfaces) {
      const std::string& name = whole.mesh->materials[surface.material].name;
      if (std::ranges::count(in_mesh, name) == 0) in_mesh.push_back(name);
    }
    Names solid;
    Names skies;
    for (const bsp::DrawnMaterial& material : bsp::survey_map(bytes).materials) {
      (material.kind == Kind::sky ? skies : solid).push_back(material.name);
    }
    CAPTURE(whole.format);
    CHECK(solid == in_mesh);
    CHECK(skies.size() == (whole.format == "quake3" || whole.format == "goldsrc" ? 1 : 0));
  }
}

}  // namespace kiln::test
