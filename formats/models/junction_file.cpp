#include "kiln/formats/models/junction_file.hpp"

#include <cmath>
#include <functional>
#include <set>

#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/text/edited_json.hpp"

namespace kiln {
namespace {

using gltf::vector_or;
using mesh::Junction;
using mesh::NamedVertex;
using scene::vec3;

Json describe(const NamedVertex& vertex) {
  Json json = Json::Object{{"position", gltf::json_of(vertex.position)}};
  if (vertex.normal != vec3(0)) json["normal"] = gltf::json_of(vertex.normal);
  for (const auto& [bone, weight] : vertex.weights)
    json["weights"].push_back(Json::Array{bone, weight});
  for (const auto& [target, offset] : vertex.offsets)
    json["offsets"][target] = gltf::json_of(offset);
  return json;
}

vec3 read_vector(const Json& object, std::string_view key) {
  object.at(key);
  const vec3 vector = vector_or(object, key, vec3(0));
  if (!std::isfinite(length(vector))) fail(ErrorKind::invalid, "'{}' is too large", key);
  return vector;
}

NamedVertex read_vertex(const Json& json) {
  NamedVertex vertex{read_vector(json, "position"), vector_or(json, "normal", vec3(0))};
  for (const Json& pair : gltf::items_of(json, "weights")) {
    vertex.weights.emplace_back(pair.at(0).string(), static_cast<float>(pair.at(1).number()));
  }
  if (const Json* offsets = json.find("offsets")) {
    for (const auto& offset : offsets->object())
      vertex.offsets[offset.first] = read_vector(*offsets, offset.first);
  }
  return vertex;
}

void check_vertex(const NamedVertex& vertex, bool is_skinned) {
  if (vertex.normal != vec3(0) && !(std::abs(length(vertex.normal) - 1) < 1e-3F)) {
    fail(ErrorKind::invalid, "a normal is not of unit length");
  }
  std::set<std::string> bones;
  double sum = 0;
  for (const auto& [bone, weight] : vertex.weights) {
    if (!(weight > 0) || !bones.insert(bone).second)
      fail(ErrorKind::invalid, "bone '{}' needs one positive weight", bone);
    sum += weight;
  }
  if (is_skinned ? std::abs(sum - 1) > 1e-5 : !bones.empty()) {
    fail(ErrorKind::invalid,
         "weights must sum to 1 in the space 'bind', and be absent in any other");
  }
}

/// So that an error in the member names it.
template <class Read>
auto read_member(const Json& object, std::string_view key, Read read) {
  const Json& member = object.at(key);
  return concerning(key, [&] { return std::invoke(read, member); });
}

template <class Read>
auto read_list(const Json& object, std::string_view key, Read read) {
  return read_member(object, key, [&](const Json& list) {
    std::vector<std::invoke_result_t<Read, Json>> items;
    for (const Json& item : list.array()) items.push_back(std::invoke(read, item));
    return items;
  });
}

}  // namespace

Json json_of(const Junction& junction) {
  Json json = Json::Object{{"space", junction.space},
                           {"closed", junction.closed},
                           {"tolerance", junction.tolerance},
                           {"counts", Json::array_of(junction.counts)},
                           {"collapses", Json::Array()}};
  for (const auto [from, to] : junction.collapses)
    json["collapses"].push_back(Json::Array{from, to});
  for (const NamedVertex& vertex : junction.vertices) json["vertices"].push_back(describe(vertex));
  return json;
}

Junction junction_of(const Json& json) {
  Junction junction{read_member(json, "space", &Json::string),
                    read_member(json, "closed", &Json::boolean),
                    static_cast<float>(read_member(json, "tolerance", &Json::number))};
  junction.vertices = read_list(json, "vertices", read_vertex);
  junction.collapses = read_list(json, "collapses", [](const Json& pair) {
    return scene::Edge{gltf::index_below(pair.at(0)), gltf::index_below(pair.at(1))};
  });
  junction.counts =
      read_list(json, "counts", [](const Json& count) { return gltf::index_below(count); });
  return junction;
}

bool are_level_ratios(std::span<const double> ratios) {
  return !ratios.empty() && ratios.front() == 1 && ratios.back() > 0 &&
         std::ranges::adjacent_find(ratios, std::less_equal()) == ratios.end();
}

void write_junction_file(const JunctionFile& file, ByteSink& sink) {
  // A line for each junction keeps the file short and its changes readable.
  sink.text(fmt::format(R"({{"version": 1, "ratios": {}, "junctions": [)",
                        Json::array_of(file.ratios).dump()));
  for (const Junction& junction : file.junctions) {
    sink.text(&junction == file.junctions.data() ? "\n" : ",\n");
    sink.text(json_of(junction).dump());
  }
  sink.text("\n]}\n");
}

JunctionFile read_junction_file(ByteView bytes) {
  const Json json = parse_edited_json(bytes);
  if (const int64_t version = read_member(json, "version", &Json::integer); version != 1) {
    fail(ErrorKind::unsupported, "version {} is not known; this Kiln reads 1", version);
  }
  JunctionFile file{.ratios = read_list(json, "ratios", &Json::number)};
  if (!are_level_ratios(file.ratios)) fail(ErrorKind::invalid, "its ratios must fall from 1");
  for (const Json& junction : json.at("junctions").array()) {
    file.junctions.push_back(concerning(fmt::format("junction {}", file.junctions.size()), [&] {
      Junction read = junction_of(junction);
      for (const NamedVertex& vertex : read.vertices) {
        concerning("vertices", [&] { check_vertex(vertex, read.space == "bind"); });
      }
      check_schedule(read, file.ratios.size());
      return read;
    }));
  }
  return file;
}

}  // namespace kiln
