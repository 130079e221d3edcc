#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace kiln::mesh {

/// The faces at a vertex. The usual few are kept in place, which saves a miss of the cache.
class FaceList {
 public:
  size_t size() const { return size_; }
  uint32_t operator[](size_t index) const { return begin()[index]; }
  const uint32_t* begin() const { return many_ ? many_->data() : few_.data(); }
  const uint32_t* end() const { return begin() + size_; }

  void add(uint32_t face) {
    if (!many_ && size_ == few_.size())
      many_ = std::make_unique<std::vector<uint32_t>>(few_.begin(), few_.end());
    if (many_ && size_ == many_->size()) many_->resize(2 * size_t{size_});
    data()[size_++] = face;
  }

  /// The last face takes its place. Returns whether it was there.
  bool remove(uint32_t face) {
    uint32_t* const place = std::find(data(), data() + size_, face);
    if (place == end()) return false;
    *place = data()[--size_];
    return true;
  }

 private:
  uint32_t* data() { return many_ ? many_->data() : few_.data(); }

  uint32_t size_ = 0;
  std::array<uint32_t, 9> few_{};
  std::unique_ptr<std::vector<uint32_t>> many_;
};

}  // namespace kiln::mesh
