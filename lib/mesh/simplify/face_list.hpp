#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace kiln::mesh {

/// The faces at a vertex. The usual few are kept in place, which saves a miss of the cache.
class FaceList {
 public:
  size_t size() const { return size_; }
  uint32_t operator[](size_t index) const { return begin()[index]; }
  const uint32_t* begin() const { return many_ ? many_->faces.data() : few_.data(); }
  const uint32_t* end() const { return begin() + size_; }

  void add(uint32_t face) {
    if (!many_ && size_ == few_.size())
      many_ = std::make_unique<Many>(Many{{few_.begin(), few_.end()}});
    if (many_ && size_ == many_->faces.size()) many_->faces.resize(2 * size_t{size_});
    if (is_indexed()) many_->places[face] = size_;
    data()[size_++] = face;
  }

  /// The last face takes its place. Returns whether it was there.
  bool remove(uint32_t face) {
    const uint32_t place = take_place_of(face);
    if (place == size_) return false;
    data()[place] = data()[--size_];
    if (is_indexed() && place < size_) many_->places[data()[place]] = place;
    return true;
  }

 private:
  struct Many {
    std::vector<uint32_t> faces;
    std::unordered_map<uint32_t, uint32_t> places;  ///< Of all faces, or of none.
  };

  uint32_t* data() { return many_ ? many_->faces.data() : few_.data(); }
  bool is_indexed() const { return many_ && !many_->places.empty(); }

  /// The size, if it has none. Searching a long list for each of its faces would be quadratic.
  uint32_t take_place_of(uint32_t face) {
    constexpr uint32_t longest_search = 256;
    if (size_ > longest_search && !is_indexed()) {
      for (uint32_t place = 0; place < size_; ++place) many_->places[data()[place]] = place;
    }
    if (!is_indexed()) return static_cast<uint32_t>(std::find(begin(), end(), face) - begin());
    const auto found = many_->places.extract(face);
    return found ? found.mapped() : size_;
  }

  uint32_t size_ = 0;
  std::array<uint32_t, 9> few_{};
  std::unique_ptr<Many> many_;
};

}  // namespace kiln::mesh
