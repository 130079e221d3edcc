#include "kiln/formats/models/fbx/document.hpp"

#include <algorithm>
#include <map>

#include "kiln/core/error.hpp"
#include "kiln/formats/text/encodings.hpp"

namespace kiln::fbx {
namespace {

constexpr int numbers_per_byte = 256;
constexpr int free_numbers = 1 << 24;

/// A property's name, type, label and flags come before its value.
constexpr size_t first_value = 4;

std::string_view property_name(const Record* property) { return property->text(0); }

using ObjectsById = std::map<int64_t, Object*>;

/// Returns false if either end is missing.
bool connect(const Record& connection, const ObjectsById& objects) {
  // The kind says whether the source and the destination are objects or properties.
  const std::string_view kind = connection.text(0);
  if (kind != "OO" && kind != "OP") return true;
  const std::optional<int64_t> from = connection.integer(1);
  const std::optional<int64_t> to = connection.integer(2);
  if (!from || !to) fail(ErrorKind::invalid, "one of its connections lacks an object's ID");
  const auto source = objects.find(*from);
  const auto destination = objects.find(*to);
  if (source == objects.end() || destination == objects.end()) return false;
  source->second->destinations.push_back({destination->second, connection.text(3)});
  destination->second->sources.push_back({source->second, connection.text(3)});
  return true;
}

}  // namespace

Properties::Properties(const Record& owner, const Properties* defaults) : defaults_(defaults) {
  for (const Record& property : owner["Properties70"].children) records_.push_back(&property);
  // Of two with one name, the later counts.
  std::ranges::reverse(records_);
  std::ranges::stable_sort(records_, {}, property_name);
}

const Record& Properties::find(std::string_view name) const {
  static const Record missing;
  const auto found = std::ranges::lower_bound(records_, name, {}, property_name);
  if (found != records_.end() && property_name(*found) == name) return **found;
  return defaults_ != nullptr ? defaults_->find(name) : missing;
}

std::optional<double> Properties::number(std::string_view name) const {
  return find(name).number(first_value);
}

std::optional<int64_t> Properties::integer(std::string_view name) const {
  return find(name).integer(first_value);
}

bool Properties::flag(std::string_view name, bool fallback) const {
  return number(name).value_or(fallback ? 1 : 0) != 0;
}

std::optional<dvec3> Properties::vector(std::string_view name) const {
  const Record& property = find(name);
  const std::optional<double> x = property.number(first_value);
  if (!x) return std::nullopt;
  return dvec3(*x, property.number(first_value + 1).value_or(*x),
               property.number(first_value + 2).value_or(*x));
}

std::string_view Properties::text(std::string_view name) const {
  return find(name).text(first_value);
}

Document::Document(ByteView bytes)
    : tree_(is_binary(bytes) ? parse_binary(bytes) : parse_text(text_of(bytes))),
      settings_(tree_.root["GlobalSettings"], nullptr),
      allowance_(free_numbers + numbers_per_byte * static_cast<double>(bytes.size())) {
  for (const std::string_view section : {"Objects", "Connections"}) {
    if (tree_.root[section].exists()) continue;
    fail(ErrorKind::invalid, "the FBX file is truncated or empty: it has no {}", section);
  }
  read_header();
  read_objects();
}

void Document::read_header() {
  const Record& header = tree_.root["FBXHeaderExtension"];
  is_from_blender_ = header["Creator"].text().starts_with("Blender");
  // Since the SDK of 2019.5, a file may opt in to a coarser tick.
  const bool has_new_ticks = header["FBXHeaderVersion"].integer() >= 1004 &&
                             header["OtherFlags"]["TCDefinition"].integer().value_or(127) != 127;
  ticks_per_second_ = has_new_ticks ? 141'120'000 : 46'186'158'000;
}

void Document::read_objects() {
  // Both lists are pointed into, so neither may move as it grows.
  const std::vector<Record>& definitions = tree_.root["Definitions"].children;
  const std::vector<Record>& records = tree_.root["Objects"].children;
  templates_.reserve(definitions.size());
  objects_.reserve(records.size() + 1);

  std::map<std::string_view, const Properties*> defaults;
  for (const Record& definition : definitions) {
    defaults[definition.text()] = &templates_.emplace_back(definition["PropertyTemplate"], nullptr);
  }
  static const Record implied;
  ObjectsById by_id{{0, &objects_.emplace_back(Object{implied, "Model"})}};
  for (const Record& record : records) {
    const std::optional<int64_t> id = record.integer();
    if (!id) continue;
    Object& object = objects_.emplace_back(
        Object{record, record.name, record.text(2), {record, defaults[record.name]}});
    if (!by_id.emplace(*id, &object).second) has_bad_ids_ = true;
  }
  for (const Record& connection : tree_.root["Connections"].children) {
    if (!connect(connection, by_id)) has_bad_ids_ = true;
  }
}

std::vector<Link> Document::links(const Object& object, std::string_view type) const {
  std::vector<Link> found;
  spend(object.sources.size());
  for (const Link& link : object.sources) {
    if (link.object->type != type) continue;
    spend(link.object->record.children.size());  // The caller will search them.
    found.push_back(link);
  }
  return found;
}

std::vector<const Object*> Document::sources(const Object& object, std::string_view type,
                                             std::string_view subtype) const {
  std::vector<const Object*> found;
  for (const auto& [source, property] : links(object, type)) {
    if (property.empty() && (subtype.empty() || source->subtype == subtype))
      found.push_back(source);
  }
  return found;
}

std::string Document::decode(std::string_view stored) const {
  constexpr std::array<std::pair<std::string_view, char>, 3> escapes{
      {{"&quot;", '"'}, {"&cr;", '\r'}, {"&lf;", '\n'}}};
  spend(stored.size());
  if (!is_text()) return decode_name(stored);
  std::string plain;
  while (!stored.empty()) {
    const auto escape = std::ranges::find_if(
        escapes, [&](const auto& each) { return stored.starts_with(each.first); });
    plain += escape != escapes.end() ? escape->second : stored.front();
    stored.remove_prefix(escape != escapes.end() ? escape->first.size() : 1);
  }
  return decode_name(plain);
}

std::string Document::name_of(const Object& object) const {
  // It is "Class::name" in text, and "name\0\1Class" in binary.
  const std::string_view stored = object.record.text(1);
  if (!is_text()) return decode(stored.substr(0, stored.find('\0')));
  const size_t colons = stored.find("::");
  return decode(colons == std::string_view::npos ? stored : stored.substr(colons + 2));
}

void Document::spend(double numbers) const {
  allowance_ -= numbers;
  if (allowance_ >= 0) return;
  fail(ErrorKind::limit,
       "its meshes and clips come to more than {} numbers for each byte of the file",
       numbers_per_byte);
}

}  // namespace kiln::fbx
