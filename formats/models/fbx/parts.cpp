#include "kiln/formats/models/fbx/parts.hpp"

#include <glm/ext/matrix_transform.hpp>

#include "kiln/formats/models/fbx/materials.hpp"
#include "kiln/formats/models/fbx/skin.hpp"
#include "kiln/scene/pose.hpp"

namespace kiln::fbx {
namespace {

/// It moves a model's geometry, but not its children.
scene::mat4 geometric_transform(const Properties& model) {
  const auto vector = [&](std::string_view name, double fallback) {
    return model.vector(name).value_or(dvec3(fallback));
  };
  const glm::dmat4 identity(1);
  return translate(identity, vector("GeometricTranslation", 0)) *
         mat4_cast(EulerOrder().rotation(vector("GeometricRotation", 0))) *
         scale(identity, vector("GeometricScaling", 1));
}

/// Models share a mesh if they agree in all this.
struct Look {
  const Object* geometry = nullptr;
  std::vector<const Object*> materials;
  std::array<uint32_t, 16> geometric_transform{};  ///< Its bits.

  auto operator<=>(const Look&) const = default;
};

class PartMaker {
 public:
  PartMaker(const Document& document, const Hierarchy& hierarchy, Import& import)
      : document_(document),
        hierarchy_(hierarchy),
        import_(import),
        materials_(document, import),
        globals_(global_matrices(import.model, rest_pose(import.model))) {}

  void show(const Model& model, const Object& geometry) {
    const scene::mat4 offset = geometric_transform(model.object->properties);
    const Look look{&geometry, document_.sources(*model.object, "Material"),
                    std::bit_cast<std::array<uint32_t, 16>>(offset)};
    const auto known = shared_.find(look);
    const Part part = known != shared_.end() ? known->second : make_part(model, look, offset);
    if (part.mesh == none) return;
    const bool is_skinned = !import_.model.meshes[part.mesh].joints.empty();
    // A skin's bind pose is that of one node.
    if (!is_skinned) shared_.emplace(look, part);

    const uint32_t node = node_for(model, is_skinned);
    import_.model.nodes[node].mesh = part.mesh;
    document_.spend(16 * import_.model.meshes[part.mesh].targets.size());
    if (!part.channels.empty()) morphed_.push_back({node, part.channels});
  }

  std::vector<Morphed> finish() && { return std::move(morphed_); }

 private:
  struct Part {
    uint32_t mesh = none;
    std::vector<BlendChannel> channels;
  };

  Part make_part(const Model& model, const Look& look, const scene::mat4& offset) {
    std::string name = import_.model.nodes[model.node].name;
    if (name.empty()) name = document_.name_of(*look.geometry);
    document_.spend(sizeof(scene::Mesh) + name.size());
    return concerning(fmt::format("mesh '{}'", name), [&] {
      Surface surface = read_surface(document_, look.geometry->record, import_);
      if (surface.primitives.empty()) return Part();
      const Shapes shapes(document_, *look.geometry, surface);
      const Skin skin(document_, *look.geometry, surface, hierarchy_, import_);

      scene::Mesh mesh{name, std::move(surface.points), paint(surface, look), shapes.targets()};
      make_room(mesh, shapes, skin);
      shapes.store(surface, mesh.points);
      transform(mesh, offset);
      if (skin.influences() > 0) {
        skin.store(surface, model.scaled_node, globals_, mesh, import_.repairs);
        // The file binds each mesh in its node's space. Parts can meet only in one that they share.
        const scene::mat4& placement = globals_[model.scaled_node];
        if (std::isnormal(determinant(placement))) transform(mesh, placement);
      }
      import_.model.meshes.push_back(std::move(mesh));
      return Part{static_cast<uint32_t>(import_.model.meshes.size() - 1), shapes.channels()};
    });
  }

  void make_room(scene::Mesh& mesh, const Shapes& shapes, const Skin& skin) const {
    scene::PointFormat format = mesh.points.format();
    format.targets = static_cast<int>(mesh.targets.size());
    format.normal_offsets = shapes.turn_normals();
    format.influences = skin.influences();
    if (format.targets + format.influences == 0) return;
    document_.spend(mesh.points.size() * format.size());
    mesh.points = reformatted(mesh.points, format);
  }

  /// Takes the surface's primitives, and gives them the scene's materials, one primitive to each.
  std::vector<scene::Primitive> paint(Surface& surface, const Look& look) {
    std::vector<scene::Primitive> painted;
    std::map<uint32_t, size_t> places;
    for (scene::Primitive& primitive : surface.primitives) {
      const uint32_t slot = primitive.material;
      primitive.material = materials_.place_of(
          slot < look.materials.size() ? look.materials[slot] : nullptr, surface.uv_set_names);
      const auto [place, is_new] = places.try_emplace(primitive.material, painted.size());
      if (is_new) {
        painted.push_back(std::move(primitive));
      } else {
        std::ranges::copy(primitive.triangles, back_inserter(painted[place->second].triangles));
      }
    }
    return painted;
  }

  uint32_t node_for(const Model& model, bool is_skinned) {
    std::vector<scene::Node>& nodes = import_.model.nodes;
    // A skin ignores its node's transform, but a mirror there would still turn its faces over.
    const bool stands_apart = is_skinned && determinant(globals_[model.scaled_node]) < 0;
    if (!stands_apart && nodes[model.scaled_node].mesh == none) return model.scaled_node;
    document_.spend(sizeof(scene::Node) + nodes[model.node].name.size());
    nodes.push_back({nodes[model.node].name, stands_apart ? none : model.scaled_node});
    return static_cast<uint32_t>(nodes.size() - 1);
  }

  const Document& document_;
  const Hierarchy& hierarchy_;
  Import& import_;
  Materials materials_;
  std::vector<scene::mat4> globals_;
  std::map<Look, Part> shared_;
  std::vector<Morphed> morphed_;
};

}  // namespace

std::vector<Morphed> add_parts(const Document& document, const Hierarchy& hierarchy,
                               Import& import) {
  PartMaker maker(document, hierarchy, import);
  for (const Model& model : hierarchy.models) {
    for (const Object* geometry : document.sources(*model.object, "Geometry", "Mesh")) {
      maker.show(model, *geometry);
    }
  }
  return std::move(maker).finish();
}

}  // namespace kiln::fbx
