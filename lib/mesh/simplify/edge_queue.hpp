#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace kiln::mesh {

/// Edges by rising cost, to within an eighth: a bucket for each value of a float's leading bits.
/// Unlike a heap it takes constant time, and keeps neighbours that came together.
class EdgeQueue {
 public:
  struct Entry {
    float cost;  ///< Not negative.
    uint32_t a;
    uint32_t b;
    uint32_t time;  ///< When the cost was worked out.
  };

  bool empty() const { return lowest_ == buckets_.size(); }
  const Entry& top() const { return buckets_[lowest_].back(); }

  void push(const Entry& entry) {
    const size_t rank = std::bit_cast<uint32_t>(entry.cost) << 1 >> 21;
    if (empty()) {
      buckets_.clear();
      first_rank_ = rank;
      lowest_ = 0;
    } else if (rank < first_rank_) {
      buckets_.insert(buckets_.begin(), first_rank_ - rank, {});
      first_rank_ = rank;
    }
    const size_t index = rank - first_rank_;
    if (index >= buckets_.size()) buckets_.resize(index + 1);
    buckets_[index].push_back(entry);
    lowest_ = std::min(lowest_, index);
  }

  Entry pop() {
    const Entry entry = top();
    buckets_[lowest_].pop_back();
    while (!empty() && buckets_[lowest_].empty()) ++lowest_;
    return entry;
  }

 private:
  std::vector<std::vector<Entry>> buckets_;
  size_t first_rank_ = 0;
  size_t lowest_ = 0;  ///< The first bucket that holds any.
};

}  // namespace kiln::mesh
