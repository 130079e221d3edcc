// The viewer's server, on loopback: node serve.js DIR [PORT]. docs/viewer.md is the manual.
// It serves the page, the files of DIR under files/, and their list under listing, which is a
// stream of events with a new list after every change.
import { once } from "node:events";
import { createReadStream, readdirSync, statSync, watch } from "node:fs";
import { stat } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, dirname, extname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";

/** @import { FSWatcher } from "node:fs" */
/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @import { AddressInfo } from "node:net" */

const USUAL_PORT = 8000;
const PAUSE_MS = 60;
const PAGE_TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".css", "text/css"],
  [".js", "text/javascript"],
  [".glsl", "text/plain"],
  [".wasm", "application/wasm"],
]);

/** The files below a folder, but for hidden ones such as Kiln's records. */
class Listing {
  /** @type {Map<string, Buffer>} Where each one is. A name need not be UTF-8. */
  places = new Map();
  json = "";
  /** @type {Set<() => void>} */
  listeners = new Set();
  /** @type {FSWatcher[]} */
  #watchers = [];
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #pause = PAUSE_MS;

  /** @param {string} root */
  constructor(root) {
    this.root = root;
    this.#scan();
  }

  /** @type {(folder: string | Buffer, matters: (name: string) => boolean) => void} */
  #watch = (folder, matters) => {
    const watcher = watch(folder, (_, name) => {
      if (this.#timer || !matters(name ?? "")) return;
      this.#timer = setTimeout(() => this.#scan(), this.#pause);
    });
    this.#watchers.push(watcher.on("error", ({ message }) => console.warn(message)));
  };

  #scan() {
    this.#timer = undefined;
    const start = performance.now();
    const formerWatchers = this.#watchers.splice(0);
    this.places = new Map();
    /** @type {{path: string, size: number, version: string}[]} */
    const files = [];
    /** @type {(place: Buffer, path: string, above: number[]) => void} */
    const visit = (place, path, above) => {
      try {
        const status = statSync(place);
        if (status.isFile()) {
          this.places.set(path, place);
          files.push({ path, size: status.size, version: `${status.ino} ${status.ctimeMs}` });
        }
        if (!status.isDirectory() || above.includes(status.ino)) return;
        this.#watch(place, (name) => !name.startsWith("."));
        for (const name of readdirSync(place, { encoding: "buffer" })) {
          if (name.toString().startsWith(".")) continue;
          const below = Buffer.concat([place, Buffer.from("/"), name]);
          visit(below, path ? `${path}/${name}` : `${name}`, [...above, status.ino]);
        }
      } catch (error) {
        // A build may remove a file at any time.
        const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
        if (code !== "ENOENT") console.warn(message);
      }
    };
    // The folder itself may be deleted and baked again.
    let wayDown = this.root;
    while (!statSync(dirname(wayDown), { throwIfNoEntry: false })) wayDown = dirname(wayDown);
    this.#watch(dirname(wayDown), (name) => name === basename(wayDown));
    visit(Buffer.from(this.root), "", []);
    for (const watcher of formerWatchers) watcher.close();

    const json = JSON.stringify({ name: basename(this.root), files });
    // So that following a large build leaves most of a core to it.
    this.#pause = PAUSE_MS + 3 * (performance.now() - start);
    if (json === this.json) return;
    this.json = json;
    for (const listener of this.listeners) listener();
  }
}

/**
 * @param {Listing} listing
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
async function answer(listing, request, response) {
  // Another site could point a name of its own at this address, and read the files by that name.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? "")) {
    return void response.writeHead(403).end();
  }
  const path = decodeURIComponent(new URL(request.url ?? "", "http://localhost").pathname);
  response.setHeader("Cache-Control", "no-cache").setHeader("X-Content-Type-Options", "nosniff");
  if (path === "/listing") {
    const send = () => response.write(`retry: 1000\ndata: ${listing.json}\n\n`);
    response.setHeader("Content-Type", "text/event-stream");
    response.on("close", () => listing.listeners.delete(send));
    listing.listeners.add(send);
    return void send();
  }
  const page = path === "/" ? "/index.html" : path;
  const [place, type] = path.startsWith("/files/")
    ? [listing.places.get(path.slice("/files/".length)), "application/octet-stream"]
    : [!path.includes("/.") && join(import.meta.dirname, page), PAGE_TYPES.get(extname(page))];
  if (!place || !type || !(await stat(place)).isFile()) return void response.writeHead(404).end();
  const stream = createReadStream(place);
  await once(stream, "open");
  await pipeline(stream, response.setHeader("Content-Type", type));
}

const [folder = "", port] = process.argv.slice(2);
if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
  console.error(`'${folder}' is no folder.`);
  process.exit(2);
}
const listing = new Listing(resolve(folder));
const server = createServer((request, response) =>
  answer(listing, request, response).catch(() => {
    if (!response.headersSent) response.writeHead(404);
    response.end();
  }),
);
server.on("listening", () => {
  const address = /** @type {AddressInfo} */ (server.address());
  console.log(`Open http://127.0.0.1:${address.port}/ to see ${folder}. Ctrl-C ends this.`);
});
try {
  await once(server.listen(Number(port ?? USUAL_PORT), "127.0.0.1"), "listening");
} catch (error) {
  if (port !== undefined) {
    console.error(/** @type {Error} */ (error).message);
    process.exit(1);
  }
  server.listen(0, "127.0.0.1"); // Another viewer may have the usual port.
}
