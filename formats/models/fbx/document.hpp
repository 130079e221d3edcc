#pragma once

#include <glm/vec3.hpp>
#include <string>

#include "kiln/formats/models/fbx/record.hpp"

namespace kiln::fbx {

using glm::dvec3;

/// The `P` records of an object, over those of its class's template.
class Properties {
 public:
  Properties() = default;
  Properties(const Record& owner, const Properties* defaults);

  /// Its own, sorted by name.
  std::span<const Record* const> records() const { return records_; }

  std::optional<double> number(std::string_view name) const;
  std::optional<int64_t> integer(std::string_view name) const;
  bool flag(std::string_view name, bool fallback = false) const;
  /// A single number fills all three places.
  std::optional<dvec3> vector(std::string_view name) const;
  std::string_view text(std::string_view name) const;

 private:
  const Record& find(std::string_view name) const;

  std::vector<const Record*> records_;
  const Properties* defaults_ = nullptr;
};

struct Object;

/// The far end of a connection.
struct Link {
  const Object* object = nullptr;
  std::string_view property;  ///< Of the connection's destination, if it leads to one.
};

struct Object {
  const Record& record;
  std::string_view type;     ///< Such as Model or Deformer.
  std::string_view subtype;  ///< Such as LimbNode or Cluster.
  Properties properties;
  /// In the file's order. A child is a source of its parent, as a material is of its model.
  std::vector<Link> sources, destinations;
};

/// The objects of a file, and how they are connected.
class Document {
 public:
  explicit Document(ByteView bytes);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  int version() const { return tree_.version; }
  bool is_text() const { return tree_.is_text; }
  bool is_from_blender() const { return is_from_blender_; }
  /// Whether a connection names an object that is not there, or two objects have one ID.
  bool has_bad_ids() const { return has_bad_ids_; }
  double ticks_per_second() const { return ticks_per_second_; }
  const Properties& settings() const { return settings_; }

  /// The first is the root of the scene, a Model that the file only implies.
  std::span<const Object> objects() const { return objects_; }
  /// The object's sources of one type.
  std::vector<Link> links(const Object& object, std::string_view type) const;
  /// Those that are connected to the object itself, and not to a property. An empty subtype is any.
  std::vector<const Object*> sources(const Object& object, std::string_view type,
                                     std::string_view subtype = {}) const;

  /// A string of the file, as UTF-8.
  std::string decode(std::string_view stored) const;
  std::string name_of(const Object& object) const;

  template <class Number>
  std::vector<Number> numbers(const Record& record) const {
    spend(record.array() != nullptr ? record.array()->count : record.values.size());
    return record.numbers<Number>();
  }

  /// Counts numbers read or made, and throws once there are too many for the file's size. Objects
  /// can be shared and keys can repeat, so a small file could otherwise ask for any amount of work.
  void spend(double numbers) const;

 private:
  void read_header();
  void read_objects();

  Tree tree_;
  Properties settings_;
  std::vector<Properties> templates_;
  std::vector<Object> objects_;
  double ticks_per_second_ = 0;
  bool is_from_blender_ = false;
  bool has_bad_ids_ = false;
  mutable double allowance_;
};

}  // namespace kiln::fbx
