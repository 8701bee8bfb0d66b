// Import: drop files, watch them go in, and see the games that were set aside.

import { ApiError, authorization, get, whyLocked } from "./api.js";
import { bundled } from "./bundle.js";
import { fill, h } from "./dom.js";
import { reasonOf } from "./reading.js";
import { complain, go, link, setTitle, showCount } from "./route.js";
import { count, number, pager, table } from "./widgets.js";

/**
 * @typedef {import("./bundle.js").Upload} Upload
 * @typedef {{ id: number, source: string, line: number, game: string | null, reason: string, text: string }} Reject
 * @typedef {{ imported: number, rejected: number, updated: number, skipped: number, warnings: number, error?: string,
 *   deletedEarlier: number, setAsideEarlier: number, diagnostics: import("./api.js").Diagnostic[] }} Imported
 */

const PAGE = 25;

/** Imports go on while other views are shown, so their rows outlast this one. */
const uploads = h("ul", { class: "uploads", "aria-label": "Imports" });
const skipDuplicates = h("input", { type: "checkbox" });
/** @type {Promise<void>} */
let queue = Promise.resolve();
let unfinished = 0;
/** @type {(() => void) | undefined} */
let onImported;

addEventListener("beforeunload", (event) => unfinished && event.preventDefault());

/**
 * The server imports a file as it arrives, so the share sent is the progress. Only XMLHttpRequest tells it.
 * @param {Blob} file
 * @param {Record<string, string>} params
 * @param {AbortSignal} signal
 * @param {(share: number) => void} onProgress
 * @returns {Promise<Imported>}
 */
function upload(file, params, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const stopped = new Error("Stopped. The games so far are stored; drop the file again to resume.");
    if (signal.aborted) return reject(stopped);
    const request = new XMLHttpRequest();
    request.open("POST", `/api/import?${new URLSearchParams(params)}`);
    request.setRequestHeader("authorization", authorization());
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () =>
      request.status === 200
        ? resolve(request.response)
        : reject(new ApiError(request.status, request.response?.error));
    request.onerror = () => reject(new ApiError(0));
    request.onabort = () => reject(stopped);
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/**
 * @param {string} name
 * @param {Imported} counts
 */
function summary(name, counts) {
  const { imported, rejected, updated, skipped, deletedEarlier, setAsideEarlier, warnings, diagnostics, error } =
    counts;
  const there = skipped - deletedEarlier - setAsideEarlier;
  const games = `${count(imported, "game")} imported`;
  const others = [
    updated > 0 && `, ${number(updated)} brought up to date`,
    rejected > 0 && `, ${number(rejected)} set aside`,
    there > 0 && `, ${number(there)} already there`,
    deletedEarlier > 0 && `, ${number(deletedEarlier)} deleted earlier`,
    setAsideEarlier > 0 && `, ${number(setAsideEarlier)} set aside earlier`,
  ];
  const shown = diagnostics.length < warnings ? `, of which the first ${diagnostics.length}` : "";
  const lines = diagnostics.map(({ line, game, message }) =>
    h("p", {}, [line && `Line ${line}`, game, message].filter(Boolean).join(": ")),
  );
  return [
    h("p", {}, imported ? h("a", { class: "link", href: link("/games", { source: name }) }, games) : games, others),
    error && h("p", { class: "failure" }, error),
    warnings > 0 &&
      h("details", {}, h("summary", {}, count(warnings, "warning"), shown), h("div", { class: "scroll" }, lines)),
  ];
}

/**
 * @param {import("./api.js").Info} info
 * @param {Upload} upload Its name has its folders, if a folder was dropped.
 */
function add(info, { name, file }) {
  const stopping = new AbortController();
  const progress = h("progress", { value: 0, "aria-label": name });
  const state = h(
    "div",
    { role: "status" },
    h("div", { class: "actions" }, progress, h("button", { onclick: () => stopping.abort() }, "Stop")),
  );
  uploads.append(h("li", {}, h("strong", {}, name), state));
  const params = { name, "skip-duplicates": String(skipDuplicates.checked) };
  // The last games are still being indexed when all has been sent.
  const advance = (/** @type {number} */ share) =>
    share < 1 ? (progress.value = share) : progress.removeAttribute("value");
  unfinished++;
  queue = queue.then(async () => {
    await upload(file, params, stopping.signal, advance).then(
      (counts) => fill(state, summary(name, counts)),
      (error) => fill(state, h("p", { class: "failure" }, error.message)),
    );
    if (--unfinished) return;
    await showCount(info).catch(complain);
    onImported?.();
  });
}

/**
 * @param {FileSystemEntry} entry A file, or a folder of them.
 * @returns {Promise<Upload[]>}
 */
async function filesOf(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const [reader, found] = [
    /** @type {FileSystemDirectoryEntry} */ (entry).createReader(),
    /** @type {Upload[][]} */ ([]),
  ];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found.flat().sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    for (const inner of some.filter(({ name }) => !name.startsWith("."))) found.push(await filesOf(inner));
  }
}

/**
 * Imports the files that are dropped anywhere on the page, which the browser would else open in its place.
 * @param {import("./api.js").Info} info
 * @param {() => import("./route.js").View | undefined} shown The view, which may have its own use for them.
 */
export function acceptDrops(info, shown) {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    const { drop } = shown() ?? {};
    if (drop) return drop([...(event.dataTransfer?.files ?? [])]);
    if (whyLocked(info)) return complain(whyLocked(info));
    if (location.pathname !== "/import") go("/import");
    const found = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesOf(entry) : file ? [{ name: file.name, file }] : [];
    });
    Promise.all(found).then((files) => bundled(files.flat()).forEach((upload) => add(info, upload)), complain);
  });
}

/** @param {Reject[]} rejects */
function rejectTable(rejects) {
  const rows = rejects.map(({ id, source, line, game, reason }) => [
    [
      h("p", {}, game?.replace(/^game \d+ \((.*)\)$/, "$1")),
      h("p", { class: "muted", title: source }, source.split("/").at(-1), line > 0 && `, line ${line}`),
    ],
    reasonOf(reason),
    h("a", { class: "main link", href: `/rejects/${id}` }, "Fix"),
  ]);
  return table("rejects", "Games set aside", [["Game"], ["Reason", "reason"], ["", "figure"]], rows);
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function importView(info) {
  const locked = whyLocked(info);
  const files = h("input", { type: "file", multiple: true, class: "unseen", "aria-label": "Files to import" });
  files.addEventListener("change", () => {
    for (const upload of bundled([...(files.files ?? [])].map((file) => ({ name: file.name, file }))))
      add(info, upload);
    files.value = "";
  });
  const zone = h(
    "label",
    { class: "drop" },
    h("strong", {}, "Drop files or folders here, or click to choose"),
    h(
      "span",
      { class: "muted" },
      "PGN, the text of books, and ChessBase or Scid databases; plain, compressed or in archives",
    ),
    files,
  );
  const options = h("label", { class: "option" }, skipDuplicates, "Skip games that the database has from any source");
  const heading = h("h1");
  const rejects = h("section", { class: "card fades", hidden: true });

  /** @type {import("./route.js").View["update"]} */
  async function update({ searchParams }, signal) {
    setTitle("Import");
    fill(heading, info.games ? "Import games" : `Add the first games to ${info.name}`);
    const page = Math.max(1, parseInt(searchParams.get("page") ?? "") || 1);
    const found = await get("rejects", { offset: String((page - 1) * PAGE), limit: String(PAGE) }, signal);
    rejects.hidden = !found.total;
    fill(
      rejects,
      h("header", {}, h("h2", {}, `${count(found.total, "game")} set aside`)),
      rejectTable(found.rejects),
      (found.total > PAGE || page > 1) && pager(page, Math.ceil(found.total / PAGE)),
    );
  }

  onImported = () => update(new URL(location.href), new AbortController().signal).catch(complain);
  const form = h(
    "section",
    { class: "card paste" },
    heading,
    locked ? h("p", { class: "muted" }, locked) : [zone, options],
    uploads,
  );
  return { element: h("div", { class: "importing" }, form, rejects), update, close: () => (onImported = undefined) };
}
