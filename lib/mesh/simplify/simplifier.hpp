#pragma once

#include "kiln/mesh/simplify/collapser.hpp"
#include "kiln/mesh/simplify/edge_queue.hpp"
#include "kiln/mesh/simplify/shells.hpp"

// The simplifier, from the bottom up:
//
//   patch        a few triangles, and the nearest point on them
//   surface      the mesh being reduced, and who became whom
//   quadric      the error in shape, and the best place for a new vertex
//   attributes   normals, UVs and colours: their error and their new values
//   deformation  skin and morph targets, likewise
//   contrast     how much a change of texture shows
//   shell        a small piece that is loose, or hangs on a hub
//   cover        what the loss of a loose piece lays bare
//   witnesses    the guard on the largest distance
//   dent         what a junction's collapse leaves, and how to make it less
//   rules        what may not happen
//   collapser    one collapse, priced and made
//   shells       the removal of a shell, likewise
//   edge_queue   edges by their cost
//   simplifier   all of them, the cheapest first
namespace kiln::mesh {

/// How the reduced mesh will be shown.
struct Purpose {
  std::span<const SkinMatrices> poses;  ///< They must keep the mesh's size.
  double pose_weight = 1;               ///< Of the mean error over the poses, against that at rest.
  bool geomorphs = false;  ///< Faces should not fold while a level's collapses are played together.
};

/// Works in batches of cheap edges that share no face. Those cannot affect one another, so they are
/// collapsed on all threads, with the same result for any number.
class Simplifier {
 public:
  /// `surface` and the poses must outlive it.
  Simplifier(Surface& surface, const Purpose& purpose);

  /// Collapses edges until there are at most `target` faces or the rules, relaxed as far as
  /// `last_resort`, allow no more. It does not go below `least`.
  void reduce(size_t target, size_t least, Strictness last_resort);

  /// One of several meshes that share a budget.
  struct Partner {
    Simplifier* simplifier = nullptr;
    double unit = 1;    ///< The length that 1 on its surface has in their common space.
    size_t copies = 1;  ///< How many times each of its faces counts.
  };

  /// As `reduce`, for the faces of all together. The cheapest collapse of any goes first.
  static void reduce_together(std::span<const Partner> partners, size_t target, size_t least,
                              Strictness last_resort);

  /// Moves one vertex of a junction onto its neighbour, whatever it costs. Free vertices that would
  /// make a face turn over are collapsed first, and those round the dent are moved after.
  void force(uint32_t removed, uint32_t kept);

 private:
  using Entry = EdgeQueue::Entry;

  /// When each of these last happened to a vertex. Time counts batches.
  struct History {
    uint32_t merged = 0;
    uint32_t claimed = 0;  ///< It shared a face with an edge of the batch.
  };
  enum class Outcome { made, waits, tears, refused };
  /// An edge's turn in a batch.
  struct Turn {
    Entry edge;
    size_t spare_faces = 0;  ///< The most that may die of it.
    Outcome outcome = Outcome::refused;
    Collapse collapse;  ///< Of one that waits, only the cost is known.
  };
  /// A new vertex's neighbours, with the cost of the edge to each.
  struct Ring {
    std::vector<uint32_t> vertices;
    std::vector<double> costs;
  };

  bool is_current(const Entry& edge) const {
    return std::max(histories_[edge.a].merged, histories_[edge.b].merged) <= edge.time;
  }
  void push(double cost, uint32_t a, uint32_t b) {
    queue_.push({static_cast<float>(cost), a, b, time_});
  }
  double estimate(uint32_t a, uint32_t b) const;
  void update_star(uint32_t vertex);
  size_t claim(const Entry& edge);
  void draw_batch(size_t wanted_faces, size_t spare_faces);
  void take_turn(Collapser& collapser, Turn& turn);
  void merge(std::span<const Collapse> collapses);
  bool try_shell(const Entry& edge, size_t spare_faces);
  void run_batch(size_t wanted_faces, size_t spare_faces);
  void begin_round(Strictness strictness);
  static size_t run_round(std::span<const Partner> partners, size_t faces, size_t goal,
                          size_t least);

  Surface& surface_;
  Deformation deformation_;
  Witnesses witnesses_;
  Shells shells_;
  std::vector<Collapser> collapsers_;  ///< One for each task of a batch.
  /// As they were when the vertex was made, or last had a turn. That is enough for an estimate.
  std::vector<Star> stars_;
  std::vector<History> histories_;
  EdgeQueue queue_;
  std::vector<Entry> refused_;
  std::vector<Turn> batch_;
  std::vector<Entry> torn_;  ///< Edges of the batch that can go only with their shell.
  std::vector<Ring> rings_;
  uint32_t time_ = 0;
  double bar_ = 0;  ///< Edges that cost up to this have their turn. It rises through a round.
};

}  // namespace kiln::mesh
