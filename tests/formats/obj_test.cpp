#include <map>

#include "kiln/formats/models/read_model.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/memory_disk.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace scene;
using Files = std::map<std::string, std::string>;
using Names = std::vector<std::string>;

const std::string corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const std::string triangle = corners + "f 1 2 3\n";

ImportedModel read(const std::string& text, const Files& beside = {}, const Path& name = "m.obj") {
  MemoryDisk disk;
  for (const auto& [path, content] : beside) disk.write(path, content);
  FileReader files(disk);
  return read_model(bytes_of(text), name, files);
}

std::string failure_of(const std::string& text) {
  return error_of([&] { read(text); });
}

std::string png(const std::vector<double>& color) {
  const Image image = solid_image(2, 2, {picture_channels(static_cast<int>(color.size()))}, color);
  return std::string(text_of(encode(Texture(image), {Container::png})));
}

/// A triangle whose one material has these statements.
ImportedModel with_material(const std::string& statements, Files beside = {}) {
  beside["m.mtl"] = "newmtl a\n" + statements;
  return read("mtllib m.mtl\nusemtl a\n" + triangle, beside);
}

std::vector<Corners> corners_of(const ImportedModel& file) {
  std::vector<Corners> found;
  for (const Mesh& part : file.model.meshes) {
    for (const Triangle& each : part.triangles()) found.push_back(part.points.corners(each));
  }
  return found;
}

vec4 color_of(const ImportedModel& file, size_t point) {
  const Points& points = file.model.meshes.at(0).points;
  REQUIRE(points.format().color_sets == 1);
  return load<vec4>(points[point], points.format().color(0));
}

std::string in_utf16(const std::u16string& text) {
  return std::string(text_of(bytes_of(std::vector(text.begin(), text.end()))));
}

TEST_CASE("obj: a number may be spelt in any way") {
  for (const std::string half :
       {".5", "+.5", "00.50", "5e-1", "5.E-001", "0,5", "5.0D-01", "0.5f", "0.5#x"}) {
    CAPTURE(half);
    const ImportedModel file = read("v 0 0 0\nv 1. 1e-60 -0\nv 5 9 " + half + "\nf -3 +2 3.0\n");
    CHECK(corners_of(file) == std::vector<Corners>{{vec3(0), {1, 0, 0}, {5, 9, 0.5F}}});
    CHECK(file.warnings.empty());
  }
}

TEST_CASE("obj: the layout of its lines changes nothing") {
  for (const std::string& text :
       Names{"  v 0 0 0\n\tv\t1  0 0 \n\n \xC2\xA0v 0 1 0\n  f 1 2 3",
             "v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3\r\x1A",
             "\xEF\xBB\xBFv 0 0 0\nv 1 0 0\n\xEF\xBB\xBFV 0 1 0\nf 1 2 3\n",
             "v 0 0 0 # a\r\n# C:\\art\\\r\nv 1 \\\r\n0 0\r\nv 0 1 0\r\nf 1 2\\ \n3 #4\n",
             "# \x81\x40\x8F\ng \x95\x5C\n" + triangle,  // Shift JIS.
             "f 1 2 3\n" + corners, corners + "f 1// 2/ 3/0/-1\n"}) {
    CAPTURE(text);
    const ImportedModel file = read(text);
    CHECK(corners_of(file) == std::vector<Corners>{{vec3(0), {1, 0, 0}, {0, 1, 0}}});
    CHECK(file.warnings.empty());
  }
}

TEST_CASE("obj: a negative index counts back from its own line") {
  const std::string one = "vt 0.25 1\nvn 0 0 2\nf -3/-1/-1 -2/-1/-1 -1/-1/-1\n";
  const ImportedModel file =
      read(corners + one + "v 5 0 0\nv 6 0 0\nv 5 1 0\n" + one + "v 9 9 9\nvt 1 1\n");
  CHECK(corners_of(file).at(0)[2] == vec3(0, 1, 0));
  CHECK(corners_of(file).at(1)[2] == vec3(5, 1, 0));
  const PointView last = file.model.meshes.at(0).points[5];
  CHECK(std::vector(last.begin(), last.end()) == std::vector<float>{5, 1, 0, 0, 0, 1, 0.25F, 0});
}

TEST_CASE("obj and ply: a concave face is covered once") {
  const Names points{"2 1 0\n", "1 1 0\n", "1 2 0\n", "0 2 0\n", "0 0 0\n", "2 0 0\n"};
  std::string obj;
  std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\n"
      "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
  for (const std::string& point : points) {
    obj += "v " + point;
    ply += point;
  }
  for (const ImportedModel& file :
       {read(obj + "f 1 2 3 4 5 6\n"), read(ply + "6 0 1 2 3 4 5\n", {}, "m.ply"),
        read(obj + "f 1 2 3 5\nf 3 4 5\nf 5 6 1\n")}) {
    float area = 0;
    for (const Corners& each : corners_of(file)) {
      CHECK(area_normal(each).z > 0);
      area += area_normal(each).z / 2;
    }
    CHECK(area == 3);
  }
}

TEST_CASE("obj: a vertex or a face that cannot be read is an error with its line") {
  const auto fails = [](const std::string& line, std::string_view words) {
    const std::string message = failure_of("vt 0 0\r\n\r\n" + triangle + line);
    CAPTURE(line, message);
    CHECK(message.starts_with("invalid: line 7"));
    CHECK(contains(message, words));
  };
  fails("v 1 2\n", "'v 1 2': expected 3, 4, 6 or 7 numbers, but found 2");
  fails("v 1 2 3x\n", "argument 3 is no number");
  fails("v 1,234.5 2 3\n", "argument 1 is no number");
  fails("v 1 2 3 v 4 5 6\n", "argument 4");
  fails("v1 2 3\n", "expected a space");
  fails("vt\n", "found 0");
  fails("vn 0 1\n", "found 2");
  fails("f\n", "no corners");
  fails("f 1 2 x\n", "corner 3");
  fails("f 1,0 2 3\n", "corner 1");
  fails("f 1 2.5 3\n", "corner 2");
  fails("f 1/1/1/1 2 3\n", "corner 1");
  fails("f 0 1 2\n", "counted from 1");
  fails("f 1 2 -4\n", "no vertex -4");
  fails("f 1 2 4294967299\n", "no vertex 4294967299");
  fails("f 1 2 4\n", "vertex 4, but the file has only 3");
  fails("f 1/1 2/1 3/2\n", "UV 2, but the file has only 1");
  fails("v 1 -1.#IND 0\nf 1 2 4\n", "NaN");
  fails("v 1 1e39 0\nf 1 2 4\n", "infinite");
  fails("f 1 2", "the file ends");
  fails("f 1/1 2/1 3", "the file ends");
}

TEST_CASE("obj: each thing that is left out has one warning") {
  const auto warns = [](const std::string& lines, std::string_view words) {
    const Warnings warnings = read(triangle + lines + lines).warnings;
    CAPTURE(lines, warnings);
    CHECK((warnings.size() == 1 && contains(warnings[0], words)));
  };
  warns("shadow_obj x\n",
        "skipped 2 lines that cannot be understood: the first is line 5, 'shadow_obj x'");
  warns("l 1 2\np 1\nf 1 2\n", "lines and points");
  warns("cstype bezier\nvp 0 1\n", "curves and surfaces");
  warns("v 1 2 3 0.5\n", "fourth number");
  warns("v 1 2 3 -1 0 1\n", "clamped");
  warns("vt nan 0\n", "become 0");
  warns("f 3/1 2/2 1/3\n", "name UVs, but it has none");
  warns("usemtl a\nf 3 2 1\n", "names no .mtl file for the material 'a'");
  CHECK(
      read(corners + "v nan nan nan\nvn 1.#QNAN 0 0\nf 1//1 2//1 3//1\n").repairs.missing_normals ==
      3);
}

TEST_CASE("obj: objects and groups are parts under one node") {
  const std::string face = "f 1 2 3\n";
  const Scene model = read(triangle + "o Box 1\n" + face + "o empty\ng lid top # open\n" + face +
                           "g lid top\nf 3 2 1\ng \"Part #2\"\n" + face + "o Box 1\nf 3 2 1\n")
                          .model;
  Names nodes;
  for (const Node& node : model.nodes) {
    CHECK(node.parent == (nodes.empty() ? none : 0));
    nodes.push_back(
        node.name + ':' +
        std::to_string(node.mesh == none ? 0 : model.meshes[node.mesh].triangle_count()));
    if (node.mesh != none) CHECK(model.meshes[node.mesh].name == node.name);
  }
  CHECK(nodes ==
        Names{"m.obj:0", "defaultobject:1", "Box 1:2", "empty:0", "lid top:2", "Part #2:1"});
}

TEST_CASE("obj: smoothing groups that differ say where the creases are") {
  // Two faces that meet at 90 or at 6 degrees have four points if they are smooth, and six if not.
  const auto points = [](bool is_steep, const std::string& first, const std::string& second) {
    const std::string text = corners + (is_steep ? "v 0 0 -1\n" : "v 0 -1 0.1\n") + "s " + first +
                             "\nf 1 2 3\ns " + second + "\nf 2 1 4\no other\ns " +
                             (first == "1" ? "1" : "9") + "\nf 1 2 3\n";
    const ImportedModel file = read(text);
    CHECK(file.repairs.missing_normals > 0);
    return file.model.meshes.at(0).points.size();
  };
  CHECK(points(true, "2", "2") == 4);
  CHECK(points(false, "2", "3") == 6);
  CHECK(points(false, "off", "0") == 6);
  CHECK(points(true, "1", "1") == 6);
  CHECK(points(false, "1", "1") == 4);
}

TEST_CASE("obj and ply: vertex colours are sRGB") {
  constexpr float gray = 0.21586F;  // 128 of 255.
  const auto ply = [](const std::string& type, const std::string& color) {
    return read(
        fmt::format("ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                    "property float z\nproperty {0} red\nproperty {0} green\nproperty {0} blue\n"
                    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
                    "0 0 0 {1}\n1 0 0 {1}\n0 1 0 {1}\n3 0 1 2\n",
                    type, color),
        {}, "m.ply");
  };
  const std::string rest = "v 1 0 0\nv 0 1 0\nf 1 2 3\n";
  for (const ImportedModel& file :
       {read("v 0 0 0 0.501961 1 0\n" + rest), read("v 0 0 0 128 255 0\n" + rest),
        read(corners + "#MRGB ff80ff00ffffffff\n#MRGB ffffffff\nf 1 2 3\n"),
        ply("uchar", "128 255 0"), ply("float", "128 255 0")}) {
    CHECK(distance(color_of(file, 0), vec4(gray, 1, 0, 1)) < 1e-4F);
    CHECK(file.model.materials.at(0).base_color == vec4(1));
  }
  CHECK(color_of(ply("float", "0.5 1 0"), 0) == vec4(0.5F, 1, 0, 1));
  CHECK(contains(ply("int", "128 255 0").warnings.at(0), "of type int"));
  const std::string off =
      "COFF\n3 1 0\n0 0 0 128 255 0 255\n1 0 0 0 0 0 255\n0 1 0 0 0 0 255\n3 0 1 2\n";
  CHECK(distance(color_of(read(off, {}, "m.off"), 0), vec4(gray, 1, 0, 1)) < 1e-4F);
  const ImportedModel clear = read("v 0 0 0 1 1 1 0.5\n" + rest);
  CHECK(color_of(clear, 0).a == 0.5F);
  CHECK(color_of(clear, 1) == vec4(1));
}

TEST_CASE("mtl: colours, opacity and the PBR keys") {
  const auto material = [](const std::string& statements) {
    const ImportedModel file = with_material(statements);
    CHECK(file.warnings.empty());
    return file.model.materials.at(0);
  };
  const scene::Material plain =
      material("  kd 1 .5 0 # orange\nKe 0.25\nKa 1 1 1\nKs 1 1 1\nillum 2\nNs 30\nTf 1 1 1\n");
  CHECK(plain == scene::Material{.name = "a",
                                 .base_color = {1, 0.5F, 0, 1},
                                 .metallic = 0,
                                 .roughness = 0.5F,
                                 .emission = vec3(0.25F)});
  CHECK(material("Pr 0.2\nNs 30\n").roughness == 0.2F);
  CHECK(material("Pm 1\nPc 0\nPcr 0.03\n").metallic == 1);
  CHECK(material("Tr 0.25\n").base_color == vec4(0.6F, 0.6F, 0.6F, 0.75F));
  CHECK(material("d 0.5\nTr 0.25\n").base_color.a == 0.5F);
  CHECK(material("d 0.5\n").alpha_mode == AlphaMode::blend);
  CHECK(material("d 1\nTr 1\n").alpha_mode == AlphaMode::opaque);
}

TEST_CASE("mtl: a map's options and name are read in any order and spelling") {
  const Files image{{"art/2 b #1.png", png({1, 0, 0})}};
  for (const std::string statement :
       {"map_Kd -s 4 2 1 -o .25 0.5 -clamp on art/2 b #1.png  ",
        "map_kd \"art\\2 b #1.png\" -clamp on -o 0.25 .5 0 -s 4 2",
        "map_Kd -blendu on -mm 0 1 -o .25 .5 -s 4 2 -clamp on 'art/2 b #1.png' # red"}) {
    CAPTURE(statement);
    const ImportedModel file = with_material(statement, image);
    CHECK(file.warnings.empty());
    const TextureUse& use = file.model.materials.at(0).textures.at(0);
    // OBJ's (1, 0.25) is sampled at (4.25, 1). Both count from the bottom, and glTF from the top.
    CHECK(use.transform.matrix() * vec3(1, 0.75F, 1) == vec2(4.25F, 0));
    CHECK(use.sampler.wrap == std::array{scene::Wrap::clamp, scene::Wrap::clamp});
    CHECK(file.model.pictures.at(0).name == "2 b #1.png");
  }
}

TEST_CASE("mtl: Blender's normal and opacity maps are recognised") {
  const Files images{{"n.png", png({0.5, 0.5, 1})}, {"leaf.png", png({0, 1, 0, 0.5})}};
  const ImportedModel file = with_material(
      "map_Kd leaf.png\nmap_Ka leaf.png\nmap_d leaf.png\nmap_Bump -bm 2 n.png\n", images);
  CHECK(file.warnings.empty());
  const scene::Material& material = file.model.materials.at(0);
  CHECK(material.alpha_mode == AlphaMode::blend);
  REQUIRE(material.texture(scene::Slot::normal) != nullptr);
  CHECK(material.texture(scene::Slot::normal)->strength == 2);
}

TEST_CASE("mtl: each thing that is left out has one warning") {
  const auto warns = [](const std::string& statements, std::string_view words) {
    const Warnings warnings = with_material(statements, {{"g.png", png({0.5, 0.5, 0.5})}}).warnings;
    CAPTURE(statements, warnings);
    CHECK((warnings.size() == 1 && contains(warnings[0], words)));
  };
  warns("Kd spectral sky.rfl\n",
        "1 line of 'm.mtl' that cannot be understood: line 2, 'Kd spectral sky.rfl'");
  warns("Kd 1 0\n", "line 2");
  warns("map_Kd h.png\n", "'h.png' is missing");
  warns("bump g.png\n", "no place for its kind");
  warns("map_Kd g.png\nmap_d g.png\n", "left out of map_d");
  warns("map_Kd g.png\nmap_Ks g.png\n", "left out of map_ks");
  warns("map_Kd -mm 0.2 1 -t 1 g.png\n", "used without -mm and -t");
  warns("Pc 1\n", "clearcoat");
  warns("Tf 0.5 0.5 1\n", "transmission");
  warns("newmtl a\n", "more than once");
}

TEST_CASE("mtl: libraries are found under any name, and what they lack is named") {
  const std::string uses = corners + "usemtl Material #1 \nf 1 2 3\nusemtl b\nf 3 2 1\n";
  const Files files{{"my lib.mtl", "newmtl Material #1\nKd 1 0 0\nnewmtl Material #2\n"},
                    {"sub/b.mtl", "newmtl \"b\"\nmap_Kd t.png\n"},
                    {"sub/t.png", png({1})}};
  for (const std::string list :
       {"my lib.mtl sub/b.mtl ", "\"my lib.mtl\" \"sub\\b.mtl\"", "my lib.mtl\nmtllib sub/b.mtl"}) {
    const ImportedModel file = read(fmt::format("{}mtllib {}", uses, list), files);
    CHECK(file.warnings.empty());
    CHECK(file.model.materials.at(0).base_color == vec4(1, 0, 0, 1));
    CHECK(file.model.pictures.size() == 1);
  }
  CHECK(read("mtllib my lib.mtl gone.mtl\n" + uses, files).warnings ==
        Warnings{"its material library 'gone.mtl' is missing",
                 "its .mtl file lacks the material 'b'"});
  CHECK(read("mtllib gone.mtl\n" + uses).warnings ==
        Warnings{"its .mtl file is missing, so its materials are lost"});
  CHECK(read("mtllib renamed.mtl\n" + triangle, {{"m.mtl", "newmtl scan\n"}})
            .model.materials.at(0)
            .name == "scan");
}

TEST_CASE("mtl: either file may be in UTF-16 or Windows-1252") {
  const std::string wide =
      in_utf16(u"\uFEFFnewmtl caf\u00E9\r\nKd 1 0 0\r\nd 0.5\r\nmap_Ke t.png\r\n");
  const std::string narrow = "newmtl caf\xE9\nKd 1 0 0\nd 0.5\nmap_Ke t.png\n";
  for (const std::string& obj :
       {in_utf16(u"mtllib m.mtl\nusemtl caf\u00E9\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        "mtllib m.mtl\nusemtl caf\u00E9\n" + triangle}) {
    for (const std::string& mtl : {wide, narrow}) {
      const scene::Material material =
          read(obj, {{"m.mtl", mtl}, {"t.png", png({1})}}).model.materials.at(0);
      CHECK(material.base_color == vec4(1, 0, 0, 0.5F));
      CHECK(material.textures.size() == 1);
    }
  }
}

TEST_CASE("obj: what would cost far more than its bytes is refused") {
  const auto many = [](size_t count, std::string_view pattern) {
    std::string text;
    for (size_t i = 0; i <= count; ++i) text += fmt::format(fmt::runtime(pattern), i);
    return text;
  };
  CHECK(failure_of(corners + "f" + many(1 << 20, " 1")) ==
        "limit: it has more than 1048576 corners in one face");
  CHECK(failure_of(many(1 << 18, "g {}\n")) == "limit: it has more than 262144 objects and groups");
  CHECK(failure_of(many(1 << 16, "usemtl {}\n")) == "limit: it has more than 65536 materials");
  CHECK(failure_of(many(1024, "mtllib {}\n")) == "limit: it has more than 1024 material libraries");
  CHECK(error_of([&] { with_material(many(1 << 16, "newmtl {}\n")); }) ==
        "limit: m.mtl: it has more than 65536 materials");
  CHECK(error_of([&] { with_material(many(64, "refl {}\n")); }) ==
        "limit: m.mtl: it has more than 64 maps in one material");
}

}  // namespace
}  // namespace kiln::test
