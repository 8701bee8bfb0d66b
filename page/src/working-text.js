// A text that is being corrected. It outlasts a reload, and so does the undo of its corrections.

import { workStore } from "./storage.js";

/**
 * @typedef {{ at: number, was: string, now: string }} Correction
 * @typedef {{ id: number, revision: string, pgn: string, name: string | null }} SavedGame Its `name` is its heading.
 */

export class WorkingText {
  /** @type {{ text: string, corrections: Correction[], saved: SavedGame[] }} */
  #state;
  #key;

  /**
   * @param {string} key
   * @param {string} first The text, if none was kept.
   */
  constructor(key, first = "") {
    this.#key = key;
    this.#state = workStore.get(key) ?? { text: first, corrections: [], saved: [] };
  }

  get text() {
    return this.#state.text;
  }

  /** Typing ends the undo of corrections, whose places it moves. */
  set text(text) {
    if (text !== this.text) this.#update({ text, corrections: [], ...(!text.trim() && { saved: [] }) });
  }

  /** The games of this text that are in the database. */
  get saved() {
    return this.#state.saved;
  }

  set saved(saved) {
    this.#update({ saved });
  }

  /** The whole text is being replaced, so a game with no heading can no longer be told from a similar one. */
  startAnother() {
    this.saved = this.saved.map((saved) => ({ ...saved, name: saved.name || null }));
  }

  get canUndo() {
    return this.#state.corrections.length > 0;
  }

  /** @param {string} text */
  correct(text) {
    const old = this.text;
    let [at, tail] = [0, 0];
    const shorter = Math.min(old.length, text.length);
    while (at < shorter && old[at] === text[at]) at++;
    while (tail < shorter - at && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const correction = { at, was: old.slice(at, old.length - tail), now: text.slice(at, text.length - tail) };
    this.#update({ text, corrections: [...this.#state.corrections, correction] });
  }

  undo() {
    const last = this.#state.corrections.at(-1);
    if (!last) return;
    const text = this.text.slice(0, last.at) + last.was + this.text.slice(last.at + last.now.length);
    this.#update({ text, corrections: this.#state.corrections.slice(0, -1) });
  }

  forget() {
    workStore.set(this.#key, undefined);
  }

  /** @param {object} changes */
  #update(changes) {
    workStore.set(this.#key, (this.#state = { ...this.#state, ...changes }));
  }
}
