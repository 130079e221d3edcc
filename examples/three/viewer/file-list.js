// The tree of files at the left. A folder's rows are made when it is opened, as there may be thousands.
import { element, sizeInWords } from "./dom.js";
import { DROPPED, partsOf } from "./library.js";
import { canOpen } from "./open.js";

/** @import { Entry, Library } from "./library.js" */

/** With no more files than this, every folder starts open. */
const FEW = 200;
const byName = new Intl.Collator("en", { numeric: true }).compare;

export class FileList {
  #element;
  #library;
  #open;
  #current = "";
  #filter = "";
  /** @type {Map<string, boolean>} Folders that the user has opened or closed. */
  #toggled = new Map();
  /** @type {Map<string, string> | undefined} Each file's version when it was last looked at. */
  #seen;

  /**
   * @param {HTMLElement} list
   * @param {Library} library
   * @param {(path: string) => void} open
   */
  constructor(list, library, open) {
    this.#element = list;
    this.#library = library;
    this.#open = open;
    list.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const rows = [...list.querySelectorAll("button")].filter((row) => row.checkVisibility());
      rows[rows.findIndex((row) => row === document.activeElement) + step]?.click();
    });
  }

  /** @param {string} text Words that a path must all have. */
  setFilter(text) {
    this.#filter = text.toLowerCase();
    this.#toggled.clear();
    this.draw();
  }

  /** @param {string} path */
  setCurrent(path) {
    this.#current = path;
    this.draw();
    this.#element.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  draw() {
    const entries = [...this.#library.entries];
    if (entries.length > 0) this.#seen ??= new Map(entries.map(([path, e]) => [path, e.version]));
    this.#seen?.set(this.#current, this.#library.entries.get(this.#current)?.version ?? "");
    const words = this.#filter.split(" ");
    const shown = entries.filter(([path]) => words.every((w) => path.toLowerCase().includes(w)));
    const hadFocus = this.#element.contains(document.activeElement);
    this.#fill(this.#element, "", shown, shown.length <= FEW);
    /** @type {HTMLElement | null} */
    const current = this.#element.querySelector("[aria-current=true]");
    if (hadFocus) current?.focus({ preventScroll: true });
  }

  /**
   * @param {HTMLElement} parent
   * @param {string} folder With its closing slash.
   * @param {[string, Entry][]} entries All that are below it.
   * @param {boolean} areFew
   */
  #fill(parent, folder, entries, areFew) {
    /** @type {Map<string, [string, Entry][]>} */
    const folders = new Map();
    const files = [];
    for (const entry of entries) {
      const inner = entry[0].slice(0, entry[0].indexOf("/", folder.length) + 1);
      if (!inner) files.push(entry);
      else if (!folders.get(inner)?.push(entry)) folders.set(inner, [entry]);
    }
    const rows = document.createDocumentFragment();
    for (const [inner, below] of [...folders].sort(([a], [b]) => byName(a, b))) {
      const name = inner.slice(folder.length, -1);
      const content = element("div");
      const summary = element("summary", {}, name === DROPPED ? "Dropped" : name);
      const open = this.#toggled.get(inner) ?? (areFew || this.#current.startsWith(inner));
      const details = element("details", { open }, summary, content);
      if (open) this.#fill(content, inner, below, areFew);
      summary.addEventListener("click", () => {
        this.#toggled.set(inner, !details.open);
        if (!details.open) this.#fill(content, inner, below, areFew);
      });
      rows.append(details);
    }
    for (const file of files.sort(([a], [b]) => byName(a, b))) rows.append(this.#row(...file));
    parent.replaceChildren(rows);
  }

  /**
   * @param {string} path
   * @param {Entry} entry
   */
  #row(path, { size, version, file }) {
    const row = element(
      "button",
      { title: path, ariaCurrent: `${path === this.#current}`, onclick: () => this.#open(path) },
      element("span", {}, partsOf(path).name),
      element("small", {}, sizeInWords(size)),
    );
    row.classList.toggle("other", !canOpen(path));
    row.classList.toggle("changed", !file && this.#seen?.get(path) !== version);
    return row;
  }
}
