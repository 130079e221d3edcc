#include "kiln/formats/models/fbx/skin.hpp"

#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>

#include "kiln/core/text.hpp"

namespace kiln::fbx {
namespace {

std::optional<glm::dmat4> read_matrix(const Document& document, const Record& record) {
  const std::vector<double> numbers = document.numbers<double>(record);
  if (numbers.empty()) return std::nullopt;
  if (numbers.size() != 16) fail(ErrorKind::invalid, "its {} is no 4 by 4 matrix", record.name);
  return glm::make_mat4(numbers.data());
}

std::vector<const Object*> clusters_of(const Document& document, const Object& geometry,
                                       Import& import) {
  std::vector<const Object*> clusters;
  for (const Object* skin : document.sources(geometry, "Deformer", "Skin")) {
    if (!clusters.empty()) {
      import.warn("a mesh with several skins keeps only the first");
      break;
    }
    if (is_one_of(skin->record["SkinningType"].text(), "DualQuaternion", "Blend")) {
      import.warn("its dual-quaternion skins become linear ones");
    }
    clusters = document.sources(*skin, "Deformer", "Cluster");
  }
  return clusters;
}

}  // namespace

Skin::Skin(const Document& document, const Object& geometry, const Surface& surface,
           const Hierarchy& hierarchy, Import& import) {
  std::map<uint32_t, uint32_t> places;
  for (const Object* cluster : clusters_of(document, geometry, import)) {
    const Record& record = cluster->record;
    const std::vector<const Object*> links = document.sources(*cluster, "Model");
    if (links.empty()) {
      import.warn("skin weights for a bone that is not there are left out");
      continue;
    }
    if (record["Mode"].text() == "Additive") import.warn("its additive skins become linear ones");
    const uint32_t node = hierarchy.models[hierarchy.places.at(links.front())].scaled_node;
    concerning(fmt::format("the skin of bone '{}'", document.name_of(*links.front())), [&] {
      const auto [place, is_new] = places.try_emplace(node, bones_.size());
      if (is_new) {
        bones_.push_back({node, read_matrix(document, record["Transform"]),
                          read_matrix(document, record["TransformLink"])});
      }
      add_weights(document, record, surface, place->second);
    });
  }
  if (weights_.empty()) return;

  std::ranges::stable_sort(weights_, {}, &Weight::vertex);
  starts_.resize(surface.vertex_count + 1);
  for (const Weight& weight : weights_) ++starts_[weight.vertex + 1];
  const size_t most = std::ranges::max(starts_);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  influences_ = static_cast<int>(std::min<size_t>(most, importing::most_influences));
  if (most > importing::most_influences) {
    import.warn(fmt::format("a vertex keeps only its {} strongest bones", influences_));
  }
  // To blend a point's weights compares each with the others.
  for (const uint32_t vertex : surface.vertices) {
    document.spend(std::pow(starts_[vertex + 1] - starts_[vertex], 2) / 16);
  }
}

void Skin::add_weights(const Document& document, const Record& cluster, const Surface& surface,
                       uint32_t bone) {
  const std::vector<int32_t> vertices = document.numbers<int32_t>(cluster["Indexes"]);
  const std::vector<float> weights = document.numbers<float>(cluster["Weights"]);
  if (vertices.size() != weights.size()) {
    fail(ErrorKind::invalid, "it has {} vertices, but {} weights", vertices.size(), weights.size());
  }
  check_vertices(vertices, surface);
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0 && std::isfinite(weights[i])) {
      weights_.push_back({static_cast<uint32_t>(vertices[i]), bone, weights[i]});
    }
  }
}

void Skin::store(const Surface& surface, uint32_t node, std::span<const scene::mat4> globals,
                 scene::Mesh& part, scene::Repairs& repairs) const {
  for (const Bone& bone : bones_) {
    // Where a cluster does not say how they stood, the mesh and the bone were bound as they rest.
    const glm::dmat4 bound = bone.transform_link
                                 ? glm::dmat4(globals.front()) * *bone.transform_link
                                 : glm::dmat4(globals[bone.node]);
    part.joints.push_back(
        {bone.node, bone.transform.value_or(inverse(bound) * glm::dmat4(globals[node]))});
  }
  scene::SkinBlend blend;
  for (size_t point = 0; point < surface.vertices.size(); ++point) {
    const uint32_t vertex = surface.vertices[point];
    for (size_t i = starts_[vertex]; i < starts_[vertex + 1]; ++i) {
      blend.add(weights_[i].bone, weights_[i].weight);
    }
    importing::store_weights(blend, part.points[point], part, node, repairs);
  }
}

}  // namespace kiln::fbx
