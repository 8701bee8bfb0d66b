// One game on a board, with its moves, comments and variations.

import { get } from "./api.js";
import { Board } from "./board.js";
import { fill, h, reveal } from "./dom.js";
import { evaluationGraph } from "./graph.js";
import { glyphs, readNotes, verdict } from "./notes.js";
import { turnOf } from "./position.js";
import { complain, go, here, link, param, remember } from "./route.js";
import { controlBar, known, openingName, resultText, savePgn, select } from "./widgets.js";

/**
 * @typedef {import("./api.js").Game} Game
 * @typedef {import("./dom.js").Leaf} Leaf
 *
 * @typedef {object} Step A position in the game's tree.
 * @property {string} path `12` on the mainline; `12-1-3` is the third ply of the first variation on it.
 * @property {import("./api.js").Position} position
 * @property {import("./api.js").AnnotatedMove} [move] The move that led here.
 * @property {import("./notes.js").Notes} notes
 * @property {Step} [before]
 * @property {Step[]} next The main move, then its alternatives.
 * @property {HTMLElement} [button]
 */

/** @type {Record<string, string>} */
const NOTATIONS = {
  san: "Algebraic",
  lan: "Long algebraic",
  uci: "UCI",
  figurine: "Figurine",
  descriptive: "Descriptive",
  "descriptive-kt": "Descriptive, Kt",
  "descriptive-es": "Descriptive, Spanish",
  "descriptive-pt": "Descriptive, Portuguese",
  "descriptive-fr": "Descriptive, French",
  "descriptive-it": "Descriptive, Italian",
};

/**
 * @param {string[]} names
 * @returns {[string, string][]}
 */
export function notationChoices(names) {
  return names.map((name) => [name, NOTATIONS[name] ?? name]);
}

/** @param {Game} game */
export function titleOf({ tags, opening }) {
  if (!known(tags.White) && !known(tags.Black)) return known(tags.Event) || opening?.name || "Game";
  return `${known(tags.White) || "White"} – ${known(tags.Black) || "Black"}`;
}

/** @param {import("./notes.js").Notes} notes */
function remarks({ text, repair, others }) {
  return [
    repair && h("span", { class: "remark repair" }, "printed ", h("s", {}, repair.printed), `, read as ${repair.read}`),
    others.length > 0 && h("span", { class: "remark doubt" }, `or ${others.join(" or ")}`),
    text && h("span", { class: "comment" }, text),
  ].filter(Boolean);
}

export class Viewer {
  /** @type {Game | undefined} */
  #game;
  /** @type {Map<string, Step>} */
  #steps = new Map();
  /** @type {Step | undefined} */
  #at;
  /** @type {ReturnType<typeof evaluationGraph>} */
  #graph;
  #board = new Board();
  #players = [h("div", { class: "player" }), h("div", { class: "player" })];
  #header = h("header");
  #score = h("div", { class: "score scroll", role: "group", "aria-label": "Moves" });
  #graphBox = h("div");
  #spoken = h("span", { class: "unseen", "aria-live": "polite" });
  #explore = h("a", { class: "button", title: "Open this position in the explorer" }, "Explore");
  #notation;
  #onStep;

  /** @type {import("./widgets.js").Controls} */
  controls = {
    Home: () => this.select(this.#steps.get("0")),
    ArrowLeft: () => this.select(this.#at?.before),
    ArrowRight: () => this.select(this.#at?.next[0]),
    End: () => this.select(this.#lineFrom(this.#at).at(-1)),
    ArrowUp: () => this.#alternative(-1),
    ArrowDown: () => this.#alternative(1),
    f: () => {
      remember({ flip: param("flip") ? null : 1 });
      this.select(this.#at);
    },
  };

  /**
   * @param {import("./api.js").Info} info
   * @param {(step: Step) => void} [onStep]
   */
  constructor(info, onStep) {
    this.#onStep = onStep;
    this.#notation = select({ "aria-label": "Notation" }, notationChoices(info.notations));
    this.#notation.addEventListener("change", () => go(here({ to: this.#notation.value }), { replace: true }));
    const save = h(
      "button",
      { onclick: () => this.#game && savePgn(titleOf(this.#game), this.#game.pgn) },
      "Download PGN",
    );
    const [top, foot] = this.#players;
    this.element = h(
      "div",
      { class: "stage viewer", hidden: true },
      h("div", { class: "side" }, top, this.#board.element, foot, controlBar(this.controls), this.#spoken),
      h(
        "section",
        { class: "card panel" },
        this.#header,
        this.#score,
        this.#graphBox,
        h("footer", { class: "actions" }, this.#notation, this.#explore, save),
      ),
    );
  }

  /** The game's steps, variations included, in the order that they are written. */
  get steps() {
    return [...this.#steps.values()];
  }

  /**
   * Shows a game at the address's `ply`.
   * @param {Game} game
   */
  show(game) {
    const { tags, opening, ending, variant } = (this.#game = game);
    /** @type {Step} */
    const start = { path: "0", position: game.start, notes: readNotes(game.comments), next: [] };
    this.#steps = new Map([["0", start]]);
    const outcome = h(
      "p",
      { class: "outcome" },
      resultText(tags.Result ?? "*"),
      ending && h("span", { class: "tag" }, ending),
    );
    fill(this.#score, this.#write(game, start, ""), outcome);
    this.#graph = evaluationGraph(this.#lineFrom(start), (step) => this.select(step));
    fill(this.#graphBox, this.#graph?.element);

    const round = known(tags.Round) && `round ${tags.Round}`;
    const facts = [known(tags.Event), known(tags.Site), known(tags.Date), round, variant !== "chess" && variant];
    const list = Object.entries(tags).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
    fill(
      this.#header,
      h("h1", {}, titleOf(game)),
      h(
        "details",
        {},
        h("summary", { title: "All tags" }, facts.filter(Boolean).join(" · ") || "Tags"),
        h("dl", {}, list),
      ),
      opening && opening.name !== titleOf(game) && h("p", {}, openingName(opening)),
    );
    this.#notation.value = param("to") ?? "san";
    this.element.hidden = false;
    this.select(this.#steps.get(param("ply") ?? "") ?? start);
  }

  /** @param {Step | undefined} step */
  select(step) {
    if (!step || !this.#game) return;
    const { variant } = this.#game;
    const hadFocus = this.#score.contains(document.activeElement);
    this.#at?.button?.removeAttribute("aria-current");
    this.#at = step;
    step.button?.setAttribute("aria-current", "step");
    if (hadFocus) step.button?.focus({ preventScroll: true });
    if (step.button) reveal(this.#score, step.button);
    else this.#score.scrollTop = 0;
    remember({ ply: step.before ? step.path : null });

    const flip = param("flip");
    this.#board.show({ position: step.position, variant, flipped: Boolean(flip) });
    this.#board.mark(step.notes.marks);
    this.#showPlayers(this.#game, step, Boolean(flip));
    this.#graph?.point(step);
    this.#spoken.textContent = step.move ? `${step.move.number} ${step.move.text} ${step.notes.text}` : "Start";
    this.#explore.href = link("/", { fen: step.position.fen, variant: variant === "chess" ? null : variant, flip });
    this.#showOtherReadings(step, variant).catch(complain);
    this.#onStep?.(step);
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
      /** @type {Step} */
      const step = {
        path: prefix + (index + 1),
        position: move,
        move,
        notes: readNotes(move.comments),
        before,
        next: [],
      };
      this.#steps.set(step.path, step);
      before.next.push(step);
      const kinds = ["san", verdict(move.nags), step.notes.repair && "repair", step.notes.others.length && "doubt"];
      step.button = h(
        "button",
        { class: kinds.filter(Boolean).join(" "), tabindex: -1, onclick: () => this.select(step) },
        (interrupted || turnOf(move.fen) === "black") && h("span", { class: "number" }, move.number),
        move.text + glyphs(move.nags),
      );
      const from = before;
      const variations = move.variations.map((other, place) =>
        h("div", { class: "variation" }, this.#write(other, from, `${step.path}-${place + 1}-`)),
      );
      const asides = [...remarks(step.notes), ...variations];
      parts.push(...[step.button, ...asides].flatMap((part) => [part, " "]));
      [before, interrupted] = [step, asides.length > 0];
    }
    return parts;
  }

  /** @param {Step | undefined} step */
  #lineFrom(step) {
    const steps = [];
    for (; step; step = step.next[0]) steps.push(step);
    return steps;
  }

  /**
   * Goes to another move that was given in place of this one.
   * @param {number} direction
   */
  #alternative(direction) {
    const choices = this.#at?.before?.next ?? [];
    if (this.#at) this.select(choices.at((choices.indexOf(this.#at) + direction) % choices.length));
  }

  /**
   * @param {Game} game
   * @param {Step} step
   * @param {boolean} flipped
   */
  #showPlayers({ tags }, step, flipped) {
    for (const [index, side] of (flipped ? ["White", "Black"] : ["Black", "White"]).entries()) {
      const colour = side.toLowerCase();
      const lastMove = turnOf(step.position.fen) === colour ? step.before : step;
      const name = known(tags[side]);
      fill(
        this.#players[index],
        h("span", { class: `disc ${colour}` }),
        name ? h("a", { href: link("/player", { name }) }, name) : side,
        h("span", { class: "muted" }, known(tags[`${side}Elo`])),
        lastMove?.notes.clock && h("span", { class: "clock" }, lastMove.notes.clock),
      );
    }
  }

  /**
   * Draws an arrow for each other reading of a doubtful move.
   * @param {Step} step
   * @param {string} variant
   */
  async #showOtherReadings(step, variant) {
    if (!step.before || !step.notes.others.length) return;
    /** @type {import("./api.js").Played} */
    const { legal } = await get("position", { fen: step.before.position.fen, variant });
    const others = legal.filter((move) => step.notes.others.includes(move.san));
    const arrows = others.flatMap(({ from, to }) => (from && to ? [{ from, to, colour: "blue" }] : []));
    if (step === this.#at) this.#board.mark([...step.notes.marks, ...arrows]);
  }
}
