// The address holds the state: a view changes it, and is then drawn from it.

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(url: URL, signal: AbortSignal) => Promise<void>} update The signal aborts at the next change.
 * @property {import("./widgets.js").Controls} [controls] What the keyboard works.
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
 * @param {{ replace?: boolean }} options With `replace`, Back passes over the state that is left.
 */
export function go(address, { replace = false } = {}) {
  const same = address === location.pathname + location.search;
  history[replace || same ? "replaceState" : "pushState"](null, "", address);
  navigation.dispatchEvent(new Event("change"));
}

/**
 * Notes in the address a change that is already drawn.
 * @param {Changes} changes
 */
export function remember(changes) {
  try {
    history.replaceState(null, "", here(changes));
  } catch {
    // Safari refuses when a key is held down. The next change is noted again.
  }
}

/** @param {string | null | undefined} subject */
export function setTitle(subject) {
  document.title = subject ? `${subject} · tabiya` : "tabiya";
}

/**
 * Shows why something failed, until the address next changes.
 * @param {unknown} error
 */
export function complain(error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  document.getElementById("error")?.replaceChildren(error instanceof Error ? error.message : String(error));
}
