// The viewer: a list of files, and a view of the one that is picked. docs/viewer.md is the manual.
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

import { messageOf, part } from "./dom.js";
import { FileList } from "./file-list.js";
import { droppedFiles, Library, partsOf } from "./library.js";
import { mainFileOf, openFile } from "./open.js";
import { Stage } from "./stage.js";
import { Visit } from "./visit.js";

const [main, message] = [part("main"), part("#message")];

function createStage() {
  try {
    return new Stage(/** @type {HTMLCanvasElement} */ (part("canvas")));
  } catch (error) {
    message.textContent = "The viewer needs WebGL 2, which this browser does not offer.";
    throw error;
  }
}

const stage = createStage();
const library = new Library();
const ktx2 = new KTX2Loader().detectSupport(stage.renderer);
const page = { library, stage, ktx2, reopen: () => latest && open(latest.path) };
const list = new FileList(part("#list"), library, pick);

/** @type {Visit | undefined} */
let shown;
/** @type {Visit | undefined} It may still be loading. */
let latest;

/** @param {string} path */
async function open(path) {
  const visit = new Visit(page, path, latest?.path === path ? latest.settings : new Map());
  latest = visit;
  main.ariaBusy = "true";
  document.title = `${partsOf(path).name} – Kiln`;
  list.setCurrent(path);
  let problem = "";
  try {
    const view = await openFile(visit);
    visit.ownAll(view.scene);
    if (visit === latest) stage.show(view);
  } catch (error) {
    problem = `${partsOf(path).name} cannot be opened.\n${messageOf(error)}`;
    if (visit === latest) stage.show(undefined);
  }
  if (visit !== latest) return visit.dispose();
  const hadFocus = document.activeElement === shown?.surface;
  shown?.dispose();
  shown = visit;
  message.textContent = problem;
  part("#surface").replaceChildren(visit.surface);
  part("aside").replaceChildren(visit.panel.element);
  if (hadFocus) visit.surface.focus();
  main.ariaBusy = "false";
}

/** @param {string} path */
function pick(path) {
  history.replaceState(null, "", `#${new URLSearchParams({ file: path })}`.replaceAll("%2F", "/"));
  open(path);
}

/** Opens what the address names. */
function follow() {
  const path = new URLSearchParams(location.hash.slice(1)).get("file");
  if (path) return void open(path);
  if (latest) return;
  message.textContent = `${library.entries.size > 0 ? "Pick a file, or drop" : "Drop"} files or a folder here.`;
  main.ariaBusy = "false";
}

/** @param {[string, File][]} files */
function take(files) {
  if (files.length > 0) open(mainFileOf(library.addDropped(files)));
}

function listen() {
  const source = new EventSource("listing");
  source.addEventListener("message", ({ data }) => {
    const { name, files } = JSON.parse(data);
    part("#folder").textContent = name;
    library.setServed(files);
    list.draw();
    if (!latest) follow();
    else if (latest.files.haveChanged()) open(latest.path);
  });
  // On a server of plain files there is no listing, and only what is dropped can be opened.
  source.addEventListener("error", () => {
    part("#folder").textContent = "no server";
    if (!latest) follow();
  });
  return source;
}

// A browser has only six connections to a server, so hidden tabs give theirs up.
let listing = document.hidden ? undefined : listen();
document.addEventListener("visibilitychange", () => {
  listing?.close();
  listing = document.hidden ? undefined : listen();
});

const filter = /** @type {HTMLInputElement} */ (part("#filter"));
const picker = /** @type {HTMLInputElement} */ (part("#picker"));
filter.addEventListener("input", () => list.setFilter(filter.value));
part("#pick").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  take([...(picker.files ?? [])].map((file) => [file.name, file]));
  picker.value = "";
});
addEventListener("hashchange", follow);
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", async (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (event.dataTransfer) take(await droppedFiles(event.dataTransfer));
});
