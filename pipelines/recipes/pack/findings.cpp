#include "kiln/pipelines/recipes/pack/findings.hpp"

#include <array>

namespace kiln::pack {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describe(const Asset& asset, const Decision& decision) {
  constexpr std::array sources{"none", "artist", "guess"};
  const Specular& specular = decision.specular;
  Json entry = Json::Object{{"file", asset.file->path.string()},
                            {"role", name_of(asset.role)},
                            {"why", asset.why},
                            {"drawn", asset.is_drawn},
                            {"output", or_null(decision.output)},
                            {"left_out", or_null(decision.left_out)}};
  if (!specular.why.empty()) {
    entry["specular"] = Json::Object{{"source", sources.at(static_cast<size_t>(specular.source))},
                                     {"why", specular.why},
                                     {"output", or_null(specular.output)}};
  }
  if (specular.source == Specular::Source::guess) entry["specular"]["strength"] = specular.strength;
  if (!decision.normal_output.empty()) entry["normal"] = decision.normal_output;
  return entry;
}

}  // namespace

Json findings_of(const Conversion& conversion) {
  Json::Array packs;
  for (const Pack& pack : conversion.survey.packs()) {
    packs.emplace_back(
        Json::Object{{"file", pack.path.string()}, {"base", pack.is_base}, {"folder", pack.tree}});
  }
  Json::Array maps;
  for (const SurveyedMap& map : conversion.survey.maps()) {
    maps.emplace_back(Json::Object{{"file", map.file->path.string()},
                                   {"format", or_null(map.format)},
                                   {"materials", map.materials.size()},
                                   {"missing", Json::array_of(map.missing)}});
  }
  Json::Array textures;
  for (const Asset& asset : conversion.survey.assets().all()) {
    const auto decision = conversion.decisions.find(asset.file);
    if (decision != conversion.decisions.end())
      textures.push_back(describe(asset, decision->second));
  }
  Json findings = Json::Object{{"target", conversion.settings.target->name}};
  findings["packs"] = std::move(packs);
  findings["maps"] = std::move(maps);
  findings["textures"] = std::move(textures);
  return findings;
}

}  // namespace kiln::pack
