#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "kiln/pipelines/engine/plan/plan.hpp"
#include "kiln/pipelines/engine/store/cache.hpp"

namespace kiln {

/// How a job's outputs came to be as they are.
struct Record {
  std::string id;  ///< See `ids_of`.
  /// The memo's outputs, from the output folder. These need no job to be understood.
  std::vector<std::string> written;
  std::string settings;
  Cache::Key key{};
  Memo memo;

  static auto fields(auto& self) {
    return std::tie(self.id, self.written, self.settings, self.key, self.memo);
  }
};

/// What makes each the same job in the next run: the tool, and where it writes.
std::vector<std::string> ids_of(std::span<const Job> jobs, const Path& folder);

/// From `folder` if it is spelt as lying there, and otherwise absolute.
std::string name_in(const Path& folder, const Path& path);

/// 16 digits that stand for any text in the name of a file.
std::string short_hash(std::string_view text);

/// Where Kiln keeps its own files in an output folder.
inline Path own_folder(const Path& output_folder) { return output_folder / ".kiln"; }

/// The records of an output folder. Each is appended to one file as its job ends, so a run that is
/// killed loses none.
class Ledger {
 public:
  /// Runs of a whole project take turns, and `on_wait` is called if this one has to wait. Other
  /// calls share one ledger, and run together. Throws an `io` error if it cannot be written.
  Ledger(const Plan& plan, bool may_write, const std::function<void()>& on_wait);
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  /// Drops outdated records. If none is left, it removes the folders that it made.
  ~Ledger();

  /// Holds temporaries. What a killed run left there goes with the next one.
  const Path& staging() const { return staging_; }

  std::optional<Record> find(const std::string& id) const;
  std::vector<std::string> ids() const;

  /// The files that the folder's other ledgers have on record.
  std::vector<std::string> written_by_others() const;

  /// Takes a record as `wire::encode` gives it. These change only the file.
  void add(ByteView record);
  void forget(const std::string& id);

 private:
  void lock(bool alone, const std::function<void()>& on_wait);
  void load();
  void close();
  void compact();

  Path path_;
  Path staging_;
  std::vector<Path> made_folders_;
  Descriptor file_;
  bool may_write_;
  bool has_grown_ = false;
  Bytes bytes_;
  size_t whole_bytes_ = 0;  ///< Up to the first damage.
  std::unordered_map<std::string, ByteView> records_;
};

}  // namespace kiln
