// Small parts that several views share.

import { h, svg } from "./dom.js";
import { here, link } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * What each key does to a board.
 * @typedef {Record<"Home" | "ArrowLeft" | "ArrowRight" | "End" | "f", () => void>
 *   & Partial<Record<"ArrowUp" | "ArrowDown", () => void>>} Controls
 */

/** @type {["Home" | "ArrowLeft" | "ArrowRight" | "End" | "f", string, string, string][]} */
const BUTTONS = [
  ["Home", "First move", "Home", "M7 6v12M17 6l-6 6 6 6"],
  ["ArrowLeft", "Previous move", "←", "M15 6l-6 6 6 6"],
  ["ArrowRight", "Next move", "→", "M9 6l6 6-6 6"],
  ["End", "Last move", "End", "M17 6v12M7 6l6 6-6 6"],
  ["f", "Flip the board", "F", "M8 19V5M4.5 8.5 8 5l3.5 3.5M16 5v14M12.5 15.5 16 19l3.5-3.5"],
];

/**
 * @param {string} label
 * @param {string} hint The key that does the same.
 * @param {string} d The picture's path.
 * @param {() => unknown} onclick
 */
export function iconButton(label, hint, d, onclick) {
  const picture = svg("svg", { viewBox: "0 0 24 24", class: "icon" }, svg("path", { d }));
  return h("button", { "aria-label": label, title: `${label} (${hint})`, onclick }, picture);
}

/** @param {Controls} controls */
export function controlBar(controls) {
  const buttons = BUTTONS.map(([key, label, hint, d]) => iconButton(label, hint, d, controls[key]));
  return h("div", { class: "controls" }, buttons);
}

/**
 * Panes of which one is shown, or none: a click on the open tab closes it.
 * @param {Record<string, HTMLElement>} panes
 * @param {string | undefined} first
 * @param {(name: string | undefined) => void} onOpen
 */
export function tabs(panes, first, onOpen) {
  /** @param {string | undefined} wanted */
  const show = (wanted) => {
    for (const [index, [name, pane]] of Object.entries(panes).entries()) {
      pane.hidden = name !== wanted;
      buttons[index].ariaExpanded = String(name === wanted);
    }
  };
  const open = (/** @type {string | undefined} */ name) => (show(name), onOpen(name));
  const buttons = Object.entries(panes).map(([name, pane]) =>
    h("button", { onclick: () => open(pane.hidden ? name : undefined) }, name),
  );
  show(first);
  return { bar: h("div", { class: "tabs" }, buttons), open };
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en");
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number | null} fraction */
export function percent(fraction) {
  if (fraction === null) return "";
  return fraction > 0 && fraction < 0.005 ? "<1%" : `${Math.round(fraction * 100)}%`;
}

/** @param {string} result */
export function resultText(result) {
  return result.replaceAll("1/2", "½").replace("-", "–");
}

/**
 * A tag without its unknown parts: `1851.??.??` is `1851`, and `?` is nothing.
 * @param {string | undefined} value
 */
export function known(value = "") {
  return value.replace(/(\.\?\?)+$/, "").replace(/^[?-]+$/, "");
}

/**
 * A bar in proportion to some counts.
 * @param {Record<string, number>} parts Each under its class, which is also its label.
 */
export function resultBar(parts) {
  const total = Object.values(parts).reduce((sum, games) => sum + games);
  const present = Object.entries(parts).filter(([, games]) => games > 0);
  const label = present.map(([name, games]) => `${name} ${number(games)} (${percent(games / total)})`).join(", ");
  const pieces = present.map(([name, games]) => {
    const piece = h("span", { class: name }, h("span", {}, percent(games / total)));
    piece.style.flexGrow = String(games);
    return piece;
  });
  return h("div", { class: "bar", role: "img", "aria-label": label || "no results", title: label }, pieces);
}

/**
 * @param {string} name The table's class.
 * @param {string} label
 * @param {[Child, string?][]} columns Each heading, and the class of its column.
 * @param {Child[][]} rows
 */
export function table(name, label, columns, rows) {
  const row = (/** @type {Child[]} */ cells) =>
    h(
      "tr",
      {},
      cells.map((cell, index) => h("td", { class: columns[index][1] }, cell)),
    );
  const headings = columns.map(([heading, kind]) => h("th", { class: kind, scope: "col" }, heading));
  const head = h("thead", {}, h("tr", {}, headings));
  return h("table", { class: name, "aria-label": label }, head, h("tbody", {}, rows.map(row)));
}

/**
 * @param {string} name
 * @param {string | number | null | undefined} rating
 */
export function rated(name, rating) {
  return [name, " ", h("span", { class: "muted" }, known(String(rating ?? "")))];
}

/**
 * Where a game first has what was searched for.
 * @param {import("./api.js").Hit} hit
 */
function pathOf({ ply, matches }) {
  return ply ?? matches?.[0].path;
}

/** @param {import("./api.js").Hit} hit */
export function placeOf(hit) {
  const path = String(pathOf(hit) ?? "");
  return path.includes(".") ? "a side line" : path && count(Math.ceil(Number(path) / 2), "move");
}

/**
 * A link to a game, at the ply that was searched for.
 * @param {import("./api.js").Hit} hit
 * @param {import("./dom.js").Leaf[]} content
 */
export function gameLink(hit, content) {
  const href = link(`/games/${hit.id}`, { ply: pathOf(hit) || null });
  return h("a", { class: "main", href, "aria-label": `${hit.white} against ${hit.black}` }, content);
}

/** @param {import("./api.js").Opening} opening */
export function openingName({ eco, name }) {
  return [h("span", { class: "eco" }, eco), " ", name];
}

/**
 * Has the browser save a file.
 * @param {string} name
 * @param {string} extension
 * @param {BlobPart} content
 */
export function saveFile(name, extension, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  const stem = name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "game";
  h("a", { href, download: `${stem}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {import("./dom.js").Attributes} attributes
 * @param {(string | [string, string])[]} options Each a value, or a value and its label.
 */
export function select(attributes, options) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return h(
    "select",
    attributes,
    pairs.map(([value, label]) => h("option", { value }, label)),
  );
}

/**
 * @param {number} page
 * @param {number} pages
 */
export function pager(page, pages) {
  /** @type {(label: string, to: number) => HTMLElement} */
  const turn = (label, to) =>
    h(
      "a",
      { class: "button", href: to !== page && to >= 1 && to <= pages && here({ page: to > 1 ? to : null }) },
      label,
    );
  return h(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    turn("First", 1),
    turn("Previous", page - 1),
    h("span", { class: "muted" }, `${number(page)} of ${number(pages)}`),
    turn("Next", page + 1),
    turn("Last", pages),
  );
}

/**
 * A line that wraps only between moves: not after a number, nor inside `O-O`.
 * @param {string} line
 */
export function unbroken(line) {
  return line.split(/(?<!\.) /).flatMap((move, index) => [index > 0 && " ", h("span", { class: "whole" }, move)]);
}
