#include "kiln/pipelines/engine/store/log_entries.hpp"

#include "kiln/formats/bytes/wire.hpp"

namespace kiln {

size_t LogEntries::load(Bytes bytes) {
  constexpr size_t small_entry = 400;
  if (latest_.empty()) latest_.reserve(bytes.size() / small_entry);
  ByteReader reader(storage_.emplace_back(std::move(bytes)), "the build log");
  while (const std::optional<ByteView> message = wire::unseal(reader)) {
    ByteReader parts(*message, "the build log");
    const std::string_view id = text_of(parts.take(parts.u32()));
    latest_[id] = *message;
    if (parts.remaining() == 0) latest_.erase(id);
  }
  return reader.position();
}

void LogEntries::import_version_1(ByteView bytes) {
  using Names = std::vector<std::string>;
  using Files = std::vector<BakeTrace::File>;
  // Its id, what it wrote, its settings and key, then what it read, missed and wrote.
  using Record = std::tuple<std::string, Names, std::string, ContentHash, Files, Names, Files>;
  LogEntries old;
  old.load({bytes.begin(), bytes.end()});
  for (const auto& entry : old.latest_) {
    const auto record = wire::decode<Record>(entry.second);
    // Its source is not known, so the folder stands for one that exists.
    const JobOutcome outcome{
        .trace = {.outputs = std::get<6>(record)}, .written = std::get<1>(record), .source = "."};
    put(std::get<0>(record), &outcome);
  }
}

ByteView LogEntries::put(const std::string& id, const JobOutcome* outcome) {
  load(wire::seal(outcome != nullptr ? wire::encode(std::tie(id, *outcome)) : wire::encode(id)));
  return storage_.back();
}

std::optional<JobOutcome> LogEntries::find(std::string_view id, Part part) const {
  const auto found = latest_.find(id);
  if (found == latest_.end()) return std::nullopt;
  const ByteView bytes = found->second.subspan(sizeof(uint32_t) + id.size());
  if (part == Part::all) return wire::decode<JobOutcome>(bytes);
  std::optional<JobOutcome> outcome = JobOutcome();
  auto fields = JobOutcome::first_fields(*outcome);
  ByteReader reader(bytes, "the build log");
  wire::get(reader, fields);
  return outcome;
}

}  // namespace kiln
