#include <array>

#include "kiln/formats/models/junction_file.hpp"
#include "kiln/formats/text/edited_json.hpp"
#include "kiln/pipelines/engine/plan/manifest.hpp"
#include "kiln/pipelines/recipes/inspect/inspectors.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {
namespace {

void describe_manifest(ByteView bytes, const Json& /*document*/, Json& stats) {
  stats["jobs"] = Json::Array();
  const Manifest manifest = parse_manifest(text_of(bytes), all_recipes());
  for (const Recipe* tool : manifest.tools) stats["jobs"].push_back(tool->name);
  if (!manifest.platforms.empty()) stats["platforms"] = Json::array_of(manifest.platforms);
}

void describe_junctions(ByteView bytes, const Json& /*document*/, Json& stats) {
  const JunctionFile file = read_junction_file(bytes);
  stats["ratios"] = Json::array_of(file.ratios);
  stats["vertices"] = Json::Array();
  for (const mesh::Junction& junction : file.junctions) {
    stats["vertices"].push_back(junction.vertices.size());
  }
}

void describe_lightmaps(ByteView /*bytes*/, const Json& document, Json& stats) {
  stats["format"] = document.at("format").string();
  stats["set"] = document.at("set");
  stats["faces"] = document.at("faces").array().size();
  stats["pages"] = Json::Array();
  for (const Json& page : document.at("pages").array()) {
    Json layers = Json::Array();
    for (const auto& [name, layer] : page.at("layers").object()) layers.push_back(name);
    stats["pages"].push_back(Json::Object{{"width", page.at("width").integer()},
                                          {"height", page.at("height").integer()},
                                          {"layers", layers}});
  }
}

void describe_materials(ByteView /*bytes*/, const Json& document, Json& stats) {
  stats["maps"] = Json::Object();
  for (const Json& map : document.at("maps").array()) {
    stats["maps"][map.at("folder").string()] = map.at("materials").array().size();
  }
}

void describe_harmonics(ByteView /*bytes*/, const Json& document, Json& stats) {
  stats["mean"] = document.at("coefficients").at(size_t{0});
}

struct Kind {
  std::string_view name;
  std::string_view member;  ///< That no other kind has.
  void (*describe)(ByteView bytes, const Json& document, Json& stats);
};

constexpr std::array<Kind, 5> kinds{{{"manifest", "jobs", describe_manifest},
                                     {"junctions", "junctions", describe_junctions},
                                     {"lightmaps", "pages", describe_lightmaps},
                                     {"materials", "maps", describe_materials},
                                     {"harmonics", "coefficients", describe_harmonics}}};

}  // namespace

bool inspect_document(Bake& bake, ByteView bytes) {
  if (extension_of(bake.input()) != "json") return false;
  const Json document = parse_edited_json(bytes);
  for (const Kind& kind : kinds) {
    if (document.find(kind.member) == nullptr) continue;
    if (const Json& version = document.at("version"); version != Json(1)) {
      fail(ErrorKind::unsupported, "the version is {}, but this Kiln reads version 1",
           version.dump());
    }
    bake.stats["kind"] = kind.name;
    kind.describe(bytes, document, bake.stats);
    if (bake.options.has(preview_option)) bake.warn(bake.input(), "it has nothing to draw");
    return true;
  }
  return false;
}

}  // namespace kiln
