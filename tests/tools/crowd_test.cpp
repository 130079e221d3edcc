#include <cmath>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {

using mesh::Crowd;
using samples::glb_of;

TEST_CASE("crowd: a character in parts becomes one closed mesh that follows its clips") {
  const Sandbox box;
  scene::Scene source = samples::character(2400);
  // As another exporter would round it.
  transform(source.meshes[0].points, scene::Transform{vec3(2e-6F)}.matrix());
  box.write("in.glb", glb_of(source));
  box.must_run("kiln-crowd in.glb -o far.glb --preview look.png");
  const Crowd crowd = load_crowd(box / "far.glb");
  CHECK(crowd.triangles.size() >= 80);
  CHECK(crowd.triangles.size() <= 100);
  REQUIRE(crowd.clips.size() == 2);
  // One second, and 0.72 s.
  CHECK(crowd.clips[0].frames == 21);
  CHECK(crowd.clips[1].first == 21);
  CHECK(crowd.clips[1].frames == 16);
  CHECK(crowd.frame_count() == 37);
  for (const auto& [clip, time] : {std::pair(0, 0.25), {0, 0.77}, {1, 0.2}, {1, 0.72}}) {
    const std::vector<Corners> posed =
        triangles_of(posed_meshes(source, pose_at(source, source.clips[clip], time)));
    CHECK(surface_error(posed, draw(crowd, clip, time), 3000).rms < 0.012);
    CHECK(open_edges(draw(crowd, clip, time)) == 0);
  }
  const Bytes bytes = box.bytes("far.glb");
  const gltf::GlbReader glb(bytes);
  const Json& attributes = glb.item("meshes", 0).at("primitives").at(0).at("attributes");
  CHECK(scene::load(glb.floats(attributes.at("POSITION").integer()), 0) ==
        crowd.frame_mesh(crowd.clips[0], 0).points.position(0));
  const Json found =
      box.must_run("kiln-inspect far.glb --json --preview again.png").job().at("stats");
  CHECK(found.at("clips").at(1).at("name").string() == "Wave");
  CHECK((box.bytes("again.png") == box.bytes("look.png")));
}

TEST_CASE("crowd: skinned and rigid parts turn exactly as their bone does") {
  scene::Mesh skinned = samples::sphere(6, 4);
  samples::add_skin(skinned, samples::chain_joints(2), 1,
                    [](vec3, scene::SkinBlend& blend) { blend.add(1, 1); });
  samples::add_target(skinned, "grow", [](vec3 at) { return at; });
  scene::Scene model = samples::model_of({skinned, samples::sphere(4, 2)}, 2);
  model.nodes[3].transform.translation.z = 50;  // A skinned mesh ignores its node.
  model.nodes[4].parent = 2;
  model.nodes[4].transform = {.translation = {5, 0, 0}, .scale = {-1, 1, 1}};
  const float half = std::sqrt(0.5F);
  model.clips = {{"turn",
                  {{2, scene::Property::rotation, {}, {0, 1}, {0, 0, 0, 1, 0, 0, half, half}},
                   {3, scene::Property::weights, scene::Interpolation::step, {0, 0.3F}, {0, 1}}}}};
  const Sandbox box;
  box.write("in.glb", glb_of(model));
  box.must_run("kiln-crowd in.glb -o far.glb --fps 10");
  const Crowd crowd = load_crowd(box / "far.glb");
  for (const int frame : {0, 2, 3, 10}) {
    const float angle = 0.15707963F * static_cast<float>(frame);
    const auto turned = [&](vec3 v) {
      return vec3(v.x * std::cos(angle) - v.y * std::sin(angle),
                  1 + v.x * std::sin(angle) + v.y * std::cos(angle), v.z);
    };
    const std::array centers{turned({0, -1, 0}), turned({5, 0, 0})};
    const scene::Points points = crowd.frame_mesh(crowd.clips[0], frame).points;
    for (size_t i = 0; i < points.size(); ++i) {
      const bool is_rigid = distance(points.position(i), centers[1]) < 1.5F;
      const vec3 outward = points.position(i) - centers[is_rigid ? 1 : 0];
      CHECK(length(outward) == Approx(is_rigid || frame < 3 ? 1 : 2).margin(2e-4));
      CHECK(dot(normalize(outward), scene::load(points[i], points.format().normal())) > 0.95F);
    }
  }
}

TEST_CASE("crowd: colours are the texture's in linear light") {
  const Sandbox box;
  box.write("in.glb", glb_of(samples::character(2400)));
  box.must_run("kiln-crowd in.glb -o far.glb --omit body --omit 'h*' --omit gloves");
  // The boots are sRGB (96, 60, 32).
  for (const vec3 color : load_crowd(box / "far.glb").colors)
    CHECK(distance(color, vec3(0.117F, 0.0452F, 0.0144F)) < 1e-3F);
  box.must_run("kiln-crowd in.glb -o far.glb --triangles 400");
  const Crowd crowd = load_crowd(box / "far.glb");
  const scene::Points points = crowd.frame_mesh(crowd.clips[1], 0).points;
  size_t trousers = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    if (points.position(i).y < 0.42F || points.position(i).y > 0.68F) continue;
    ++trousers;
    CHECK(crowd.colors[i].b > 3 * crowd.colors[i].r);
  }
  CHECK(trousers > 4);
}

TEST_CASE("crowd: the vertex animation texture holds the frames' own numbers") {
  const Sandbox box;
  box.write("in.glb", glb_of(samples::character(600)));
  const std::string name = GENERATE("frames.png", "frames.ktx2", "frames.exr");
  box.must_run("kiln-crowd in.glb -o far.glb --clip Wave --vat " + name);
  const Crowd crowd = load_crowd(box / "far.glb");
  const Image vat = box.image(name);
  REQUIRE(crowd.clips.size() == 1);
  REQUIRE(vat.height() == 16);
  REQUIRE(vat.texel_count() == crowd.frames.size());
  size_t wrong = 0;
  for (int i = 0; i < vat.width() * vat.height(); ++i) {
    const auto [position, normal] = crowd.frames[i];
    for (int c = 0; c < 4; ++c) {
      const int wanted = c < 3 ? position[c] : normal[0] + 256 * normal[1];
      wrong +=
          std::lround(vat.value(i % vat.width(), i / vat.width(), c) * 65535) != wanted ? 1 : 0;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("crowd: every geometry holds the same frames, each in fewer bytes than the last") {
  const Sandbox box;
  box.write("in.glb", glb_of(samples::character(600)));
  const std::string command = "kiln-crowd in.glb --triangles 9999 --json -o ";
  box.must_run(command + "plain.glb");
  const Crowd plain = load_crowd(box / "plain.glb");
  size_t last_size = box.bytes("plain.glb").size();
  for (const std::string options : {"--profile web --geometry quantized", "--profile web"}) {
    CAPTURE(options);
    const Json stats =
        box.must_run(fmt::format("{}out.glb {}", command, options)).job().at("stats");
    const Crowd crowd = load_crowd(box / "out.glb");
    const size_t frame_bytes = bytes_of(plain.frames).size();
    CHECK(std::ranges::equal(bytes_of(crowd.frames), bytes_of(plain.frames)));
    const auto by_least_corner = [](std::vector<scene::Triangle> triangles) {
      for (scene::Triangle& each : triangles)
        std::ranges::rotate(each, std::ranges::min_element(each));
      return triangles;
    };
    CHECK(by_least_corner(crowd.triangles) == by_least_corner(plain.triangles));
    REQUIRE(crowd.colors.size() == plain.colors.size());
    for (size_t i = 0; i < crowd.colors.size(); ++i) {
      CHECK(distance(sqrt(crowd.colors[i]), sqrt(plain.colors[i])) < 2.0F / 255);
    }
    CHECK(std::cmp_less(stats.at("animation").at("bytes").integer(), frame_bytes) ==
          (options == "--profile web"));
    CHECK(std::cmp_greater(stats.at("gpu_bytes").integer(), frame_bytes));
    CHECK(box.bytes("out.glb").size() < std::exchange(last_size, box.bytes("out.glb").size()));
  }
  box.must_run(command + "out.glb --profile mobile");
  CHECK((box.bytes("out.glb") == box.bytes("plain.glb")));
}

TEST_CASE("crowd: an unknown clip fails and a model without clips gets one frame") {
  const Sandbox box;
  box.write("in.glb", glb_of(samples::character(600)));
  const Outcome outcome = box.run("kiln-crowd in.glb -o far.glb --clip Wlak");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "no clip 'Wlak'; did you mean 'Walk'?"));
  CHECK_FALSE(std::filesystem::exists(box / "far.glb"));
  // Too many holes for 100 triangles, if they all had to stay.
  scene::Mesh sieve = samples::terrain(30, 0, [](float x, float z) { return x * z; });
  std::erase_if(sieve.primitives[0].triangles, [&](const scene::Triangle& triangle) {
    const vec3 at = sieve.points.position(triangle[0]) * 30.0F;
    return std::lround(at.x) % 3 == 1 && std::lround(at.z) % 3 == 1;
  });
  box.write("sieve.glb", glb_of(samples::model_of({sieve})));
  box.must_run("kiln-crowd sieve.glb -o far.glb");
  const Crowd still = load_crowd(box / "far.glb");
  CHECK(still.frame_count() == 1);
  CHECK(still.triangles.size() >= 80);
  CHECK(still.triangles.size() <= 100);
}

TEST_CASE("runtime: detail slides without a jump and keeps within the budget") {
  const std::array<uint32_t, 4> triangles{1000, 700, 300, 100};
  // A level that equals the next has nothing to blend, and that next one must not be jumped over.
  const std::array<uint32_t, 4> stalled{12, 10, 10, 8};
  CHECK(runtime::detail_for_budget(10, stalled.data(), 4).level == 2);
  CHECK(runtime::detail_for_budget(10.5F, stalled.data(), 4).blend == 0.75F);
  const auto position = [](runtime::Detail detail) {
    return static_cast<float>(detail.level) + detail.blend;
  };
  float before = 0;
  for (int budget = 2000; budget >= 0; --budget) {
    const runtime::Detail detail =
        runtime::detail_for_budget(static_cast<float>(budget), triangles.data(), 4);
    REQUIRE(std::cmp_less_equal(triangles[detail.level], std::max(budget, 100)));
    REQUIRE((detail.level == 0 || std::cmp_greater(triangles[detail.level - 1], budget)));
    REQUIRE(position(detail) >= before);
    REQUIRE(position(detail) < before + 0.01F);
    before = position(detail);
  }
  CHECK(before == 3);
  CHECK(position(runtime::detail_for_distance(1, 5, 80, 9)) == 0);
  CHECK(position(runtime::detail_for_distance(20, 5, 80, 9)) == Approx(4));
  CHECK(position(runtime::detail_for_distance(500, 5, 80, 9)) == 8);
  CHECK(position(runtime::detail_for_distance(20, 5, 80, 1)) == 0);

  std::array<float, 12> normals{9, 9, 9, 7, 1, 0, 0, 7, 0, 1, 0, 7};
  const runtime::Geomorph pair{1, 2};
  runtime::fill_slots(normals.data(), 3, 4, &pair, 1, 3.0F / 7);
  runtime::renormalize(normals.data(), 4, 1);
  CHECK(distance(scene::load<scene::vec4>(normals, 0), scene::vec4(0.8F, 0.6F, 0, 7)) < 1e-6F);
}

TEST_CASE("runtime: a batch places each figure at its own time") {
  // One vertex that moves along X for 1.25 s, at 2 frames a second, after another clip's frame.
  const std::vector<runtime::PackedVertex> frames{{},
                                                  {{0, 0, 0}, {255, 128}},
                                                  {{26214, 0, 0}, {255, 128}},
                                                  {{52428, 0, 0}, {255, 128}},
                                                  {{65535, 0, 0}, {255, 128}}};
  const runtime::CrowdClip clip{1, 4, 1.25, {0, 0, 0}, {1.25F, 0, 0}};
  const runtime::Float3 color{0.5F, 0.5F, 0.5F};
  const std::array<uint32_t, 3> indices{};
  const runtime::CrowdMesh figure{2, frames.data(), &color, 1, indices.data(), 3};
  runtime::CrowdBatch batch;
  const std::vector<std::pair<double, float>> moments{
      {0.3, 0.3F}, {1.1, 1.1F}, {1.45, 0.2F}, {-0.05, 1.2F}};
  for (const auto& moment : moments) batch.append(figure, clip, {moment.first});
  batch.append(figure, clip,
               {9, false, {{{0, 0, 2}, {0, 2, 0}, {-2, 0, 0}, {1, 1, 1}}}, {1, 0, 1}});
  for (size_t i = 0; i < moments.size(); ++i)
    CHECK(batch.vertices[i].position[0] == Approx(moments[i].second));
  CHECK(batch.vertices[4].position == runtime::Float3{1, 1, 3.5F});
  CHECK(batch.vertices[4].normal[2] == Approx(1).margin(1e-4));
  CHECK(batch.vertices[4].color == runtime::Float3{0.5F, 0, 0.5F});
  CHECK(batch.indices.size() == 15);
  CHECK(batch.indices.back() == 4);
}

}  // namespace kiln::test
