#include "kiln/formats/archives/archive_cache.hpp"

#include <exception>
#include <list>
#include <mutex>
#include <unordered_map>

namespace kiln::archives {
namespace {

constexpr size_t max_slots = 2048;
constexpr uint64_t max_weight = uint64_t{192} << 20;
/// One lookup passes through this many archives at most, however heavy they are.
constexpr size_t always_kept = 4;

struct Slot {
  std::string key;
  uint64_t weight = 0;  ///< Guarded by the cache's mutex, and the rest by the slot's own.
  std::mutex mutex;
  bool is_filled = false;
  std::shared_ptr<const Archive> archive;
  std::exception_ptr error;
};

class Cache {
 public:
  std::shared_ptr<Slot> slot_for(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto [place, is_new] = by_key_.try_emplace(key);
    if (is_new) {
      place->second = newest_first_.insert(newest_first_.begin(), std::make_shared<Slot>());
      newest_first_.front()->key = key;
    } else {
      newest_first_.splice(newest_first_.begin(), newest_first_, place->second);
    }
    return newest_first_.front();
  }

  void reweigh(Slot& slot, uint64_t weight) {
    const std::lock_guard lock(mutex_);
    const auto place = by_key_.find(slot.key);
    if (place == by_key_.end() || place->second->get() != &slot) return;
    weight_ += weight - slot.weight;
    slot.weight = weight;
    while (by_key_.size() > max_slots || (weight_ > max_weight && by_key_.size() > always_kept)) {
      weight_ -= newest_first_.back()->weight;
      by_key_.erase(newest_first_.back()->key);
      newest_first_.pop_back();
    }
  }

 private:
  using Slots = std::list<std::shared_ptr<Slot>>;

  std::mutex mutex_;
  Slots newest_first_;
  std::unordered_map<std::string, Slots::iterator> by_key_;
  uint64_t weight_ = 0;
};

}  // namespace

std::shared_ptr<const Archive> cached_archive(
    const std::string& key, const std::function<std::unique_ptr<Archive>()>& open) {
  static Cache cache;
  const std::shared_ptr<Slot> slot = cache.slot_for(key);
  const std::lock_guard lock(slot->mutex);
  if (!slot->is_filled) {
    try {
      slot->archive = open();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::io) throw;  // It may pass.
      slot->error = std::current_exception();
    }
    slot->is_filled = true;
  }
  cache.reweigh(*slot, slot->archive ? slot->archive->weight() : 0);
  if (slot->error) std::rethrow_exception(slot->error);
  return slot->archive;
}

}  // namespace kiln::archives
