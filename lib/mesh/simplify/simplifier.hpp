#pragma once

#include <tuple>

#include "kiln/mesh/simplify/collapser.hpp"

// The simplifier, from the bottom up:
//
//   surface      the mesh being reduced, and who became whom
//   quadric      the error in shape, and the best place for a new vertex
//   attributes   normals, UVs and colours: their error and their new values
//   deformation  skin and morph targets, likewise
//   contrast     how much a change of texture shows
//   cover        what the loss of a loose piece lays bare
//   witnesses    the guard on the largest distance
//   dent         what a junction's collapse leaves, and how to make it less
//   rules        what may not happen
//   collapser    one collapse, priced and made
//   simplifier   all of them, the cheapest first
namespace kiln::mesh {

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
  /// An edge in the queue. Its cost is as of `time`, and is worked out anew when its turn comes.
  struct Entry {
    float cost;
    uint32_t a;
    uint32_t b;
    uint32_t time;

    /// The heap's top is its largest.
    bool operator<(const Entry& other) const {
      return std::tie(other.cost, other.a, other.b) < std::tie(cost, a, b);
    }
  };

  bool is_current(const Entry& entry) const {
    return std::max(merge_times_[entry.a], merge_times_[entry.b]) <= entry.time;
  }
  double estimate(uint32_t a, uint32_t b);
  void push(double cost, uint32_t a, uint32_t b);
  void requeue();
  void try_next(size_t spare_faces, double rival_cost);
  static size_t run_round(std::span<const Partner> partners, size_t faces, size_t goal,
                          size_t least);
  void apply(const Collapse& collapse);

  Surface& surface_;
  Collapser collapser_;
  std::vector<Entry> queue_;
  std::vector<Entry> refused_;
  uint32_t time_ = 0;                  ///< The number of collapses so far.
  std::vector<uint32_t> merge_times_;  ///< When each vertex last took part in one.
  std::vector<uint32_t> neighbors_;
};

}  // namespace kiln::mesh
