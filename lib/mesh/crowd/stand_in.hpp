#pragma once

#include "kiln/mesh/crowd/colors.hpp"
#include "kiln/mesh/crowd/silhouette.hpp"

// The making of a crowd's mesh, from the bottom up:
//
//   figure      the whole model as one skinned mesh
//   silhouette  pictures of its outline, and how well another mesh matches them
//   solid       the cells that it fills, without handles
//   hull        their surface
//   colors      its colours, carried over to another mesh
//   reduce      the simplifier, set to work on any of these
//   cage        a coarse mesh that gives way to forces
//   fit         the forces that make it match the pictures
//   stand_in    the source and its hulls, reduced and fitted, and the best of them
namespace kiln::mesh {

/// A few triangles that look and move as a whole model does.
struct StandIn {
  Figure figure;
  Coloring coloring;
  OutlineMatch outline;
};

StandIn make_stand_in(const Scene& model, const Paints& paints, size_t triangles);

}  // namespace kiln::mesh
