// The fog volume on the GPU, against the same voxels as the browser reads them from the PNG atlas.
import { Data3DTexture, RepeatWrapping } from "three";

import { loadFiltered, runShader } from "./drawing.js";
import { BAKED, DEMO, largest, mean, Picture } from "./pictures.js";

const SIZE = 64;
const SIDE = 192;

/**
 * A slanted cut, which passes the volume's ends on every axis.
 *
 * @type {(x: number, y: number) => number[]}
 */
const cut = (x, y) => [1.5 * x - 0.3, 1.4 * y + 0.1, 0.7 * x + 0.6 * y + 0.2];
const CUT_GLSL = "vec3(1.5 * at.x - 0.3, 1.4 * at.y + 0.1, 0.7 * at.x + 0.6 * at.y + 0.2)";

/**
 * Trilinear, and repeating.
 *
 * @param {Picture} atlas
 * @param {number[]} place
 */
function densityAt(atlas, place) {
  const columns = atlas.width / SIZE;
  const at = place.map((share) => (share + 1) * SIZE - 0.5);
  let density = 0;
  for (let corner = 0; corner < 8; corner++) {
    const voxel = at.map((along, axis) => Math.floor(along) + ((corner >> axis) & 1));
    const weight = voxel.reduce((all, index, axis) => all * (1 - Math.abs(at[axis] - index)), 1);
    const [x, y, z] = voxel.map((index) => index % SIZE);
    density += weight * atlas.at((z % columns) * SIZE + x, Math.floor(z / columns) * SIZE + y)[0];
  }
  return density;
}

export async function measure() {
  const map = await loadFiltered(BAKED + "smoke.ktx2");
  if (!(map instanceof Data3DTexture)) throw new Error("three.js took it for no volume");
  map.wrapS = map.wrapT = map.wrapR = RepeatWrapping;
  const source = `uniform sampler3D map;
    vec4 pixel(vec2 at) { return vec4(texture(map, ${CUT_GLSL}).rrr, 1); }`;
  const drawn = runShader(source, { map }, SIDE).show("The volume");

  const atlas = await Picture.load(DEMO + "fog/smoke.png");
  const expected = Picture.of(SIDE, SIDE, (x, y) =>
    Array(3).fill(densityAt(atlas, cut((x + 0.5) / SIDE, (y + 0.5) / SIDE))),
  ).show("The atlas");

  const dense = mean(drawn.map(([density]) => Number(density > 0.5)));
  return [
    {
      what: "worst pixel, in 8-bit steps",
      value: 255 * largest(drawn.differences(expected)),
      most: 1,
    },
    { what: "the dense share, against a coverage of 0.35", value: dense, least: 0.3, most: 0.4 },
  ];
}
