#include "kiln/pipelines/engine/plan/schema.hpp"

#include <cmath>

#include "kiln/pipelines/engine/plan/manifest.hpp"
#include "kiln/pipelines/engine/plan/platforms.hpp"

namespace kiln {
namespace {

using Object = Json::Object;
using Array = Json::Array;

Json of_type(std::string_view type) { return Object{{"type", type}}; }

Json closed_object(Json properties) {
  return Object{
      {"type", "object"}, {"properties", std::move(properties)}, {"additionalProperties", false}};
}

Json described(Json schema, std::string_view description) {
  schema["description"] = description;
  return schema;
}

Array one_or_many(const Json& item) { return {item, Object{{"type", "array"}, {"items", item}}}; }

Json plain_number(double number) {
  return number == std::trunc(number) ? Json(static_cast<int64_t>(number)) : Json(number);
}

Json options_schema(const OptionList& options, const Recipe& recipe);

Json value_schema(const OptionSpec& option, const Recipe& recipe) {
  switch (option.kind) {
    case OptionKind::toggle: return of_type("boolean");
    case OptionKind::integer:
    case OptionKind::number: {
      Json schema = of_type(option.kind == OptionKind::integer ? "integer" : "number");
      if (option.range) {
        schema["minimum"] = plain_number(option.range->min);
        schema["maximum"] = plain_number(option.range->max);
      }
      return schema;
    }
    case OptionKind::record:
      return Object{{"anyOf", Array{options_schema(option.fields, recipe), of_type("string")}}};
    case OptionKind::input_path:
    case OptionKind::output_path: return of_type("string");
    case OptionKind::text: break;
  }
  if (&option == &to_option) return Object{{"enum", Json::array_of(recipe.output_extensions)}};
  if (!option.choices.empty()) return Object{{"enum", Json::array_of(option.choices)}};
  const Json text = Object{{"type", Array{"string", "number"}}};
  return option.separator == 0 ? text : Object{{"anyOf", one_or_many(text)}};
}

Json options_schema(const OptionList& options, const Recipe& recipe) {
  Json properties = Object();
  for (const OptionSpec* option : options) {
    const Json value = value_schema(*option, recipe);
    Array forms = option->repeatable ? one_or_many(value) : Array{value};
    forms.push_back(of_type("null"));
    Json& schema = properties[option->name] = described(Object{{"anyOf", forms}}, option->help);
    if (option->fallback.empty()) continue;
    const Json& usual = option->default_value;
    schema["default"] = option->kind == OptionKind::text ? option->fallback : usual;
    if (option->kind == OptionKind::number) schema["default"] = plain_number(usual.number());
  }
  return closed_object(properties);
}

Json options_reference(const Recipe& recipe) {
  return Object{{"$ref", fmt::format("#/definitions/{}", recipe.name)}};
}

/// What holds for a job if it names this tool.
Json tool_rule(const Recipe& recipe) {
  Json then = Object{{"properties", Object{{"options", options_reference(recipe)}}}};
  if (recipe.inputs != Recipe::Inputs::none) then["required"] = Array{"inputs"};
  if (recipe.output == Recipe::Output::none) then["properties"]["output"] = false;
  const Json names_it = Object{{"properties", Object{{"tool", Object{{"const", recipe.name}}}}},
                               {"required", Array{"tool"}}};
  return Object{{"if", names_it}, {"then", then}};
}

Json job_schema(RecipeList recipes) {
  const Json paths = Object{{"anyOf", one_or_many(of_type("string"))}};
  Array names;
  Array rules;
  for (const Recipe& recipe : recipes) {
    names.emplace_back(recipe.name);
    rules.push_back(tool_rule(recipe));
  }
  Json job = closed_object(Object{
      {"tool", Object{{"enum", names}}},
      {"inputs", described(paths,
                           "Files, folders and globs, from the manifest's folder. {out}/ leads to "
                           "other jobs' outputs.")},
      {"exclude", described(paths, "Globs, matched at any depth.")},
      {"output", described(of_type("string"),
                           "A file or folder, from the output folder. It may hold {dir}, {stem}, "
                           "{base}, {ext} and {tool}.")},
      {"options", described(of_type("object"), "They replace the tool's defaults key by key.")},
      {"platforms", described(Object{{"anyOf", one_or_many(of_type("string"))}, {"minItems", 1}},
                              "Those that it is baked for; by default all.")},
      {"shared", described(of_type("boolean"),
                           "Bake it once, into the output folder itself, for no platform.")}});
  job["not"] = Object{{"required", Array{"platforms", "shared"}},
                      {"properties", Object{{"shared", Object{{"const", true}}}}}};
  job["required"] = Array{"tool"};
  job["allOf"] = rules;
  return job;
}

Json platforms_schema(RecipeList recipes, const Json& defaults) {
  Json settings = Object{{"defaults", described(defaults, "They come before the manifest's.")}};
  if (const OptionSpec* profile = profile_option_of(recipes)) {
    settings["profile"] =
        described(Object{{"enum", Json::array_of(profile->choices)}},
                  "For every tool that takes one, unless its options say otherwise.");
  }
  return Object{{"type", "object"},
                {"description", "Each is baked into the folder of its name."},
                {"minProperties", 1},
                {"propertyNames",
                 Object{{"pattern", platform_name_pattern}, {"maxLength", longest_platform_name}}},
                {"additionalProperties", closed_object(settings)}};
}

}  // namespace

Json make_manifest_schema(RecipeList recipes) {
  Json definitions;
  Json defaults;
  for (const Recipe& recipe : recipes) {
    definitions[recipe.name] =
        described(options_schema(options_of(recipe), recipe), recipe.summary);
    defaults[recipe.name] = options_reference(recipe);
  }
  return Object{
      {"$schema", "http://json-schema.org/draft-07/schema#"},
      {"title", "Kiln manifest"},
      {"type", "object"},
      {"properties", Object{{"$schema", of_type("string")},
                            {"version", Object{{"const", manifest_version}}},
                            {"defaults", closed_object(defaults)},
                            {"platforms", platforms_schema(recipes, closed_object(defaults))},
                            {"jobs", Object{{"type", "array"}, {"items", job_schema(recipes)}}}}},
      {"required", Array{"version", "jobs"}},
      {"additionalProperties", false},
      {"definitions", definitions}};
}

}  // namespace kiln
