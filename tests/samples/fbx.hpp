#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kiln/core/bytes.hpp"

namespace kiln::samples {

/// An FBX 7 file in the making, which can be written as text or in any of the binary forms.
class Fbx {
 public:
  using Id = int64_t;
  using Ints = std::vector<int32_t>;
  using Doubles = std::vector<double>;
  using Value = std::variant<int64_t, double, std::string, Bytes, Ints, std::vector<int64_t>,
                             std::vector<float>, Doubles>;

  struct Record {
    std::string name;
    std::vector<Value> values;
    std::vector<Record> children;
  };
  using Records = std::vector<Record>;

  struct Property {
    std::string name;
    std::vector<Value> values;
    std::string flags;
  };
  using Properties = std::vector<Property>;

  /// The bits of KeyAttrFlags.
  enum Flags : int32_t {
    step = 0x2,
    step_next = 0x102,
    linear = 0x4,
    automatic = 0x108,
    tcb = 0x208,
    cubic = 0x408,
    clamped = 0x6108,
    weighted = 0x3000408,
  };

  struct Key {
    double seconds = 0;
    float value = 0;
    Flags flags = linear;
    /// The slopes at both ends of the way to the next key, and their weights. For `tcb`, the first
    /// three are its tension, continuity and bias.
    std::array<float, 4> data{};
  };

  struct Form {
    int version = 7400;
    bool is_text = false;
    bool is_deflated = false;
    bool is_big_endian = false;
  };

  static constexpr Id root = 0;

  std::string creator = "Kiln's tests";
  Properties settings;
  /// The template of all models.
  Properties model_defaults;
  bool has_new_ticks = false;

  /// An object, which is connected to `parent`, or to one property of that.
  Id add(const std::string& type, const std::string& name, const std::string& subtype,
         std::optional<Id> parent, const Properties& properties = {}, Records records = {},
         const std::string& parent_property = {});
  void connect(Id source, Id destination, const std::string& property = {});
  /// One of an object's records, which is added if it is missing.
  Record& record(Id object, const std::string& name);

  Id model(const std::string& name, Id parent = root, const Properties& properties = {});
  Id mesh(Id model, Doubles vertices, const std::vector<Ints>& polygons, Records layers = {});
  /// With corners at 1 on each axis.
  Id triangle(Id model, Records layers = {});
  /// `element` is such as "UV", and the rest are its records.
  static Record layer(const std::string& element, const std::string& mapping, Records records,
                      int64_t number = 0);

  Id cluster(Id skin, Id bone, Ints vertices, Doubles weights, Doubles transform);
  /// A BlendShapeChannel with a deformer of its own, and no shapes yet.
  Id blend_channel(Id mesh, const std::string& name, Doubles full_weights, double percent = 0);
  Id shape(Id channel, const std::string& name, Ints vertices, Doubles offsets);
  Id texture(Id material, const std::string& property, const std::string& path,
             const Properties& properties = {});

  /// Returns the take's first layer, whose ID is one more than its own.
  Id take(const std::string& name, double start, double stop);
  /// Keys one channel of a property, such as "X". Returns the curve.
  Id animate(Id layer, Id object, const std::string& property, const std::string& channel,
             const std::vector<Key>& keys);

  Bytes bytes(Form form) const;

 private:
  int64_t ticks(double seconds) const;
  Records sections(Form form) const;

  Records objects_;
  Records connections_;
};

/// A skinned, morphed and textured arm with two takes, which uses most of what the format has.
/// `picture` is embedded.
Fbx fbx_arm(ByteView picture);

}  // namespace kiln::samples
