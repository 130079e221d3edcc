#include <glm/geometric.hpp>
#include <map>

#include "kiln/core/text.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/lighting.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

// Which file becomes which face in `kiln env --join`.
namespace kiln::test {
namespace {

const std::string join = " --join -o o.ktx2 --size 8 --levels 1";

/// Each is as bright as its place in the list.
void write_faces(const Sandbox& box, std::string_view names) {
  double light = 0;
  for (const std::string_view name : split(names, ' ')) {
    ++light;
    box.write(fmt::format("sky/{}.hdr", name),
              solid_image(8, 8, radiance_layout, {light, light, light}));
  }
}

std::vector<float> faces_of(const Sandbox& box) {
  std::vector<float> light;
  const Texture cube = box.texture("o.ktx2").texture;
  for (const Image& face : cube.levels[0]) light.push_back(face.value(4, 4, 0));
  return light;
}

}  // namespace

TEST_CASE("env faces: those of a folder or a glob are placed by their names") {
  const std::string names =
      GENERATE("posx negx posy negy posz negz", "a_px_1k a_nx_1k a_py_1k a_ny_1k a_pz_1k a_nz_1k",
               "Right Left Top Bottom Front Back",
               "leftover_rt leftover_lf leftover_up leftover_dn leftover_bk leftover_ft",
               "desertrt desertlf desertup desertdn desertbk desertft",
               "sky+x sky-x sky+y sky-y sky+z sky-z", "X_pos X_neg Y_pos Y_neg Z_pos Z_neg",
               "2_Left+X 3_Right-X 4_Up+Y 5_Down-Y 0_Front+Z 1_Back-Z",
               "x_positive x_negative y_positive y_negative z_positive z_negative",
               "xplus_1k xminus_1k yplus_1k yminus_1k zplus_1k zminus_1k",
               "pxsky nxsky pysky nysky pzsky nzsky", "px/a nx/a py/a ny/a pz/a nz/a",
               "a b c d e f", "0 1 2 3 4 5");
  CAPTURE(names);
  const Sandbox box;
  write_faces(box, names);
  CHECK(box.must_run("kiln env sky" + join).err.empty());
  CHECK(faces_of(box) == std::vector<float>{1, 2, 3, 4, 5, 6});
  if (contains(names, "/")) return;
  box.must_run("rm o.ktx2 && kiln env sky/*" + join);
  CHECK(faces_of(box) == std::vector<float>{1, 2, 3, 4, 5, 6});
}

TEST_CASE("env faces: any other order is the user's") {
  const Sandbox box;
  write_faces(box, "px nx py ny pz nz");
  const auto run = [&](const std::string& order) {
    return box
        .must_run(fmt::format("kiln env $(printf 'sky/%s.hdr ' {}) --cache cache", order) + join)
        .err;
  };
  CHECK(run("px nx py ny pz nz").empty());
  CHECK(contains(run("px nx ny py pz nz"), "face 3 is taken as +Y, but its name says -Y"));
  CHECK(faces_of(box) == std::vector<float>{1, 2, 4, 3, 5, 6});
}

TEST_CASE("env faces: sides that are numbered in the documented order stay as they are") {
  const std::string up = GENERATE(" --up y", " --up z");
  const auto baked = [&](std::string_view names) {
    const Sandbox box;
    write_faces(box, names);
    CHECK(box.must_run("kiln env sky" + join + up).err.empty());
    return faces_of(box);
  };
  const std::vector<float> unnamed = baked("0 1 2 3 4 5");
  CHECK(baked("1_right 2_left 3_top 4_bottom 5_front 6_back") == unnamed);
  CHECK(baked("0rt 1lf 2up 3dn 4ft 5bk") == unnamed);
  CHECK(baked("0rt 1lf 2up 3dn 4bk 5ft") == unnamed);
}

TEST_CASE("env faces: a skybox in Quake's layout comes out without seams") {
  // Each face's right, up and centre, with Z up, as ioquake3's MakeSkyVec has them.
  const std::vector<std::pair<std::string, glm::dmat3>> sides{
      {"rt", {0, -1, 0, 0, 0, 1, 1, 0, 0}},  {"lf", {0, 1, 0, 0, 0, 1, -1, 0, 0}},
      {"bk", {1, 0, 0, 0, 0, 1, 0, 1, 0}},   {"ft", {-1, 0, 0, 0, 0, 1, 0, -1, 0}},
      {"up", {0, -1, 0, -1, 0, 0, 0, 0, 1}}, {"dn", {0, -1, 0, 1, 0, 0, 0, 0, -1}}};
  const Sandbox box;
  const bool in_full_words = GENERATE(false, true);
  const std::map<std::string, std::string> words{{"ft", "front"}, {"bk", "back"}};
  for (const auto& side : sides) {
    const bool is_renamed = in_full_words && words.contains(side.first);
    box.write("sky/q_" + (is_renamed ? words.at(side.first) : side.first) + ".exr",
              make_image(8, 8, radiance_layout, [&](int x, int y, int c) {
                return 1 +
                       glm::normalize(side.second * glm::dvec3((x - 3.5) / 4, (3.5 - y) / 4, 1))[c];
              }));
  }
  const Outcome run = box.must_run("kiln env sky --json" + join);
  CHECK(run.job().at("stats").at("skybox").at("front") == Json("-Z"));
  const Environment sky = environment_of(box.texture("o.ktx2").texture, 0);
  double worst = 0;
  for_each_texel(sky.grid, [&](const Texel& at) {
    const glm::dvec3 way = sky.grid.centre(at);
    worst =
        std::max(worst, glm::distance(glm::dvec3(sky[at]), 1.0 + glm::dvec3(way.x, way.z, way.y)));
  });
  CHECK(worst < 0.003);
}

}  // namespace kiln::test
