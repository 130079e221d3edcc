// Loads a glTF file of the library, with every decoder that Kiln's outputs may need.
import { LoadingManager } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { lightmapPlugin } from "../lightmap-plugin.js";
import { messageOf } from "./dom.js";
import { beside } from "./library.js";

/** @import { Mesh, Object3D } from "three" */
/** @import { GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js" */
/** @import { Visit } from "./visit.js" */

const draco = new DRACOLoader();

/** @param {Object3D} root */
export function meshesOf(root) {
  return /** @type {Mesh[]} */ (root.getObjectsByProperty("isMesh", true));
}

/**
 * Points the file's buffers and images at copies from the library. So dropped files find each
 * other, a change to one reloads the model, and nothing is fetched from elsewhere.
 *
 * @param {Visit} visit
 * @param {string} path
 * @returns {(parser: GLTFParser) => GLTFLoaderPlugin}
 */
const sideFiles =
  (visit, path) =>
  ({ json }) => ({
    name: "side files",
    async beforeRoot() {
      for (const item of [...(json.buffers ?? []), ...(json.images ?? [])]) {
        if (item.uri === undefined || item.uri.startsWith("data:")) continue;
        const bytes = await visit.files
          .read(beside(path, decodeURIComponent(item.uri)))
          .catch((error) => {
            if (json.buffers?.includes(item)) throw error;
            visit.panel.note(messageOf(error));
            return new Uint8Array();
          });
        const url = (item.uri = URL.createObjectURL(new Blob([bytes])));
        visit.own({ dispose: () => URL.revokeObjectURL(url) });
      }
    },
  });

/**
 * @param {Visit} visit
 * @param {string} path
 */
export async function loadGltf(visit, path) {
  const bytes = await visit.files.read(path);
  const start = new TextDecoder().decode(bytes.subarray(0, 64)).trimStart();
  if (!start.startsWith("glTF") && !start.startsWith("{")) throw new Error("It is no glTF file.");
  if (
    start.startsWith("glTF") &&
    (bytes.length < 12 || new DataView(bytes.buffer).getUint32(8, true) > bytes.length)
  ) {
    throw new Error("The file is cut short.");
  }
  let failures = 0;
  const manager = new LoadingManager(undefined, undefined, () => failures++);
  const gltf = await new GLTFLoader(manager)
    .setKTX2Loader(visit.ktx2)
    .setMeshoptDecoder(MeshoptDecoder)
    .setDRACOLoader(draco)
    .register(lightmapPlugin)
    .register(sideFiles(visit, path))
    .parseAsync(bytes.buffer, "");
  if (!gltf.scene) throw new Error("It has no scene.");
  if (failures > 0) visit.panel.note(`${failures} of its images cannot be read, and are left out.`);
  visit.ownAll(gltf.scene);
  return gltf;
}
