// Lets GLTFLoader draw the scenes of `kiln-pack --target gltf` as their engine did:
//
//   const loader = new GLTFLoader().register(lightmapPlugin);
import { CustomBlending, Mesh, SRGBColorSpace } from "three";

/** @import { Material, Object3D } from "three" */
/** @import { GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js" */

/**
 * Reads MOZ_lightmap, and the hints that glTF has no words for.
 *
 * @param {GLTFParser} parser
 * @returns {GLTFLoaderPlugin}
 */
export function lightmapPlugin(parser) {
  return {
    name: "MOZ_lightmap",

    async extendMaterialParams(index, parameters) {
      const lightmap = parser.json.materials[index].extensions?.MOZ_lightmap;
      if (!lightmap) return;
      // three.js takes a lightmap for irradiance, and divides it by pi.
      parameters.lightMapIntensity = Math.PI * (lightmap.intensity ?? 1);
      await parser.assignTexture(parameters, "lightMap", lightmap, SRGBColorSpace);
    },

    async afterRoot({ scene }) {
      scene.traverse(followHints);
      scene.getObjectByName("sky")?.traverse(drawFirst);
    },
  };
}

/** @param {Object3D} object */
function drawFirst(object) {
  if (!(object instanceof Mesh)) return;
  object.renderOrder = -3;
  if (!object.material.transparent) return;
  // three.js would draw it after all that is opaque, and so behind the sky faces.
  object.renderOrder = -2;
  object.material = object.material.clone();
  Object.assign(object.material, { transparent: false, blending: CustomBlending });
}

/** @param {Object3D} object */
function followHints(object) {
  if (!(object instanceof Mesh)) return;
  /** @type {Material} */
  const material = object.material;
  if (material.userData.occludes) {
    // Between the sky and all else, so that the sky shows where other rooms lie behind it.
    Object.assign(material, { colorWrite: false, alphaTest: 0 });
    object.renderOrder = -1;
  }
  if (material.userData.decal || material.userData.layer) {
    Object.assign(material, { polygonOffset: true, polygonOffsetFactor: -1 });
  }
}
