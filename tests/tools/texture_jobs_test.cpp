#include "kiln/core/text.hpp"
#include "kiln/formats/text/base64.hpp"
#include "kiln/tests/samples/fbx.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"
#include "kiln/tests/support/textured_models.hpp"

namespace kiln::test {
namespace {

using samples::Fbx;
using scene::Slot;

Bytes png(unsigned seed) {
  return encode(Texture(noise_image(16, 16, {Channels::rgb}, seed)), {Container::png});
}

Bytes glb_with(const Bytes& color, const Bytes& glow) {
  return textured_glb(
      {{.textures = {{.slot = Slot::base_color}, {.slot = Slot::emission, .picture = 1}}}},
      {color, glow});
}

Bytes fbx_with(const Bytes& color, const Bytes& glow) {
  Fbx fbx;
  const Fbx::Id part = fbx.model("part");
  fbx.triangle(part);
  const Fbx::Id paint = fbx.add("Material", "paint", "", part);
  for (const auto& [property, file] : {std::pair{"DiffuseColor", color}, {"EmissiveColor", glow}}) {
    const std::string name = fmt::format("{}.png", property);
    fbx.texture(paint, property, name);
    fbx.add("Video", "", "Clip", {}, {}, {{"RelativeFilename", {name}}, {"Content", {file}}});
  }
  return fbx.bytes({});
}

Bytes glb_with_data_uris(const Bytes& color, const Bytes& glow) {
  const auto image = [](const Bytes& file) {
    return Json::Object{{"uri", "data:image/png;base64," + encode_base64(file)}};
  };
  return edited_glb(glb_with(color, glow),
                    [&](Json& root) { root["images"] = Json::Array{image(color), image(glow)}; });
}

/// The results of the jobs that encode textures.
Names results(const Sandbox& box) {
  Names paths;
  const std::string found = box.must_run("find out -name '*.texture' | sort").out;
  for (const std::string_view line : split(found, '\n')) {
    if (!line.empty()) paths.emplace_back(line);
  }
  return paths;
}

/// Whether each of the model's pictures is the result of a job.
bool is_from_jobs(const Sandbox& box, const Path& model) {
  std::string all;
  for (const std::string& path : results(box)) all += box.text(path);
  const std::vector<scene::Picture> pictures = load_model(box / model).model.pictures;
  return !pictures.empty() && std::ranges::all_of(pictures, [&](const scene::Picture& picture) {
    return contains(all, text_of(picture.bytes));
  });
}

}  // namespace

TEST_CASE("texture jobs: an image is encoded once, however models and entries come by it") {
  const Sandbox box;
  box.write("a/model.obj", triangles_obj(1));
  box.write("a/model.mtl", "newmtl m0\nmap_Kd SHARED.png\n");
  box.write("a/shared.png", png(1));
  box.write("a/binary.glb", glb_with(png(1), png(2)));
  box.write("b/embedded.fbx", fbx_with(png(1), png(2)));
  box.write("b/uris.glb", glb_with_data_uris(png(3), png(1)));
  box.write("kiln.json",
            manifest(R"({"tool": "model", "inputs": "a"}, {"tool": "model", "inputs": "b"})",
                     R"("model": {"textures": "webp"})"));
  CHECK(statuses(box.must_run("kiln build -o out --json")) == Names(4, "baked"));
  CHECK(results(box).size() == 3);
  for (const std::string& model : box.files("out")) CHECK(is_from_jobs(box, "out/" + model));
  CHECK(statuses(box.must_run("kiln build -o out --json")) == Names(4, "cached"));
  box.must_run("kiln build -o out --check");
}

TEST_CASE("texture jobs: an edit encodes only that image, and leaves nothing of the old one") {
  const auto make = GENERATE(&glb_with, &fbx_with, &glb_with_data_uris);
  const std::string name = make == fbx_with ? "model.fbx" : "model.glb";
  const Sandbox box;
  const std::string command = "kiln build -o out";
  box.write(
      "kiln.json",
      manifest(R"({"tool": "model", "inputs": "model.*", "options": {"textures": "uastc"}})"));
  box.write(name, make(png(1), png(2)));
  box.must_run(command);
  const Names before = results(box);
  box.write(name, make(png(3), png(1)));
  box.must_run(command);
  const Names after = results(box);
  Names kept;
  std::ranges::set_intersection(before, after, std::back_inserter(kept));
  CHECK(after.size() == 2);
  CHECK(kept.size() == 1);
  CHECK(is_from_jobs(box, "out/model.glb"));
}

TEST_CASE("texture jobs: keep needs none, and a call that writes a file leaves nothing else") {
  const Sandbox box;
  box.write("in.fbx", fbx_with(png(1), png(2)));
  box.must_run("kiln model in.fbx -o one.glb --textures webp -j 1");
  box.must_run("kiln model in.fbx -o two.glb --textures webp -j 3 --depfile two.d");
  CHECK(box.files() == Names{"in.fbx", "one.glb", "two.d", "two.glb"});
  CHECK((box.bytes("one.glb") == box.bytes("two.glb")));
  // Anything temporary would have Make run the command every time.
  CHECK(box.text("two.d") == "two.glb: \\\n  in.fbx\nin.fbx:\n");
  box.must_run("kiln model in.fbx -o out --max-size 16");
  CHECK(results(box) == none);
}

TEST_CASE("texture jobs: the model, or its texture, may be another job's output") {
  const Sandbox box;
  box.write("model.obj", triangles_obj(1));
  box.write("model.mtl", "newmtl m0\nmap_Kd out/skin.png\n");
  box.write("kiln.json", manifest(R"(
      {"tool": "model", "inputs": "model.obj", "output": "first.glb", "options": {"max-size": 8}},
      {"tool": "model", "inputs": "{out}/first.glb", "output": "second.glb", "options": {"textures": "webp"}},
      {"tool": "texture", "inputs": "skin.tga", "output": "skin.png"})"));
  for (const unsigned seed : {1, 2, 3}) {
    box.write("skin.tga", noise_image(16, 16, {Channels::rgb}, seed));
    box.must_run(
        "kiln build -o out && kiln texture skin.tga -o small.png --max-size 8 --filter box");
    const Bytes shipped = load_model(box / "out/second.glb").model.pictures.at(0).bytes;
    CHECK(max_difference(decode_texture(shipped).texture.base(), box.image("small.png")) == 0);
    CHECK(is_from_jobs(box, "out/second.glb"));
  }
}

TEST_CASE("texture jobs: patterns do not match their files") {
  const Sandbox box;
  box.write("in.fbx", fbx_with(png(1), png(2)));
  box.write("kiln.json",
            manifest(R"({"tool": "model", "inputs": "in.fbx", "options": {"textures": "png"}},
                                     {"tool": "inspect", "inputs": "{out}/**/*"})"));
  CHECK(statuses(box.must_run("kiln build -o out --json")).size() == 2);
}

}  // namespace kiln::test
