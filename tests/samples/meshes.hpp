#pragma once

#include <functional>
#include <set>

#include "kiln/scene/scene.hpp"

namespace kiln::samples {

/// `columns` by `rows` quads, with smooth normals and (u, v) as UV. It faces along du x dv. Where
/// `place` gives one position for several (u, v), the surface is closed.
scene::Mesh patch(int columns, int rows, const std::function<scene::vec3(float, float)>& place);

/// A unit square in the XZ plane from x = `left` on, facing up, with y = height(x, z).
scene::Mesh terrain(int cells, float left, const std::function<float(float, float)>& height);

/// Of radius 1, with 2 * columns * (rows - 1) triangles.
scene::Mesh sphere(int columns, int rows);

/// A lumpy ring of about that many triangles.
scene::Mesh wreath(int triangles);

/// Gives every face points of its own, with its normal.
scene::Mesh flat_shaded(const scene::Mesh& smooth);

/// Adds `piece`, which has the same point format, to the first primitive, and welds nothing.
void append(scene::Mesh& whole, const scene::Mesh& piece);

/// `weigh(position, blend)` adds each point's weights.
void add_skin(scene::Mesh& part, std::vector<scene::Joint> joints, int influences,
              const std::function<void(scene::vec3, scene::SkinBlend&)>& weigh);
void add_target(scene::Mesh& part, const std::string& name,
                const std::function<scene::vec3(scene::vec3)>& offset);

/// Node 0 is a root, and the `bones` nodes after it are a chain along Y with joints a unit apart.
/// Then comes a node for each mesh.
scene::Scene model_of(std::vector<scene::Mesh> meshes, int bones = 0);
std::vector<scene::Joint> chain_joints(int bones);

/// A textured figure of about that many triangles, with 15 bones and the clips "Walk" and "Wave".
/// "body" meets "head", "gloves" and "boots" along five loops, and "head" has two morph targets.
/// The "clogs", which it does not wear unless asked, fit in place of the boots.
scene::Scene character(int triangles,
                       const std::set<std::string>& parts = {"body", "head", "gloves", "boots"});

Bytes glb_of(const scene::Scene& model);

}  // namespace kiln::samples
