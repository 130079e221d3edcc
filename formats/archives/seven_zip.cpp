#include <algorithm>
#include <utility>

#include "kiln/formats/archives/libarchive/cursor.hpp"
#include "kiln/formats/archives/readers.hpp"
#include "kiln/formats/os/load_module.hpp"

namespace kiln::archives {
namespace {

std::unique_ptr<Cursor> open_cursor(const Region& file) {
  static const void* const module = load_module("libarchive", "kiln_cursor_module", "libarchive");
  return static_cast<const CursorModule*>(module)->open(file);
}

/// In a solid block, an entry can only be reached by unpacking all before it. So what is passed on
/// the way is kept in a spool, and no order of reading takes more than two passes.
class SevenZip final : public Archive {
 public:
  explicit SevenZip(const Region& file) : Archive(file, "7z", Winner::last) {
    const std::unique_ptr<Cursor> cursor = open_cursor(file);
    while (const std::optional<Cursor::Header> header = cursor->next()) {
      using Kind = Cursor::Header::Kind;
      if (header->kind == Kind::link) skip(header->name, "it is a link");
      if (header->kind == Kind::file) add(header->name, header->size, records_.size());
      const bool is_too_large = header->size > max_entry_bytes;
      const bool is_wanted = header->kind == Kind::file && header->size > 0 && !is_too_large;
      records_.push_back({total_, header->size, is_wanted, is_too_large});
      total_ += is_wanted ? header->size : 0;
    }
  }

  uint64_t weight() const override {
    constexpr uint64_t usual_dictionary = uint64_t{16} << 20;
    return Archive::weight() + spool_->weight() + std::min(total_, usual_dictionary);
  }

 private:
  struct Record {
    uint64_t offset = 0;  ///< In the spool.
    uint64_t size = 0;
    bool is_pending = false;
    /// Too large or broken. A new cursor gets past it, if it has a block of its own.
    bool is_obstacle = false;
    std::optional<Error> error;
  };

  Packed locate(const Entry& entry) const override {
    const std::lock_guard lock(mutex_);
    const Record& record = records_[entry.record];
    // One who wants a single entry should not pay for the blocks before it.
    const size_t keep_from = std::exchange(is_first_read_, false) ? entry.record : 0;
    while (record.is_pending) advance(keep_from, entry.record);
    if (record.error) throw Error(*record.error);
    return {Region(spool_, record.offset, record.size)};
  }

  /// Settles the next entry that is pending, from `first` to `wanted`.
  void advance(size_t first, size_t wanted) const {
    if (!cursor_ || next_ > wanted) next_ = 0;
    size_t index = std::max(next_, first);
    for (; !records_[index].is_pending; ++index) {
      if (records_[index].is_obstacle) next_ = 0;
    }
    Record& record = records_[index];
    try {
      if (next_ == 0) cursor_ = open_cursor(bytes());
      for (; next_ <= index; ++next_) cursor_->next();
      uint64_t done = 0;
      const bool is_sound = cursor_->read([&](ByteView piece) {
        spool_->write(record.offset + done,
                      piece.first(std::min(piece.size(), record.size - done)));
        done = std::min(done + piece.size(), record.size);
      });
      if (!is_sound || done != record.size) {
        record.error.emplace(ErrorKind::invalid, "the data is damaged: its CRC is wrong");
      }
      record.is_pending = false;
    } catch (const Error& error) {
      cursor_.reset();
      if (error.kind() == ErrorKind::io) throw;
      give_up_block(index, error);
    }
  }

  /// Where in the file a new cursor fails on its way through an entry, if it does.
  std::optional<uint64_t> fault_in(size_t index) const {
    const std::unique_ptr<Cursor> cursor = open_cursor(bytes());
    try {
      for (size_t i = 0; i <= index; ++i) cursor->next();
      cursor->read([](ByteView) {});
      return std::nullopt;
    } catch (const Error&) {
      return cursor->position();
    }
  }

  /// Damage takes the rest of its block with it. libarchive does not say where that ends, so it is
  /// found by bisection, in place of a failed pass for each entry.
  void give_up_block(size_t first, const Error& error) const {
    std::vector<size_t> lost;
    for (size_t i = first; i < records_.size(); ++i) {
      if (records_[i].is_pending) lost.push_back(i);
    }
    const std::optional<uint64_t> fault = fault_in(first);
    if (!fault) return;  // The damage lay in an entry on the way, which a new cursor passes.
    lost.erase(std::partition_point(lost.begin() + 1, lost.end(),
                                    [&](size_t index) { return fault_in(index) == fault; }),
               lost.end());
    for (const size_t index : lost) {
      records_[index] = {.is_obstacle = true, .error = error};
    }
  }

  uint64_t total_ = 0;
  std::shared_ptr<Spool> spool_ = std::make_shared<Spool>();
  mutable std::mutex mutex_;
  mutable std::vector<Record> records_;
  mutable std::unique_ptr<Cursor> cursor_;
  mutable size_t next_ = 0;  ///< The record whose header the cursor reads next.
  mutable bool is_first_read_ = true;
};

}  // namespace

std::unique_ptr<Archive> read_7z(const ArchiveFile& file) {
  return std::make_unique<SevenZip>(file.bytes);
}

}  // namespace kiln::archives
