// One game on a board, with its moves, comments and variations.

import { get } from "./api.js";
import { Board } from "./board.js";
import { fill, h } from "./dom.js";
import { evaluationGraph } from "./graph.js";
import { notationChoices } from "./notations.js";
import { turnOf } from "./position.js";
import { complain, flip, go, here, isFlipped, link, param, remember } from "./route.js";
import { Score, lineFrom } from "./score.js";
import { browserStore } from "./storage.js";
import { controlBar, known, openingName, saveFile, select } from "./widgets.js";

/**
 * @typedef {import("./api.js").Game} Game
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./score.js").Step} Step
 */

/** @type {[string, string][]} */
const DETAIL = [
  ["comments", "Comments"],
  ["all", "Engine data too"],
  ["moves", "Moves only"],
];

/** @param {Pick<Game, "tags" | "opening">} game */
export function titleOf({ tags, opening }) {
  if (!known(tags.White) && !known(tags.Black)) return known(tags.Event) || opening?.name || "Game";
  return `${known(tags.White) || "White"} – ${known(tags.Black) || "Black"}`;
}

/** @param {Game["tags"]} tags */
function crosstableLink({ Event, Date }) {
  // A tournament may run into another year.
  const year = parseInt(Date);
  const href = link("/crosstable", { tag: `Event=${Event}`, ...(year && { since: year - 1, until: year + 1 }) });
  return h("a", { class: "link", href }, "The event’s crosstable");
}

/** @param {Game} game */
function heading(game) {
  const { tags, opening, variant } = game;
  const round = known(tags.Round) && `round ${tags.Round}`;
  const facts = [known(tags.Event), known(tags.Site), known(tags.Date), round, variant !== "chess" && variant];
  const list = Object.entries(tags).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  const summary = h("summary", { title: "All tags" }, facts.filter(Boolean).join(" · ") || "Tags");
  return [
    h("h1", {}, titleOf(game)),
    h("details", {}, summary, h("dl", {}, list), game.id && known(tags.Event) && crosstableLink(tags)),
    opening && opening.name !== titleOf(game) && h("p", {}, openingName(opening)),
  ];
}

export class Viewer {
  /** @type {Game | undefined} */
  game;
  /** @type {Step | undefined} */
  at;
  /**
   * The legal moves at the step shown.
   * @type {Promise<Move[]>}
   */
  legal = Promise.resolve([]);
  score = new Score((step) => this.select(step));
  /** Places for a view's own parts: above the moves, below them, and among the buttons. */
  slots = {
    above: h("div", { class: "above" }),
    below: h("div", { class: "below" }),
    actions: h("span", { class: "own" }),
  };
  /** @type {ReturnType<typeof evaluationGraph>} */
  #graph;
  #players = [h("div", { class: "player" }), h("div", { class: "player" })];
  #header = h("header");
  #graphBox = h("div", { class: "graph-box" });
  #spoken = h("span", { class: "unseen", "aria-live": "polite" });
  #explore = h("a", { class: "button", title: "Open this position in the explorer" }, "Explore");
  #asking = new AbortController();
  #notation;
  #onStep;

  /** @type {import("./widgets.js").Controls} */
  controls = {
    Home: () => this.select(this.score.steps.get("0")),
    ArrowLeft: () => this.select(this.at?.before),
    ArrowRight: () => this.select(this.at?.next[0]),
    End: () => this.select(lineFrom(this.at).at(-1)),
    ArrowUp: () => this.#alternative(-1),
    ArrowDown: () => this.#alternative(1),
    f: () => {
      flip();
      this.select(this.at);
    },
  };

  /**
   * @param {import("./api.js").Info} info
   * @param {import("./board.js").Handlers & { onStep?: (step: Step) => void }} handlers
   */
  constructor(info, handlers) {
    this.#onStep = handlers.onStep;
    this.board = new Board(handlers);
    this.#notation = select({ "aria-label": "Notation" }, notationChoices(info.notations));
    this.#notation.addEventListener("change", () => go(here({ to: this.#notation.value }), { replace: true }));
    const detail = select({ "aria-label": "Notes to show" }, DETAIL);
    this.score.element.dataset.detail = detail.value = browserStore.get("detail") ?? "comments";
    detail.addEventListener("change", () => {
      browserStore.set("detail", (this.score.element.dataset.detail = detail.value));
      this.select(this.at);
    });
    const download = () => this.game && saveFile(titleOf(this.game), "pgn", this.game.pgn);
    const [top, foot] = this.#players;
    this.element = h(
      "div",
      { class: "stage viewer", hidden: true },
      h("div", { class: "side" }, top, this.board.element, foot, controlBar(this.controls), this.#spoken),
      h(
        "section",
        { class: "card panel" },
        [this.#header, this.slots.above, this.score.element, this.#graphBox, this.slots.below],
        h(
          "footer",
          { class: "actions" },
          [this.#notation, detail, this.#explore],
          h("button", { onclick: download }, "Download PGN"),
          this.slots.actions,
        ),
      ),
    );
  }

  /**
   * @param {Game} game
   * @param {string | null} path The step to show.
   */
  show(game, path = param("ply")) {
    this.game = game;
    const start = this.score.show(game);
    this.#graph = evaluationGraph(lineFrom(start), (step) => this.select(step));
    fill(this.#graphBox, this.#graph?.element);
    fill(this.#header, heading(game));
    this.#notation.value = param("to") ?? "san";
    this.element.hidden = false;
    this.select(this.score.steps.get(path ?? "") ?? start);
  }

  /** @param {Step | undefined} step */
  select(step) {
    if (!step || !this.game) return;
    const { variant } = this.game;
    this.at = step;
    remember({ ply: step.before ? step.path : null });
    this.board.show({ position: step.position, variant, flipped: isFlipped() });
    this.board.mark(step.notes.marks, "notes");
    this.#showPlayers(this.game, step);
    this.#graph?.point(step);
    this.#spoken.textContent = step.move ? `${step.move.number} ${step.move.text} ${step.notes.text}` : "Start";
    this.#explore.href = link("/", { fen: step.position.fen, variant: variant === "chess" ? null : variant });
    this.#askRules(step, variant).catch(complain);
    this.#onStep?.(step);
    // Last, as the view's own parts may have changed the room for the moves.
    this.score.highlight(step);
  }

  /**
   * Goes to another move that was given in place of this one.
   * @param {number} direction
   */
  #alternative(direction) {
    const choices = this.at?.before?.next ?? [];
    if (this.at) this.select(choices.at((choices.indexOf(this.at) + direction) % choices.length));
  }

  /**
   * @param {Game} game
   * @param {Step} step
   */
  #showPlayers({ tags }, step) {
    for (const [index, side] of (isFlipped() ? ["White", "Black"] : ["Black", "White"]).entries()) {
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
   * Gets the moves that the user may make, and an arrow for each other reading of a doubtful move.
   * @param {Step} step
   * @param {string} variant
   */
  async #askRules(step, variant) {
    this.#asking.abort();
    const { signal } = (this.#asking = new AbortController());
    /** @type {(at: Step) => Promise<Move[]>} */
    const legalAt = async (at) => (await get("position", { fen: at.position.fen, variant }, signal)).legal;
    this.board.allow(await (this.legal = legalAt(step)));
    if (!step.before || !step.notes.others.length) return;
    const others = (await legalAt(step.before)).filter((move) => step.notes.others.includes(move.san));
    const arrows = others.flatMap(({ from, to }) => (from && to ? [{ from, to, colour: "blue" }] : []));
    this.board.mark(arrows, "readings");
  }
}
