// The address holds the state: a view changes it, and is then drawn from it.

import { ApiError, get } from "./api.js";
import { fill, h } from "./dom.js";
import { tabStore } from "./storage.js";

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(url: URL, signal: AbortSignal) => Promise<void>} update The signal aborts at the next change.
 * @property {Record<string, (() => void) | undefined>} [controls] What each key does, such as `f` or `Ctrl+s`.
 * @property {(files: File[]) => unknown} [drop] Takes the files that are dropped on it, which are else imported.
 * @property {() => void} [close] Called when another view takes its place.
 */

/** @typedef {Record<string, string | number | null | undefined>} Changes A parameter with no value is removed. */

/** Tells of `go`. */
export const navigation = new EventTarget();

/**
 * @param {URLSearchParams | string} params
 * @param {Changes} changes
 */
export function changed(params, changes) {
  const result = new URLSearchParams(params);
  for (const [name, value] of Object.entries(changes)) {
    if (value == null) result.delete(name);
    else result.set(name, String(value));
  }
  return result;
}

/**
 * @param {string} path
 * @param {Changes} changes
 * @param {URLSearchParams | string} params
 */
export function link(path, changes = {}, params = "") {
  const query = String(changed(params, changes));
  return query ? `${path}?${query}` : path;
}

/**
 * The present address with some changes.
 * @param {Changes} changes
 */
export function here(changes) {
  return link(location.pathname, changes, location.search);
}

/** @param {string} name */
export function param(name) {
  return new URLSearchParams(location.search).get(name);
}

/**
 * @param {string} address
 * @param {{ replace?: boolean }} options With `replace`, Back skips the state that is left.
 */
export function go(address, { replace = false } = {}) {
  const same = address === location.pathname + location.search;
  history.replaceState({ scrollY }, "");
  history[replace || same ? "replaceState" : "pushState"](null, "", address);
  navigation.dispatchEvent(new Event("change"));
}

/**
 * Notes in the address a change that is already drawn.
 * @param {Changes} changes
 */
export function remember(changes) {
  try {
    history.replaceState(history.state, "", here(changes));
  } catch {
    // Safari refuses when a key is held down. The next change is noted again.
  }
}

/** Whether Black is at the foot of the board: as the address says, or else as it last was in this tab. */
export function isFlipped() {
  if (param("flip") !== null) tabStore.set("flipped", param("flip") !== "0");
  return Boolean(tabStore.get("flipped"));
}

export function flip() {
  const flipped = !isFlipped();
  tabStore.set("flipped", flipped);
  remember({ flip: flipped ? 1 : null });
}

/** @param {string | null | undefined} subject */
export function setTitle(subject) {
  document.title = subject ? `${subject} · tabiya` : "tabiya";
}

/**
 * Brings the number of games in the page's heading up to date.
 * @param {import("./api.js").Info} info
 */
export async function showCount(info, { ask = true } = {}) {
  if (ask) Object.assign(info, await get("info"));
  const games = `${info.games.toLocaleString("en")} game${info.games === 1 ? "" : "s"}`;
  document.getElementById("database")?.replaceChildren(`${info.name} · ${games}`);
}

/**
 * Shows why something failed, until the address next changes.
 * @param {unknown} error
 */
export function complain(error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  const banner = /** @type {HTMLElement} */ (document.getElementById("error"));
  if (!error) return banner.replaceChildren();
  const mayPass = error instanceof ApiError && [0, 503].includes(error.status);
  fill(
    banner,
    h("span", {}, error instanceof Error ? error.message : String(error)),
    mayPass && h("button", { onclick: () => navigation.dispatchEvent(new Event("change")) }, "Try again"),
    h("button", { class: "close", "aria-label": "Dismiss", onclick: () => banner.replaceChildren() }),
  );
}
