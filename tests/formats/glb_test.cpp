#include "kiln/formats/gltf/glb.hpp"

#include "kiln/formats/gltf/mrm_file.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using gltf::Component;
using gltf::GlbBuilder;
using gltf::GlbReader;
using gltf::Target;

Bytes file_of(GlbBuilder builder) {
  MemorySink sink;
  builder.write(sink);
  return std::move(sink).take();
}

}  // namespace

TEST_CASE("glb: accessors come back as written and lie where glTF wants them") {
  GlbBuilder builder;
  const Bytes odd{1, 2, 3, 4, 5};
  const std::vector<float> points{1, -2, 3, -4, 5, 0.5};
  const std::vector<int8_t> normals{127, -128, 0, -127, 0, 127};
  const std::vector<uint8_t> matrix{1, 2, 3, 4};
  const int image = builder.add_image(odd, "image/png", "odd");
  builder.add_accessor(bytes_of(points), {.shape = gltf::Shape::vec3, .bounds = true});
  builder.add_accessor(bytes_of(normals),
                       {Component::i8, gltf::Shape::vec3, Target::vertices, true});
  builder.add_accessor(matrix, {Component::u8, gltf::Shape::mat2});
  builder.use_extension("A");
  builder.use_extension("A");
  const Bytes file = file_of(builder);
  const GlbReader glb(file);

  CHECK(file.size() % 4 == 0);
  CHECK(glb.root().at("extensionsUsed").dump() == R"(["A"])");
  CHECK(text_of(glb.view(glb.item("images", image).at("bufferView").integer())) == text_of(odd));
  CHECK(glb.floats(0) == points);
  CHECK(glb.item("accessors", 0).at("min") == Json::parse("[-4, -2, 0.5]"));
  CHECK(glb.item("accessors", 0).at("max") == Json::parse("[1, 5, 3]"));
  CHECK(glb.item("bufferViews", 1).at("byteOffset").integer() == 8);
  CHECK(glb.floats(1) == std::vector<float>{1, -1, 0, -1, 0, 1});
  CHECK(glb.item("bufferViews", 2).at("byteStride").integer() == 4);
  CHECK(glb.integers(2) == std::vector<uint32_t>{1, 2, 3, 4});
  CHECK(glb.view(3).size() == 8);
  CHECK(contains(error_of([&] { glb.integers(0); }), "expected unsigned integers"));
}

TEST_CASE("glb: sparse values replace those of their accessor") {
  GlbBuilder builder;
  builder.add_view(Bytes{2, 0});
  builder.add_view(bytes_of(std::vector<float>{7, 9}));
  for (const int count : {3, 2}) {
    Json accessor = Json::parse(R"({"componentType": 5126, "type": "SCALAR", "sparse": {"count": 2,
        "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 1}}})");
    accessor["count"] = count;
    builder.add("accessors", accessor);
  }
  const Bytes file = file_of(builder);
  CHECK(GlbReader(file).floats(0) == std::vector<float>{9, 0, 7});
  CHECK(contains(error_of([&] { GlbReader(file).floats(1); }), "no element 2"));
}

TEST_CASE("glb: whatever points outside the file is refused") {
  GlbBuilder builder;
  builder.add_view(Bytes(8));
  builder.add("bufferViews", Json::parse(R"({"buffer": 0, "byteOffset": 4, "byteLength": 8})"));
  for (const char* fields : {R"("bufferView": 0, "count": 3)", R"("bufferView": 0, "count": -1)",
                             R"("bufferView": 0, "count": 2, "byteOffset": 4)",
                             R"("bufferView": 1, "count": 1)", R"("bufferView": 2, "count": 1)"}) {
    builder.add(
        "accessors",
        Json::parse(std::string(R"({"componentType": 5126, "type": "SCALAR", )") + fields + "}"));
  }
  const Bytes file = file_of(builder);
  for (int accessor = 0; accessor <= 5; ++accessor) {
    CAPTURE(accessor);
    CHECK(error_of([&] { GlbReader(file).floats(accessor); }).starts_with("invalid: "));
  }
  for (size_t size = 0; size < file.size(); size += 7) {
    CHECK(error_of([&] { GlbReader(ByteView(file).first(size)); }).starts_with("invalid: "));
  }
}

TEST_CASE("glb: a level of a file without a buffer is refused") {
  const Bytes file = file_of(GlbBuilder());
  CHECK(error_of([&] { select_level(GlbReader(file), 1); }).starts_with("invalid: "));
}

}  // namespace kiln::test
