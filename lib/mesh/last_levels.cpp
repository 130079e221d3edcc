#include "kiln/mesh/last_levels.hpp"

#include "kiln/core/error.hpp"

namespace kiln::mesh {
namespace {

/// The same triangle, whichever corner it began with.
Triangle canonical(Triangle triangle) {
  Triangle least = triangle;
  for (int turn = 0; turn < 2; ++turn) {
    std::ranges::rotate(triangle, triangle.begin() + 1);
    least = std::min(least, triangle);
  }
  return least;
}

/// A level's triangles are in an order of their own, so they are found again by their corners.
void follow(const MultiMesh& multi, size_t primitive, std::span<uint8_t> lasts) {
  std::vector<Triangle> triangles = multi.levels.front().triangles[primitive];
  for (size_t level = 0; level + 1 < multi.levels.size(); ++level) {
    const std::vector<runtime::Geomorph>& pairs = multi.levels[level].geomorphs;
    const Level& next = multi.levels[level + 1];
    std::vector<Triangle> wanted(next.triangles[primitive].size());
    std::ranges::transform(next.triangles[primitive], wanted.begin(), canonical);
    std::ranges::sort(wanted);
    std::vector<uint32_t> taken(wanted.size());  // Of each run of equal ones, at its first.
    size_t found = 0;
    for (size_t i = 0; i < triangles.size(); ++i) {
      if (lasts[i] < level) continue;
      for (uint32_t& index : triangles[i]) {
        index = runtime::next_index(index, pairs.data(), pairs.size(), next.geomorphs.data(),
                                    next.geomorphs.size());
      }
      const auto equal = std::ranges::equal_range(wanted, canonical(triangles[i]));
      if (equal.empty() || taken[equal.begin() - wanted.begin()] == equal.size()) continue;
      ++taken[equal.begin() - wanted.begin()];
      ++lasts[i];
      ++found;
    }
    if (found != wanted.size()) {
      fail(ErrorKind::internal, "level {} has triangles that level {} does not lead to", level + 1,
           level);
    }
  }
}

}  // namespace

std::vector<uint8_t> last_levels(const MultiMesh& multi) {
  const Level& source = multi.levels.front();
  std::vector<uint8_t> lasts(source.triangle_count());
  std::span<uint8_t> rest = lasts;
  for (size_t primitive = 0; primitive < source.triangles.size(); ++primitive) {
    follow(multi, primitive, rest.first(source.triangles[primitive].size()));
    rest = rest.subspan(source.triangles[primitive].size());
  }
  return lasts;
}

}  // namespace kiln::mesh
