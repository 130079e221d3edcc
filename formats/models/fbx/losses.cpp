#include "kiln/formats/models/fbx/losses.hpp"

#include "kiln/core/text.hpp"

namespace kiln::fbx {
namespace {

struct Loss {
  std::string_view type;
  std::string_view subtype;  ///< How it starts.
  std::string_view warning;
};

constexpr std::string_view cameras_and_lights = "its cameras and lights are left out";
constexpr std::string_view curved_surfaces = "its NURBS and patches are left out";

constexpr auto losses = std::to_array<Loss>({
    {"NodeAttribute", "Camera", cameras_and_lights},
    {"NodeAttribute", "Light", cameras_and_lights},
    {"NodeAttribute", "LodGroup", "all levels of its LOD groups are shown at once"},
    {"Geometry", "Nurb", curved_surfaces},
    {"Geometry", "TrimNurb", curved_surfaces},
    {"Geometry", "Patch", curved_surfaces},
    {"Geometry", "Line", "its lines and points are left out"},
    {"Geometry", "Subdiv", "its subdivision surfaces are left out"},
    {"Deformer", "VertexCache", "its vertex caches are left out"},
    {"Constraint", "", "its constraints are left out; bake them into keys to keep their effect"},
    {"Audio", "", "its sounds are left out"},
});

/// Exporters flag some notes of their own as the user's.
bool is_users_own(const Record* property) {
  const std::string_view name = property->text(0);
  return property->text(3).find('U') != std::string_view::npos && !name.starts_with("mr ") &&
         !is_one_of(name, "currentUVSet", "MaxHandle", "filmboxTypeID", "lockInfluenceWeights");
}

void warn_of_model(const Object& model, importing::Import& import) {
  const Properties& properties = model.properties;
  if (model.subtype == "Mesh" && !properties.flag("Visibility", true)) {
    import.warn("its hidden meshes are shown");
  }
  if (std::ranges::any_of(properties.records(), is_users_own)) {
    import.warn("the custom properties of its nodes are left out");
  }
}

void warn_of_mesh(const Record& mesh, importing::Import& import) {
  if (mesh["Smoothness"].integer() > 0) import.warn("its smoothed meshes are not subdivided");
  if (mesh["LayerElementHole"].exists())
    import.warn("its faces that are marked as holes are shown");
  if (mesh["LayerElementUserData"].exists()) import.warn("its custom attributes are left out");
}

}  // namespace

void warn_of_losses(const Document& document, importing::Import& import) {
  if (document.has_bad_ids()) {
    import.warn("some of its connections are lost, as their objects are missing or share an ID");
  }
  for (const Object& object : document.objects()) {
    for (const Loss& loss : losses) {
      if (object.type == loss.type && object.subtype.starts_with(loss.subtype)) {
        import.warn(std::string(loss.warning));
      }
    }
    if (object.type == "Model") warn_of_model(object, import);
    if (object.type == "Geometry") warn_of_mesh(object.record, import);
  }
}

}  // namespace kiln::fbx
