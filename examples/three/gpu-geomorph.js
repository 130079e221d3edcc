// Plays what kiln-mrm bakes, in the vertex shader. Characters share a file's buffers, texture and
// materials, and each has its own pose, morph weights and detail. docs/players.md is the manual.
import { AttachedBindMode, BufferAttribute, SkinnedMesh } from "three";

import { adaptMaterial, DRAW_LOCATION, loadShader, packParts } from "./geomorph-material.js";
import { findPrimitives, levelAt, readParts } from "./mrm.js";
import { followPose, measureReach } from "./posed-bounds.js";

/** @import { Material, Mesh, Skeleton, Texture, WebGLRenderer } from "three" */
/** @import { Character, Part } from "./mrm.js" */
/** @import { Reach } from "./posed-bounds.js" */

/** @typedef {{texture: Texture, headers: number[], reach: Reach}} Shared */

/** @type {WeakMap<Part, Shared>} */
const sharedParts = new WeakMap();

/**
 * Gives the loader's geometries all their levels. Between draws they are set to level 0, so ray
 * casts, and clones that nobody plays, still see the source.
 *
 * @param {Part[]} parts All of a file.
 */
function share(parts) {
  const { texture, headers } = packParts(parts);
  for (const [part, own] of headers) {
    sharedParts.set(part, { texture, headers: own, reach: measureReach(part) });
    part.geometries.forEach((geometry, primitive) => {
      geometry.dispose(); // In case it has been drawn with its former indices.
      geometry.setIndex(new BufferAttribute(part.indices[primitive], 1));
      geometry.setDrawRange(...part.levels[0].draws[primitive]);
      geometry.addEventListener("dispose", () => texture.dispose());
    });
  }
}

/**
 * SkeletonUtils.clone gives each mesh a skeleton of its own, which is then updated and uploaded.
 *
 * @param {SkinnedMesh[]} meshes
 */
function shareSkeletons(meshes) {
  /** @type {Skeleton[]} */
  const kept = [];
  for (const mesh of meshes) {
    const { bones, boneInverses } = mesh.skeleton;
    const same = kept.find(
      (other) =>
        other.boneInverses === boneInverses && other.bones.every((bone, i) => bone === bones[i]),
    );
    if (!same) kept.push(mesh.skeleton);
    else if (same !== mesh.skeleton) {
      mesh.skeleton.dispose();
      mesh.skeleton = same;
    }
  }
}

/**
 * Sets the level before each draw of the mesh, in whatever material: its own, an override, or a
 * shadow's.
 *
 * @param {{mesh: Mesh, part: Part, primitive: number}} shown
 * @param {Shared} shared
 * @param {{detail: number}} character
 */
function hookDraws({ mesh, part, primitive }, { texture, headers }, character) {
  const { geometry, onBeforeRender, onAfterRender, onBeforeShadow, onAfterShadow } = mesh;

  /** @param {number} level */
  const selectIndices = (level) => {
    const range = part.levels[level].draws[primitive];
    geometry.setDrawRange(range[0], range[1]);
  };
  /** @type {(renderer: WebGLRenderer, material: Material, isInWorld: boolean) => void} */
  const begin = (renderer, material, isInWorld) => {
    const uniform = adaptMaterial(material);
    if (!uniform) return;
    if (uniform.value !== texture) {
      uniform.value = texture;
      // It last drew another file. A change of program makes three.js send its uniforms again.
      // @ts-expect-error: its declaration lacks the null.
      renderer.state.useProgram(null);
    }
    const position = levelAt(part, character.detail);
    const level = Math.floor(position);
    const gl = renderer.getContext();
    gl.vertexAttrib3f(DRAW_LOCATION, headers[level], position - level, Number(isInWorld));
    selectIndices(level);
  };
  /** @param {WebGLRenderer} renderer */
  const end = (renderer) => {
    renderer.getContext().vertexAttrib3f(DRAW_LOCATION, 0, 0, 0);
    selectIndices(0);
  };

  mesh.onBeforeRender = (...draw) => {
    onBeforeRender.apply(mesh, draw);
    begin(draw[0], draw[4], mesh instanceof SkinnedMesh && mesh.bindMode === AttachedBindMode);
  };
  mesh.onAfterRender = (...draw) => {
    end(draw[0]);
    onAfterRender.apply(mesh, draw);
  };
  mesh.onBeforeShadow = (...draw) => {
    onBeforeShadow.apply(mesh, draw);
    begin(draw[0], draw[5], false); // viewMatrix is not kept up between a point light's faces.
  };
  mesh.onAfterShadow = (...draw) => {
    end(draw[0]);
    onAfterShadow.apply(mesh, draw);
  };
}

/**
 * Takes over the detail of every multi-resolution mesh in a loaded file, or in a clone.
 *
 * @param {Character} character
 * @returns {Promise<(detail: number) => void>} Sets the detail, from 0, the source, to 1, the last
 *   level. It holds until it is set again.
 */
export async function playGeomorphsOnGpu({ scene, parser }) {
  const [parts] = await Promise.all([readParts(parser), loadShader()]);
  if (parts.some((part) => !sharedParts.has(part))) share(parts);

  // One detail for all parts keeps their junctions sealed.
  const character = { detail: 0 };
  const primitives = await findPrimitives({ scene, parser });
  shareSkeletons(primitives.map(({ mesh }) => mesh).filter((mesh) => mesh instanceof SkinnedMesh));
  for (const shown of primitives) {
    const { mesh, part } = shown;
    const shared = /** @type {Shared} */ (sharedParts.get(part));
    // Now, so that renderer.compileAsync finds the final shaders.
    for (const material of [mesh.material].flat()) adaptMaterial(material);
    if (mesh instanceof SkinnedMesh) followPose(mesh, shared.reach);
    hookDraws(shown, shared, character);
  }
  return (detail) => {
    character.detail = detail;
  };
}
