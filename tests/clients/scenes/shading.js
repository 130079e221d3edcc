// The GLSL in docs/shading.md, against lib/runtime/shading.hpp on the same baked files.
import { Vector3 } from "three";

import { splitFaces } from "../../../examples/three/environment.js";
import { ktx2, loadFiltered, runShader } from "./drawing.js";
import { BAKED, DEMO, largest, mean, relativeError } from "./pictures.js";

/**
 * @typedef {Record<"color" | "normal" | "view" | "shaded" | "irradiance", number[]> &
 *   Record<"metallic" | "roughness", number>} Surface
 */

export async function measure() {
  const manual = await (await fetch("/docs/shading.md")).text();
  const glsl = [...manual.matchAll(/```glsl(.*?)```/gs)].map((block) => block[1]).join("");
  /** @type {Surface[]} */
  const surfaces = await (await fetch(BAKED + "shaded.json")).json();
  const radiance = await ktx2.loadAsync(DEMO + "skies/noon.ktx2");
  const uniforms = {
    radianceMap: splitFaces(radiance),
    irradianceMap: splitFaces(await ktx2.loadAsync(DEMO + "skies/noon_diffuse.ktx2")),
    brdfTable: await loadFiltered(DEMO + "skies/brdf.ktx2"),
    lastMip: radiance.mipmaps.length - 1,
    sh: (await (await fetch(DEMO + "skies/noon_sh.json")).json()).coefficients.flat(),
    surfaces: surfaces
      .flatMap(({ color, metallic, roughness, normal, view }) => [
        color,
        [metallic, roughness, 0],
        normal,
        view,
      ])
      .map((triple) => new Vector3(...triple)),
  };

  // A column for each surface: shaded in the upper row, and its irradiance in the lower.
  const listed = `${glsl}
    uniform vec3 surfaces[${4 * surfaces.length}];
    vec4 pixel(vec2 at) {
      int i = 4 * int(gl_FragCoord.x);
      vec3 color = surfaces[i], finish = surfaces[i + 1], normal = surfaces[i + 2], view = surfaces[i + 3];
      return vec4(at.y < 0.5 ? shade(color, finish.x, finish.y, normal, view) : irradianceFrom(normal), 1);
    }`;
  const drawn = runShader(listed, uniforms, surfaces.length, 2);
  const shaded = surfaces.map((surface, x) => relativeError(drawn.at(x, 0), surface.shaded));
  const diffuse = surfaces.map((surface, x) => relativeError(drawn.at(x, 1), surface.irradiance));

  const spheres = `${glsl}
    vec4 pixel(vec2 at) {
      vec2 cell = floor(at * vec2(6, 2));
      vec2 n = (fract(at * vec2(6, 2)) - 0.5) * vec2(2.1, -2.1);
      if (length(n) > 1.0) return vec4(0);
      vec3 normal = vec3(n, sqrt(1.0 - dot(n, n)));
      return vec4(shade(vec3(0.9, 0.6, 0.2), 1.0 - cell.y, cell.x / 5.0, normal, vec3(0, 0, 1)), 1);
    }`;
  runShader(spheres, uniforms, 768, 256).show("The manual's shader", 0.5);

  return [
    { what: "shade, mean", value: mean(shaded), most: 0.001 },
    { what: "shade, worst surface", value: largest(shaded), most: 0.01 },
    { what: "irradianceFrom, worst surface", value: largest(diffuse), most: 1e-4 },
  ];
}
