#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kiln/formats/archives/archive_paths.hpp"
#include "kiln/formats/archives/packed.hpp"
#include "kiln/formats/files/file_source.hpp"
#include "kiln/formats/text/encodings.hpp"

namespace kiln::archives {

/// Throws if so many entries are too many for an index, whatever their names.
void check_entry_count(uint64_t count);

/// The directory of one archive. A format adds its entries, and says where each one's bytes are.
/// Once made, it may be used from any thread.
class Archive {
 public:
  struct Entry : ArchiveEntry {
    size_t record = 0;  ///< The format's own number for it.
  };

  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  virtual ~Archive() = default;

  ArchiveListing listing() const;
  const Entry* find(std::string_view name) const;
  bool has_folder(std::string_view name) const;
  /// As `FileSource::list`. The root's name is empty.
  std::vector<FileSource::Entry> list(std::string_view folder) const;
  /// The file or else the folder whose name differs at most in letter case.
  std::optional<std::string> spelling_of(std::string_view name) const;

  /// Throws if the entry is too large, or cannot be reached.
  Packed packed(const Entry& entry) const;
  /// The name of the file beside the archive that holds the entry, if it is not the archive itself.
  virtual std::optional<std::string> part_of(const Entry& /*entry*/) const { return std::nullopt; }

  /// As `Store::weight`.
  virtual uint64_t weight() const { return bytes_.weight() + index_bytes_; }

 protected:
  /// Which of two entries with one name the format's own engines take.
  enum class Winner { first, last };

  Archive(Region bytes, std::string format, Winner winner)
      : bytes_(std::move(bytes)), format_(std::move(format)), winner_(winner) {}

  const Region& bytes() const { return bytes_; }

  /// Leaves out, with a warning, a name that could lead out of the archive.
  void add(std::string name, uint64_t size, size_t record);
  void skip(std::string_view name, std::string_view reason);
  void warn(std::string text) { warnings_.push_back(std::move(text)); }
  void set_comment(std::string_view text) { comment_ = text; }

 private:
  virtual Packed locate(const Entry& entry) const = 0;
  void charge_for(std::string_view name);

  Region bytes_;
  std::string format_;
  std::string comment_;
  Winner winner_;
  std::vector<Entry> entries_;  ///< With those that a namesake hides.
  std::map<std::string, size_t, std::less<>> by_name_;
  std::unordered_map<std::string, size_t> by_folded_name_;
  std::unordered_map<std::string, std::string> folders_by_folded_name_;
  Warnings warnings_;
  uint64_t index_bytes_ = 0;
};

}  // namespace kiln::archives
