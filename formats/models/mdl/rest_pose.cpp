#include "kiln/formats/models/mdl/rest_pose.hpp"

#include <glm/gtc/packing.hpp>
#include <glm/gtc/quaternion.hpp>

#include <cmath>

namespace kiln::studio {
namespace {

constexpr int64_t most_bones = 256;

/// Of an animation.
constexpr uint32_t additive_flag = 0x4;
constexpr uint32_t empty_flag = 0x20;
constexpr uint32_t frame_by_frame_flag = 0x40;

/// Of a bone's track.
constexpr uint8_t fixed_position = 0x1;
constexpr uint8_t fixed_rotation48 = 0x2;
constexpr uint8_t moving_position = 0x4;
constexpr uint8_t moving_rotation = 0x8;
constexpr uint8_t fixed_rotation64 = 0x20;

struct Placement {
  glm::vec3 position{};
  glm::quat rotation{1, 0, 0, 0};
};

/// x, y and z in these many bits each, and then the sign of w.
glm::quat unpack_rotation(uint64_t packed, std::array<int, 3> bits) {
  glm::vec3 axis{};
  for (int i = 0; i < 3; ++i) {
    const uint64_t field = packed & ((uint64_t{1} << bits[i]) - 1);
    axis[i] = std::ldexp(static_cast<float>(field), 1 - bits[i]) - 1;
    packed >>= bits[i];
  }
  const float w = std::sqrt(std::max(1 - dot(axis, axis), 0.0F));
  return {(packed & 1) != 0 ? -w : w, axis};
}

/// Each axis has the offset of its runs of values, or 0. A run starts with two counts.
glm::vec3 first_values(const Record& offsets) {
  glm::vec3 values{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto offset = offsets.at<int16_t>(int64_t{2} * axis);
    if (offset > 0) values[axis] = offsets.after(offset).at<int16_t>(2);
  }
  return values;
}

void read_track(const Record& track, const Record& bone, Placement& placement) {
  const auto flags = track.at<uint8_t>(1);
  Record data = track.after(4);
  if ((flags & fixed_rotation64) != 0) {
    placement.rotation = unpack_rotation(data.at<uint64_t>(0), {21, 21, 21});
    data = data.after(8);
  } else if ((flags & fixed_rotation48) != 0) {
    const uint64_t packed = data.at<uint32_t>(0) | uint64_t{data.at<uint16_t>(4)} << 32;
    placement.rotation = unpack_rotation(packed, {16, 16, 15});
    data = data.after(6);
  } else if ((flags & moving_rotation) != 0) {
    placement.rotation = glm::quat(bone.vec3(60) + first_values(data) * bone.vec3(84));
    data = data.after(6);
  }
  if ((flags & fixed_position) != 0) {
    for (int axis = 0; axis < 3; ++axis) {
      placement.position[axis] = glm::unpackHalf1x16(data.at<uint16_t>(int64_t{2} * axis));
    }
  } else if ((flags & moving_position) != 0) {
    placement.position += first_values(data) * bone.vec3(72);
  }
}

/// False if the frame is stored in a way that is not read, or in another file.
bool read_first_frame(const Record& header, const Records& bones, std::vector<Placement>& pose) {
  const Records sequences = Records::of(header, 188, 212, "sequence");
  const Records animations = Records::of(header, 180, 100, "animation");
  if (sequences.size() == 0 || animations.size() == 0) return true;
  const Record animation = animations[sequences[0].follow(60).at<int16_t>(0)];
  const auto flags = animation.at<uint32_t>(12);
  if ((flags & (additive_flag | empty_flag)) != 0) return true;
  // The number of a block of the .ani file, or 0, and an offset.
  const Record place = animation.at(84) != 0 ? animation.follow(80) : animation.after(52);
  if ((flags & frame_by_frame_flag) != 0 || place.at(0) != 0) return false;
  Record track = animation.after(place.at(4));
  for (int64_t i = 0; i < bones.size() && track.at<uint8_t>(0) < bones.size(); ++i) {
    const auto bone = track.at<uint8_t>(0);
    read_track(track, bones[bone], pose[bone]);
    if (track.at<int16_t>(2) == 0) break;
    track = track.after(track.at<int16_t>(2));
  }
  return true;
}

glm::mat4 inverse_bind_of(const Record& bone) {
  glm::mat4 matrix(1);
  for (int i = 0; i < 12; ++i) matrix[i % 4][i / 4] = bone.at<float>(96 + int64_t{4} * i);
  return matrix;
}

}  // namespace

std::vector<glm::mat4> rest_pose(const Record& header, Warnings& warnings) {
  if ((header.at<uint32_t>(152) & static_prop_flag) != 0) return {};
  const Records bones = Records::of(header, 156, 216, "bone").at_most(most_bones);
  std::vector<Placement> pose(bones.size());
  for (int64_t i = 0; i < bones.size(); ++i) {
    pose[i] = {bones[i].vec3(32), {bones[i].at<float>(56), bones[i].vec3(44)}};
  }
  if (!read_first_frame(header, bones, pose)) {
    warnings.emplace_back(
        "Kiln cannot read its first frame, so it stands as it was modelled, with the usual quarter "
        "turn");
    return std::vector(bones.size(),
                       glm::mat4({0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}));
  }
  std::vector<glm::mat4> matrices(bones.size());
  for (int64_t i = 0; i < bones.size(); ++i) {
    matrices[i] = mat4_cast(pose[i].rotation);
    matrices[i][3] = {pose[i].position, 1};
    const int32_t parent = bones[i].at(4);
    if (parent >= i) fail(ErrorKind::invalid, "bone {} comes before its parent", i);
    if (parent >= 0) matrices[i] = matrices[parent] * matrices[i];
  }
  for (int64_t i = 0; i < bones.size(); ++i) matrices[i] *= inverse_bind_of(bones[i]);
  return matrices;
}

}  // namespace kiln::studio
