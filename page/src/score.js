// A game's moves as text, and as a tree of steps.

import { fill, h, reveal } from "./dom.js";
import { glyphs, readNotes, verdict } from "./notes.js";
import { turnOf } from "./position.js";
import { resultText } from "./widgets.js";

/**
 * @typedef {import("./dom.js").Leaf} Leaf
 *
 * @typedef {object} Step A position in the game's tree.
 * @property {string} path `12` on the mainline; `12.1.3` is the third ply of the first variation on it.
 * @property {import("./api.js").Position} position
 * @property {import("./api.js").AnnotatedMove} [move] The move that led here.
 * @property {import("./notes.js").Notes} notes
 * @property {Step} [before]
 * @property {Step[]} next The main move, then its alternatives.
 * @property {HTMLElement} [button]
 */

/** @param {import("./notes.js").Notes} notes */
function remarks({ text, engineData, repair, others }) {
  return [
    repair && h("span", { class: "remark repair" }, "printed ", h("s", {}, repair.printed), `, read as ${repair.read}`),
    others.length > 0 && h("span", { class: "remark doubt" }, `or ${others.join(" or ")}`),
    text && h("span", { class: "comment" }, text),
    engineData && h("span", { class: "engine-data" }, engineData),
  ].filter(Boolean);
}

/**
 * A step, and those that follow it to the end of its line.
 * @param {Step | undefined} step
 */
export function lineFrom(step) {
  const steps = [];
  for (; step; step = step.next[0]) steps.push(step);
  return steps;
}

/**
 * The moves that lead to a step.
 * @param {Step} step
 */
export function movesTo(step) {
  const moves = [];
  for (; step.before && step.move; step = step.before) moves.push(step.move);
  return moves.reverse();
}

export class Score {
  element = h("div", { class: "score scroll", role: "group", "aria-label": "Moves" });
  /**
   * By path, in the order that they are written.
   * @type {Map<string, Step>}
   */
  steps = new Map();
  #onPick;

  /** @param {(step: Step) => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
  }

  /**
   * @param {import("./api.js").Game} game
   * @returns {Step} The start.
   */
  show(game) {
    /** @type {Step} */
    const start = { path: "0", position: game.start, notes: readNotes(game.comments), next: [] };
    this.steps = new Map([["0", start]]);
    const ending = game.ending && h("span", { class: "tag" }, game.ending);
    const outcome = game.moves.length
      ? h("p", { class: "outcome" }, resultText(game.tags.Result ?? "*"), ending)
      : h("p", { class: "empty" }, "No moves yet.");
    const { scrollTop } = this.element;
    fill(this.element, this.#write(game, start, ""), outcome).scrollTop = scrollTop;
    return start;
  }

  /** @param {Step} step */
  highlight({ button }) {
    const hadFocus = this.element.contains(document.activeElement);
    this.element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    button?.setAttribute("aria-current", "step");
    if (hadFocus) button?.focus({ preventScroll: true });
    if (button) reveal(this.element, button);
    else this.element.scrollTop = 0;
  }

  /**
   * Writes a line out, and adds its steps to the tree.
   * @param {import("./api.js").Line} line
   * @param {Step} before
   * @param {string} prefix The start of its steps' paths.
   * @returns {Leaf[]}
   */
  #write(line, before, prefix) {
    /** @type {Leaf[]} */
    const parts = remarks(readNotes(line.comments)).flatMap((part) => [part, " "]);
    let interrupted = true;
    for (const [index, move] of line.moves.entries()) {
      const notes = readNotes(move.comments);
      /** @type {Step} */
      const step = { path: prefix + (index + 1), position: move, move, notes, before, next: [] };
      this.steps.set(step.path, step);
      before.next.push(step);
      const kinds = ["san", verdict(move.nags), notes.repair && "repair", notes.others.length && "doubt"];
      step.button = h(
        "button",
        { class: kinds.filter(Boolean).join(" "), tabindex: -1, onclick: () => this.#onPick(step) },
        (interrupted || turnOf(move.fen) === "black") && h("span", { class: "number" }, move.number),
        move.text + glyphs(move.nags),
      );
      const from = before;
      const variations = move.variations.map((other, place) =>
        h("div", { class: "variation" }, this.#write(other, from, `${step.path}.${place + 1}.`)),
      );
      const asides = [...remarks(notes), ...variations];
      parts.push(...[step.button, ...asides].flatMap((part) => [part, " "]));
      [before, interrupted] = [step, asides.length > (notes.engineData ? 1 : 0)];
    }
    return parts;
  }
}
