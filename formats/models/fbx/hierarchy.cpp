#include "kiln/formats/models/fbx/hierarchy.hpp"

#include <glm/vector_relational.hpp>

#include "kiln/formats/models/fbx/motion.hpp"
#include "kiln/scene/scale_nodes.hpp"

namespace kiln::fbx {
namespace {

/// The file's InheritType.
enum class Inherit { along_own_axes = 0, as_gltf = 1, without_parent_scale = 2 };

Inherit inherit_type(const Object& model) {
  const int64_t type = model.properties.integer("InheritType").value_or(1);
  return type == 0 || type == 2 ? static_cast<Inherit>(type) : Inherit::as_gltf;
}

const Object* parent_of(const Object& model, const Object& root, Import& import) {
  const Object* parent = nullptr;
  for (const auto& [other, property] : model.destinations) {
    if (other->type != "Model" || !property.empty() || other == parent) continue;
    if (parent == nullptr) {
      parent = other;
    } else {
      import.warn("a node with several parents is shown only under the first");
    }
  }
  return parent != nullptr ? parent : &root;
}

Hierarchy walk_models(const Document& document, Import& import) {
  constexpr int deepest = 1024;
  const Object& root = document.objects().front();
  std::map<const Object*, std::vector<const Object*>> children;
  for (const Object& object : document.objects().subspan(1)) {
    if (object.type == "Model") children[parent_of(object, root, import)].push_back(&object);
  }

  struct Visit {
    const Object* object;
    uint32_t parent;
    int depth;
  };
  Hierarchy hierarchy;
  for (std::vector<Visit> waiting{{&root, none, 0}}; !waiting.empty();) {
    const auto [object, parent, depth] = waiting.back();
    waiting.pop_back();
    if (depth > deepest) fail(ErrorKind::limit, "its nodes are nested more than {} deep", deepest);
    const auto place = static_cast<uint32_t>(hierarchy.models.size());
    hierarchy.places[object] = place;
    hierarchy.models.push_back({object, parent});
    const std::vector<const Object*>& below = children[object];
    for (size_t i = below.size(); i-- > 0;) waiting.push_back({below[i], place, depth + 1});
  }
  for (const Object& object : document.objects()) {
    if (object.type != "Model" || hierarchy.places.contains(&object)) continue;
    fail(ErrorKind::invalid, "the parents of node '{}' form a loop", document.name_of(object));
  }
  return hierarchy;
}

/// What is true of a scale at rest and in every take.
struct ScaleTraits {
  bool is_one = true;
  bool is_even = true;
  bool is_divisor = true;  ///< It keeps well above zero.

  void note(dvec3 scale) {
    // Baked keys have some noise.
    is_one = is_one && distance(scale, dvec3(1)) < 1e-5;
    is_even = is_even && distance(scale, dvec3(scale.x)) <= 1e-4 * std::abs(scale.x);
    is_divisor = is_divisor && scale.x > 1e-3;
  }
};

std::vector<ScaleTraits> survey_scales(const Document& document, const Hierarchy& hierarchy,
                                       std::span<const Take> takes) {
  std::vector<ScaleTraits> traits(hierarchy.models.size());
  std::vector<bool> matters(traits.size());
  for (uint32_t i = 1; i < traits.size(); ++i) {
    const Model& model = hierarchy.models[i];
    if (inherit_type(*model.object) != Inherit::as_gltf) matters[model.parent] = true;
  }
  const auto survey = [&](const Take& take, const Object& model) {
    const uint32_t place = hierarchy.places.at(&model);
    if (!matters[place]) return;
    const Track scale = take.track(model, "Lcl Scaling", 1);
    Curves curves;
    scale.add_curves(curves);
    ScaleTraits& found = traits[place];
    double last = take.interval().start;
    for (const double time : joints_of(document, curves, take.interval())) {
      document.spend(2 * curves.size());
      found.note(scale.at(std::lerp(last, time, 0.4)));
      found.note(scale.at(time));
      last = time;
    }
  };
  for (const Model& model : hierarchy.models) survey(Take(document), *model.object);
  for (const Take& take : takes) {
    for (const auto& [object, property] : take.subjects()) {
      if (object->type == "Model" && property == "Lcl Scaling") survey(take, *object);
    }
  }
  return traits;
}

/// Most models that ask for another InheritType would look the same with glTF's, and get that.
/// Afterwards, `is_even` and `is_divisor` are true of each model's whole scale.
void find_heirs(std::vector<Model>& models, std::vector<ScaleTraits>& traits) {
  for (uint32_t i = 1; i < models.size(); ++i) {
    Model& model = models[i];
    Inherit type = inherit_type(*model.object);
    const ScaleTraits& above = traits[model.parent];
    if (type == Inherit::without_parent_scale && above.is_one) type = Inherit::along_own_axes;
    if (type == Inherit::as_gltf || (type == Inherit::along_own_axes && above.is_even)) continue;

    model.is_heir = true;
    models[model.parent].heirs.push_back(i);
    model.scale_source =
        type == Inherit::along_own_axes ? model.parent : models[model.parent].scale_source;
    if (model.scale_source == none) continue;
    traits[i].is_even = traits[i].is_even && traits[model.scale_source].is_even;
    traits[i].is_divisor = traits[i].is_divisor && traits[model.scale_source].is_divisor;
  }
}

scene::Transform axes_of(const Properties& settings, Import& import) {
  constexpr std::array<std::string_view, 3> names{"CoordAxis", "UpAxis", "FrontAxis"};
  glm::dmat4 matrix(0);
  matrix[3][3] = 1;
  for (int to = 0; to < 3; ++to) {
    const int64_t from = settings.integer(names[to]).value_or(to);
    const bool is_negative = settings.number(fmt::format("{}Sign", names[to])).value_or(1) < 0;
    if (from >= 0 && from < 3) matrix[static_cast<int>(from)][to] = is_negative ? -1 : 1;
  }
  if (determinant(matrix) != 0) return scene::decompose(matrix);
  import.warn("it does not name three different axes, so it is taken to have Y up");
  return {};
}

}  // namespace

Hierarchy read_hierarchy(const Document& document, std::span<const Take> takes, Import& import) {
  Hierarchy hierarchy = walk_models(document, import);
  std::vector<Model>& models = hierarchy.models;
  std::vector<ScaleTraits> traits = survey_scales(document, hierarchy, takes);
  find_heirs(models, traits);

  std::vector<scene::Node>& nodes = import.model.nodes;
  nodes.push_back({"RootNode", none, axes_of(document.settings(), import)});
  const Take rest(document);
  for (uint32_t i = 1; i < models.size(); ++i) {
    Model& model = models[i];
    const bool is_split = !model.heirs.empty() && !(traits[i].is_even && traits[i].is_divisor);
    model.node = static_cast<uint32_t>(nodes.size());
    model.scaled_node = model.node + (is_split ? 1 : 0);

    const std::string name = document.name_of(*model.object);
    const Model& parent = models[model.parent];
    const Motion motion(document, models, i, rest);
    nodes.push_back({name, model.is_heir ? parent.node : parent.scaled_node, motion.at(0)});
    if (is_split)
      nodes.push_back({name + std::string(scene::scale_node_ending),
                       model.node,
                       {.scale = motion.whole_scale(0)}});
  }
  return hierarchy;
}

}  // namespace kiln::fbx
