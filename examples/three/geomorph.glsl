// Morphs, skins and blends a vertex of a mesh that has the glTF extension KILN_mrm.
// GLSL ES 3.00 or GLSL 3.30. This file stands alone: copy it into an engine.

// Parts that are drawn by different programs must still agree on their junctions.
invariant gl_Position;

// The engine defines these four. A `column` is 0 for the position and 1 for the normal.
int mrmTargetCount();
float mrmTargetWeight(int target);
vec3 mrmTargetOffset(int target, int point, int column);
mat4 mrmJoint(int joint);  // Its global matrix times its inverse bind matrix.

// RGBA32F and 4096 wide, read as one run of texels. A pair is one texel: (start, end).
// A point is `columns` texels: its position, normal and tangent, then its influences as
// (joint, weight, joint, weight), then any other attributes.
uniform highp sampler2D mrmData;

struct MrmDraw {
  int points;      // The texel at which the mesh's point array begins.
  int columns;
  int influences;  // Bones to a point: an even number, and 0 for a rigid mesh.
  int pairs;       // The texel at which the level's pairs begin.
  int pairCount;
  float blend;
  mat4 bindShape;  // Applied before the skin. In glTF it is the identity.
};

// The directions are not normalised.
struct MrmVertex {
  vec3 position;
  vec3 normal;
  vec4 tangent;
};

vec4 mrmTexel(int at) {
  return texelFetch(mrmData, ivec2(at & 4095, at >> 12), 0);
}

vec4 mrmColumn(MrmDraw draw, int point, int column) {
  return mrmTexel(draw.points + point * draw.columns + column);
}

// The points that an index stands for: a slot's pair, or else itself twice.
ivec2 mrmEnds(MrmDraw draw, int index) {
  return index < draw.pairCount ? ivec2(mrmTexel(draw.pairs + index).xy) : ivec2(index);
}

// Exact at 0, at 1 and between equal ends, none of which mix() promises.
vec4 mrmBlend(vec4 start, vec4 end, float t) {
  return mix((1.0 - t) * start + t * end, start, equal(start, end));
}

MrmVertex mrmPose(MrmDraw draw, int point) {
  vec3 position = mrmColumn(draw, point, 0).xyz;
  vec3 normal = mrmColumn(draw, point, 1).xyz;
  vec4 tangent = mrmColumn(draw, point, 2);
  for (int target = 0; target < mrmTargetCount(); ++target) {
    float weight = mrmTargetWeight(target);
    if (weight == 0.0) continue;
    position += weight * mrmTargetOffset(target, point, 0);
    normal += weight * mrmTargetOffset(target, point, 1);
  }
  if (draw.influences == 0) return MrmVertex(position, normal, tangent);

  mat4 skin = mat4(0);
  for (int i = 0; 2 * i < draw.influences; ++i) {
    vec4 two = mrmColumn(draw, point, 3 + i);
    if (two.y != 0.0) skin += two.y * mrmJoint(int(two.x));
    if (two.w != 0.0) skin += two.w * mrmJoint(int(two.z));
  }
  skin *= draw.bindShape;
  return MrmVertex((skin * vec4(position, 1)).xyz, mat3(skin) * normal,
                   vec4(mat3(skin) * tangent.xyz, tangent.w));
}

// Pass gl_VertexID. Posing both ends first needs no blending of bone lists.
MrmVertex mrmVertex(MrmDraw draw, int index) {
  ivec2 ends = mrmEnds(draw, index);
  MrmVertex start = mrmPose(draw, ends.x);
  if (ends.x == ends.y || draw.blend == 0.0) return start;
  MrmVertex end = mrmPose(draw, ends.y);
  vec4 tangent = mrmBlend(start.tangent, end.tangent, draw.blend);
  return MrmVertex(mrmBlend(start.position.xyzz, end.position.xyzz, draw.blend).xyz,
                   mrmBlend(start.normal.xyzz, end.normal.xyzz, draw.blend).xyz,
                   vec4(tangent.xyz, tangent.w < 0.0 ? -1.0 : 1.0));
}

// A column that no pose changes, such as UVs or a colour.
vec4 mrmAttribute(MrmDraw draw, int index, int column) {
  ivec2 ends = mrmEnds(draw, index);
  return mrmBlend(mrmColumn(draw, ends.x, column), mrmColumn(draw, ends.y, column), draw.blend);
}
