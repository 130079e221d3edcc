#include "kiln/tests/support/project.hpp"

#include <algorithm>

#include "kiln/tests/support/images.hpp"

namespace kiln::test {

std::string manifest(std::string_view jobs, std::string_view defaults) {
  return fmt::format(R"({{"version": 1, "defaults": {{{}}}, "jobs": [{}]}})", defaults, jobs);
}

Image tile(float shade) { return solid_image(8, 8, {Channels::rgb}, {shade, 0.5F, 0.25F}); }

std::string triangle_gltf(std::string_view uri) {
  return fmt::format(
      R"({{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
      "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}}],
      "bufferViews": [{{"buffer": 0, "byteLength": 36}}], "buffers": [{{"uri": "{}", "byteLength": 36}}]}})",
      uri);
}

Bytes triangle_buffer(float width) {
  const std::vector<float> corners{0, 0, 0, width, 0, 0, 0, 1, 0};
  const ByteView bytes = bytes_of(corners);
  return {bytes.begin(), bytes.end()};
}

Names statuses(const Outcome& outcome) {
  const Json report = Json::parse(outcome.out);
  Names names;
  for (const Json& job : report.at("jobs").array()) names.push_back(job.at("status").string());
  return names;
}

Names baked(const Outcome& outcome) {
  const Json report = Json::parse(outcome.out);
  Names names;
  for (const Json& job : report.at("jobs").array()) {
    if (job.at("status").string() != "baked") continue;
    names.push_back(Path(job.at("outputs").at(0).string()).filename());
  }
  return names;
}

Names differences(const Sandbox& box, const Path& one, const Path& other) {
  const Names first = box.files(one);
  const Names second = box.files(other);
  Names names;
  std::ranges::set_symmetric_difference(first, second, std::back_inserter(names));
  for (const std::string& name : first) {
    if (std::ranges::count(second, name) > 0 && box.bytes(one / name) != box.bytes(other / name)) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace kiln::test
