#include "kiln/scene/assemble.hpp"

#include <glm/matrix.hpp>
#include <optional>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/scene/join_clips.hpp"
#include "kiln/scene/scale_nodes.hpp"

namespace kiln::scene {
namespace {

/// Whether two matrices put a box in the same place, as far as exporters' rounding goes.
bool agree_on(const Box& box, const mat4& a, const mat4& b) {
  const float reach = box.diagonal() + length(box.center());
  float gap = distance(a[3], b[3]);
  for (int axis = 0; axis < 3; ++axis) gap += reach * distance(a[axis], b[axis]);
  return gap <= 1e-4F * reach * length(a[0]);
}

/// From the mesh's bind space to that of `skin`, if they share bones and all of those agree.
std::optional<mat4> bind_space_change(const Mesh& mesh, const std::vector<Joint>& skin) {
  const Box box = mesh.points.bounds();
  const auto holds = [&](const mat4& change) {
    return std::ranges::all_of(mesh.joints, [&](const Joint& joint) {
      const auto same = std::ranges::find(skin, joint.node, &Joint::node);
      return same == skin.end() || agree_on(box, joint.inverse_bind, same->inverse_bind * change);
    });
  };
  for (const Joint& joint : mesh.joints) {
    const auto same = std::ranges::find(skin, joint.node, &Joint::node);
    if (same == skin.end()) continue;
    if (holds(mat4(1))) return mat4(1);
    const mat4 change = inverse(glm::dmat4(same->inverse_bind)) * glm::dmat4(joint.inverse_bind);
    // A mirror would turn the faces inside out.
    return determinant(change) > 0 && holds(change) ? std::optional(change) : std::nullopt;
  }
  return std::nullopt;
}

void adopt_skin(Mesh& mesh, std::vector<Joint>& skin) {
  std::vector<float> places;
  for (const Joint& joint : mesh.joints) {
    const auto same = std::ranges::find(skin, joint.node, &Joint::node);
    places.push_back(static_cast<float>(same - skin.begin()));
    if (same == skin.end()) skin.push_back(joint);
  }
  const PointFormat& format = mesh.points.format();
  for (size_t point = 0; point < mesh.points.size(); ++point) {
    const PointRow row = mesh.points[point];
    for (int i = 0; i < format.influences && row[format.weight(i)] > 0; ++i) {
      row[format.joint(i)] = places[static_cast<size_t>(row[format.joint(i)])];
    }
  }
}

template <class Item>
uint32_t place_in(std::vector<Item>& items, Item item) {
  const auto place = static_cast<uint32_t>(std::ranges::find(items, item) - items.begin());
  if (place == items.size()) items.push_back(std::move(item));
  return place;
}

std::vector<bool> skeleton_nodes(const Scene& model) {
  std::vector<bool> found(model.nodes.size());
  for (const Mesh& mesh : model.meshes) {
    for (const Joint& joint : mesh.joints) {
      for (uint32_t node = joint.node; node != none; node = model.nodes[node].parent)
        found[node] = true;
    }
  }
  return found;
}

/// Gives a node what its namesake in another file holds. Returns false if both have their own.
bool adopt_contents(Node& node, const Node& namesake) {
  const auto adopt = []<class Value>(Value& ours, const Value& theirs) {
    if (ours == Value()) ours = theirs;
    return theirs == Value() || ours == theirs;
  };
  return std::ranges::count(
             std::array{adopt(node.camera, namesake.camera), adopt(node.light, namesake.light),
                        adopt(node.passthrough.extras, namesake.passthrough.extras),
                        adopt(node.passthrough.extensions, namesake.passthrough.extensions)},
             false) == 0;
}

/// Where each of the part's nodes is in the whole. Those that show meshes are always new.
std::vector<uint32_t> join_nodes(Scene& whole, const Scene& part, Warnings& warnings) {
  const std::vector<bool> is_bone = skeleton_nodes(part);
  std::vector<bool> is_taken(whole.nodes.size());
  std::vector<uint32_t> places;
  std::vector<std::string> disputed;
  for (size_t i = 0; i < part.nodes.size(); ++i) {
    Node node = part.nodes[i];
    if (node.parent != none) node.parent = places[node.parent];
    if (node.mesh != none) node.mesh += whole.meshes.size();
    auto place = static_cast<uint32_t>(whole.nodes.size());
    for (uint32_t old = 0; old < is_taken.size() && node.mesh == none; ++old) {
      const Node& other = whole.nodes[old];
      const bool is_twin = other.parent == node.parent && other.transform == node.transform;
      const bool is_same =
          other.name == node.name && (is_twin || (is_bone[i] && other.mesh == none));
      if (is_taken[old] || !is_same) continue;
      is_taken[place = old] = true;
      break;
    }
    if (place == whole.nodes.size()) {
      whole.nodes.push_back(std::move(node));
    } else if (!adopt_contents(whole.nodes[place], node)) {
      disputed.push_back(node.name);
    }
    places.push_back(place);
  }
  if (!disputed.empty()) {
    warnings.push_back(
        fmt::format("an earlier file's camera, light or extras count for {}, such as '{}'",
                    counted(disputed.size(), "node"), disputed.front()));
  }
  return places;
}

/// Afterwards the part's primitives name the materials and variants of the whole.
void join_materials(Scene& whole, Scene& part) {
  std::vector<uint32_t> pictures;
  pictures.reserve(part.pictures.size());
  for (Picture& picture : part.pictures) pictures.push_back(whole.add_picture(std::move(picture)));
  std::vector<uint32_t> materials;
  for (Material& material : part.materials) {
    for (TextureUse& use : material.textures) {
      use.picture = pictures[use.picture];
      if (use.fallback != none) use.fallback = pictures[use.fallback];
    }
    materials.push_back(place_in(whole.materials, std::move(material)));
  }
  for_each_material_index(part, [&](uint32_t& index) { index = materials[index]; });
  // Two variants of one file stay two, whatever their names.
  std::vector<uint32_t> variants;
  std::vector<std::optional<std::string>> free(whole.variants.begin(), whole.variants.end());
  for (const std::string& name : part.variants) {
    variants.push_back(place_in(free, std::optional(name)));
    if (free.size() > whole.variants.size()) whole.variants.push_back(name);
    free[variants.back()].reset();
  }
  for (Mesh& mesh : part.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      for (VariantMaterial& each : primitive.variants) each.variant = variants[each.variant];
    }
  }
}

/// Objects may point into what an extension keeps at the top of their file, so the two go together.
void drop_extension(Scene& model, const std::string& name) {
  const auto drop = [&](auto& items) {
    for (auto& item : items) item.passthrough.drop_extension(name);
  };
  drop(model.nodes);
  drop(model.meshes);
  drop(model.materials);
  drop(model.clips);
  for (Mesh& mesh : model.meshes) drop(mesh.primitives);
  for (Material& material : model.materials) {
    material.pbr_passthrough.drop_extension(name);
    std::erase_if(material.textures, [&](const TextureUse& use) {
      return !use.place.empty() && use.place.front() == name;
    });
  }
}

Warnings join_file_facts(Scene& whole, Scene& part) {
  if (whole.copyright.find(part.copyright) == std::string::npos) {
    whole.copyright += (whole.copyright.empty() ? "" : "; ") + part.copyright;
  }
  for (const std::string& name : part.required_extensions)
    place_in(whole.required_extensions, name);
  Warnings warnings;
  const Json& theirs = part.file_passthrough.extensions;
  for (const auto& [name, value] : theirs.is_null() ? Json::Object() : theirs.object()) {
    Json& ours = whole.file_passthrough.extensions[name];
    if (ours.is_null()) ours = value;
    if (ours == value) continue;
    drop_extension(part, name);
    warnings.push_back(
        fmt::format("its extension {} is left out, as an earlier file has its own", name));
  }
  for (const auto member :
       {&Scene::passthrough, &Scene::file_passthrough, &Scene::asset_passthrough}) {
    Json& ours = (whole.*member).extras;
    const Json& extras = (part.*member).extras;
    if (ours.is_null()) ours = extras;
    if (extras.is_null() || ours == extras) continue;
    warnings.emplace_back(
        "the extras of its file or scene are left out, as an earlier file has its own");
    break;
  }
  return warnings;
}

bool leaves_rest(const Channel& channel, const Transform& rest) {
  constexpr float noise = 1e-5F;
  if (channel.property != Property::weights &&
      std::ranges::any_of(channel.slopes, [](float slope) { return std::abs(slope) > noise; })) {
    return true;
  }
  const auto differs = [&](vec3 a, vec3 b) { return distance(a, b) > noise * (1 + length(b)); };
  for (size_t at = 0; at < channel.values.size(); at += channel.width()) {
    switch (channel.property) {
      case Property::weights: return false;
      case Property::translation:
        if (differs(load(channel.values, at), rest.translation)) return true;
        break;
      case Property::scale:
        if (differs(load(channel.values, at), rest.scale)) return true;
        break;
      case Property::rotation:
        const auto key = load<vec4>(channel.values, at);
        if (std::min(length(key - rest.rotation), length(key + rest.rotation)) > noise) return true;
    }
  }
  return false;
}

}  // namespace

void share_skins(Scene& model) {
  std::vector<std::vector<Joint>> skins;
  std::vector<size_t> skin_of(model.meshes.size());
  for (size_t i = 0; i < model.meshes.size(); ++i) {
    Mesh& mesh = model.meshes[i];
    if (mesh.joints.empty()) continue;
    size_t& skin = skin_of[i];
    for (; skin < skins.size(); ++skin) {
      const std::optional<mat4> change = bind_space_change(mesh, skins[skin]);
      if (!change) continue;
      transform(mesh, *change);
      break;
    }
    if (skin == skins.size()) skins.emplace_back();
    adopt_skin(mesh, skins[skin]);
  }
  for (size_t i = 0; i < model.meshes.size(); ++i) {
    if (!model.meshes[i].joints.empty()) model.meshes[i].joints = skins[skin_of[i]];
  }
}

Warnings join(Scene& whole, Scene part, std::string_view file) {
  Warnings warnings = join_file_facts(whole, part);
  std::ranges::move(share_scale_nodes(whole, part), std::back_inserter(warnings));
  const std::vector<uint32_t> nodes = join_nodes(whole, part, warnings);
  join_materials(whole, part);
  for (Mesh& mesh : part.meshes) {
    for (Joint& joint : mesh.joints) joint.node = nodes[joint.node];
    whole.meshes.push_back(std::move(mesh));
  }
  for (Clip& clip : part.clips) {
    for (Channel& channel : clip.channels) channel.node = nodes[channel.node];
  }
  join_clips(whole.clips, std::move(part.clips), file);
  share_skins(whole);
  return warnings;
}

uint32_t rehang_mesh(Scene& model, uint32_t node, uint32_t parent) {
  const auto fresh = static_cast<uint32_t>(model.nodes.size());
  const uint32_t mesh = std::exchange(model.nodes[node].mesh, none);
  model.nodes.push_back({model.nodes[node].name + " mesh",
                         parent,
                         {},
                         mesh,
                         std::exchange(model.nodes[node].instances, {})});
  for (Clip& clip : model.clips) {
    for (Channel& channel : clip.channels) {
      if (channel.node == node && channel.property == Property::weights) channel.node = fresh;
    }
  }
  return fresh;
}

void add_root(Scene& model, Node root) {
  for (Node& node : model.nodes) node.parent = node.parent == none ? 0 : node.parent + 1;
  model.nodes.insert(model.nodes.begin(), std::move(root));
  for (Mesh& mesh : model.meshes) {
    for (Joint& joint : mesh.joints) ++joint.node;
  }
  for (Clip& clip : model.clips) {
    for (Channel& channel : clip.channels) ++channel.node;
  }
}

std::vector<bool> moving_nodes(const Scene& model) {
  std::vector<bool> moving(model.nodes.size());
  for (const Clip& clip : model.clips) {
    for (const Channel& channel : clip.channels) {
      if (!moving[channel.node]) {
        moving[channel.node] = leaves_rest(channel, model.nodes[channel.node].transform);
      }
    }
  }
  return moving;
}

}  // namespace kiln::scene
