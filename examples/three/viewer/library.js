// The files that the page can open: those of the server's folder, and those that were dropped.

/**
 * @typedef {object} Entry
 * @property {number} size
 * @property {string} version It differs whenever the bytes do.
 * @property {File} [file] If it was dropped.
 */

/** The folder of dropped files. No served path starts with a dot. */
export const DROPPED = ".dropped";

/** @param {string} path */
export function partsOf(path) {
  const [, folder, stem, extension = ""] = /^(.*\/|)(.*?)(?:\.([^./]*))?$/s.exec(path) ?? [];
  return { folder, name: path.slice(folder.length), stem, extension: extension.toLowerCase() };
}

/**
 * @param {string} path
 * @param {string} relative From the folder of `path`.
 */
export function beside(path, relative) {
  const parts = path.split("/").slice(0, -1);
  for (const step of relative.split("/")) {
    if (step === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (step !== "." && step !== "") parts.push(step);
  }
  return parts.join("/");
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<[string, File][]>}
 */
async function filesBelow(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [[entry.fullPath.slice(1), await new Promise((...ends) => file.file(...ends))]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...ends) => reader.readEntries(...ends));
    if (batch.length === 0) return found;
    for (const each of batch.filter(({ name }) => !name.startsWith("."))) {
      found.push(...(await filesBelow(each)));
    }
  }
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<[string, File][]>} With those of folders.
 */
export async function droppedFiles({ items }) {
  /** @type {(item: DataTransferItem) => [string, File][] | Promise<[string, File][]>} */
  const filesOf = (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesBelow(entry) : file ? [[file.name, file]] : [];
  };
  return (await Promise.all([...items].map(filesOf))).flat();
}

export class Library {
  /** @type {Map<string, Entry>} */
  entries = new Map();
  #drops = 0;

  /** @param {{path: string, size: number, version: string}[]} files All that the server has. */
  setServed(files) {
    const dropped = [...this.entries].filter(([, { file }]) => file);
    this.entries = new Map(dropped);
    for (const { path, ...entry } of files) this.entries.set(path, entry);
  }

  /** @param {[string, File][]} files */
  addDropped(files) {
    const version = `drop ${++this.#drops}`;
    return files.map(([name, file]) => {
      this.entries.set(`${DROPPED}/${name}`, { size: file.size, version, file });
      return `${DROPPED}/${name}`;
    });
  }
}

/** One view's access to the library. It notes all that was read or missed, to tell when to reload. */
export class Files {
  #library;
  /** @type {Map<string, string | undefined>} */
  #versions = new Map();

  /** @param {Library} library */
  constructor(library) {
    this.#library = library;
  }

  /** @param {string} path */
  find(path) {
    const entry = this.#library.entries.get(path);
    if (!this.#versions.has(path)) this.#versions.set(path, entry?.version);
    return entry;
  }

  /** @param {string} path */
  async read(path) {
    const entry = this.find(path);
    if (!entry) throw new Error(`There is no file '${partsOf(path).name}'.`);
    if (entry.file) return new Uint8Array(await entry.file.arrayBuffer());
    const response = await fetch(`files/${path.split("/").map(encodeURIComponent).join("/")}`);
    if (!response.ok) throw new Error(`'${partsOf(path).name}' cannot be read.`);
    return new Uint8Array(await response.arrayBuffer());
  }

  /** @param {string} path */
  async text(path) {
    return new TextDecoder().decode(await this.read(path));
  }

  haveChanged() {
    const { entries } = this.#library;
    return [...this.#versions].some(([path, version]) => entries.get(path)?.version !== version);
  }
}
