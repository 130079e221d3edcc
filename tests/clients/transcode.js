// node transcode.js FILE.ktx2 TARGET... hands a UASTC file to the transcoder that three.js ships,
// and prints JSON: for each target, the bytes of every level in base64.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** @type {Record<string, number>} The transcoder's numbers. */
const TARGETS = { etc1: 0, etc2: 1, bc7: 7, astc: 10, rgba: 13 };

const folder = join(
  import.meta.dirname,
  "../../examples/three/node_modules/three/examples/jsm/libs/basis",
);
// It is a plain script, inside a package of modules.
const script = readFileSync(join(folder, "basis_transcoder.js"), "utf8");
const load = new Function("require", "__dirname", `${script}; return BASIS;`);
const wasmBinary = readFileSync(join(folder, "basis_transcoder.wasm"));
const basis = await load(createRequire(import.meta.url), folder)({ wasmBinary });
basis.initializeBasis();

const [path, ...targets] = process.argv.slice(2);
const file = new basis.KTX2File(new Uint8Array(readFileSync(path)));
if (!file.isValid() || !file.startTranscoding()) throw new Error(`${path} is refused`);

/**
 * Only this call looks at the blocks.
 *
 * @param {number} level
 * @param {number} face
 * @param {string} target
 */
function transcode(level, face, target) {
  const image = [level, 0, face, TARGETS[target]];
  const bytes = new Uint8Array(file.getImageTranscodedSizeInBytes(...image));
  if (!file.transcodeImage(bytes, ...image, 0, -1, -1)) {
    throw new Error(`level ${level} of ${path} does not become ${target}`);
  }
  return bytes;
}

/** @param {string} target */
function levelsAs(target) {
  return Array.from({ length: file.getLevels() }, (_, level) => {
    const faces = Array.from({ length: file.getFaces() }, (_, i) => transcode(level, i, target));
    return Buffer.concat(faces).toString("base64");
  });
}

console.log(JSON.stringify(Object.fromEntries(targets.map((name) => [name, levelsAs(name)]))));
