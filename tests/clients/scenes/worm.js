// A model with all that the demo's figure lacks: six bones to a vertex, morphed normals, tangents,
// colours, three UV sets, several primitives and rigid parts. It is closed, and 2 units tall.

export const BONES = 6;
const COLUMNS = 20;

/**
 * Every bone moves every point.
 *
 * @param {number} y
 */
export function weightsAt(y) {
  const weights = Array.from({ length: BONES }, (_, bone) => 1 / (1 + 6 * (y - 0.37 * bone) ** 2));
  const sum = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / sum);
}

/**
 * A point of a lumpy ellipsoid that stands on the origin.
 *
 * @param {number} u Round it.
 * @param {number} v From bottom to top.
 * @param {number} size
 */
function pointAt(u, v, size) {
  const [cos, sin] = [Math.cos, Math.sin].map((f) => f(2 * Math.PI * (u % 1)));
  const [ring, up] = [v % 1 === 0 ? 0 : Math.sin(Math.PI * v), -Math.cos(Math.PI * v)];
  const radius = size * ring * (0.35 + 0.05 * Math.sin(14 * v + 3 * cos));
  const length = Math.hypot(ring, 0.35 * up);
  const weights = weightsAt(1 + up);
  return {
    POSITION: [radius * sin, size * (1 + up), radius * cos],
    NORMAL: [ring * sin, 0.35 * up, ring * cos].map((value) => value / length),
    TANGENT: [cos, 0, -sin, 1],
    TEXCOORD_0: [u, v],
    TEXCOORD_1: [2 * v, u - 0.5],
    TEXCOORD_2: [v * v, 0.5 * u],
    COLOR_0: [0.7 + 0.3 * ring * sin, 0.4 + 0.6 * v, 0.7 + 0.3 * ring * cos, 1 - 0.4 * v],
    JOINTS_0: [0, 1, 2, 3],
    JOINTS_1: [4, 5, 0, 0],
    WEIGHTS_0: weights.slice(0, 4),
    WEIGHTS_1: [...weights.slice(4), 0, 0],
    offset: [0.5 * radius * sin, 0.2 * size * ring, 0],
    normalOffset: [0.3 * ring * sin, 0.2 * ring, 0],
  };
}

/**
 * @param {(bytes: Uint8Array) => string} uriOf
 * @param {Uint8Array[]} pictures PNG files of a colour and of normals.
 * @returns {object} A glTF.
 */
export function wormGltf(uriOf, pictures) {
  /** @type {Record<"buffers" | "bufferViews" | "accessors", object[]>} */
  const data = { buffers: [], bufferViews: [], accessors: [] };
  /** @type {(rows: number[][], isInteger?: boolean) => number} */
  const add = (rows, isInteger = false) => {
    const { buffer, byteLength } = new (isInteger ? Uint16Array : Float32Array)(rows.flat());
    const at = data.buffers.push({ uri: uriOf(new Uint8Array(buffer)), byteLength }) - 1;
    data.bufferViews.push({ buffer: at, byteLength });
    const type = { 1: "SCALAR", 16: "MAT4" }[rows[0].length] ?? `VEC${rows[0].length}`;
    const componentType = isInteger ? 5123 : 5126;
    data.accessors.push({ bufferView: at, componentType, count: rows.length, type });
    return at;
  };

  /** @type {(from: number, to: number, material: number, omit: RegExp, size?: number) => object} */
  const band = (from, to, material, omit, size = 1) => {
    const rows = Math.ceil(32 * size * (to - from)) + 4;
    /** @type {Record<string, number[]>[]} */
    const points = [];
    const corners = [];
    for (let row = 0; row <= rows; row++) {
      for (let column = 0; column <= COLUMNS; column++) {
        const at = points.push(pointAt(column / COLUMNS, from + (to - from) * (row / rows), size));
        const above = at + COLUMNS + 1;
        if (row < rows && column < COLUMNS)
          corners.push(at - 1, at, above, at - 1, above, above - 1);
      }
    }
    /** @param {string} name */
    const column = (name) =>
      add(
        points.map((point) => point[name]),
        name.startsWith("JOINTS"),
      );
    const names = Object.keys(points[0]).filter((name) => /^[A-Z]/.test(name) && !omit.test(name));
    return {
      attributes: Object.fromEntries(names.map((name) => [name, column(name)])),
      targets: [{ POSITION: column("offset"), NORMAL: column("normalOffset") }],
      indices: add(
        corners.map((corner) => [corner]),
        true,
      ),
      material,
    };
  };

  const joints = Array.from({ length: BONES }, (_, bone) => bone);
  const inverseBinds = joints.map((bone) => [
    1,
    0,
    0,
    0,
    0,
    1,
    0,
    0,
    0,
    0,
    1,
    0,
    0,
    -0.37 * bone,
    0,
    1,
  ]);
  const bends = [0, 0.06, -0.1].map((sin) => [0, 0, sin, Math.sqrt(1 - sin * sin)]);
  const textures = {
    pbrMetallicRoughness: {
      baseColorTexture: { index: 0 },
      metallicFactor: 0,
      roughnessFactor: 0.5,
    },
    normalTexture: { index: 1 },
  };
  return {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_clearcoat"],
    scenes: [{ nodes: [0, BONES, BONES + 1] }],
    nodes: [
      ...joints.map((bone) => ({
        name: `bone${bone}`,
        translation: bone > 0 ? [0, 0.37, 0] : [0.25, 0, 0],
        children: bone + 1 < BONES ? [bone + 1] : [BONES + 2, BONES + 3],
      })),
      { name: "lower", mesh: 0, skin: 0 },
      { name: "upper", mesh: 1, skin: 0 },
      { name: "left", mesh: 2, translation: [-0.35, -0.1, 0] },
      { name: "right", mesh: 2, translation: [0.35, -0.1, 0], scale: [1, 1.2, 1.5] },
    ],
    meshes: [
      [band(0, 0.25, 0, /^$/), band(0.25, 0.5, 1, /^$/)],
      [band(0.5, 1, 2, /TANGENT/)],
      [band(0, 1, 0, /JOINTS|WEIGHTS|COLOR|TEXCOORD_[12]/, 0.25)],
    ].map((primitives) => ({ primitives, extras: { targetNames: ["swell"] } })),
    skins: [{ joints, inverseBindMatrices: add(inverseBinds) }],
    animations: [
      {
        name: "Walk",
        samplers: [{ input: add([[0], [0.2], [0.43]]), output: add(bends) }],
        channels: joints.map((node) => ({ sampler: 0, target: { node, path: "rotation" } })),
      },
    ],
    materials: [
      textures,
      { ...textures, alphaMode: "BLEND", occlusionTexture: { index: 0, texCoord: 1 } },
      {
        ...textures,
        emissiveFactor: [0.2, 0.4, 0.8],
        emissiveTexture: { index: 0, texCoord: 2 },
        extensions: {
          KHR_materials_clearcoat: { clearcoatFactor: 1, clearcoatRoughnessFactor: 0.4 },
        },
      },
    ],
    textures: [{ source: 0 }, { source: 1 }],
    images: pictures.map((bytes) => ({ uri: uriOf(bytes), mimeType: "image/png" })),
    ...data,
  };
}
