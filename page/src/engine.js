// The live engine: its best lines, a bar beside the board, and an arrow on it.

import { request, whyLocked } from "./api.js";
import { fill, h } from "./dom.js";
import { evaluationText, prospects } from "./notes.js";
import { turnOf } from "./position.js";
import { param } from "./route.js";
import { browserStore, tabStore } from "./storage.js";
import { count, select } from "./widgets.js";

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {{ engine: string, depth: number, lines: { score: string, moves: Move[] }[], error?: string }} Report
 */

/** While a key is held down, no search starts for the positions that flash past. */
const SETTLING_MS = 80;

/**
 * Each object of an answer that has one on a line.
 * @param {Response} response
 * @returns {AsyncGenerator<Report>}
 */
async function* reports(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; (chunk = await reader?.read())?.value !== undefined;) {
    const lines = (rest + chunk?.value).split("\n");
    rest = lines.pop() ?? "";
    // The earlier ones are out of date already.
    if (lines.length) yield JSON.parse(lines[lines.length - 1]);
  }
}

export class Engine {
  #switch = h("input", { type: "checkbox", role: "switch", onchange: () => this.#restart() });
  #count = select(
    { "aria-label": "Engine lines" },
    [1, 2, 3, 4, 5].map((lines) => [String(lines), count(lines, "line")]),
  );
  #status = h("span", { class: "status muted" });
  #lines = h("div", { class: "lines" });
  #whiteShare = h("span");
  #bar = h("div", { class: "evaluation", role: "img", hidden: true }, this.#whiteShare);
  /** @type {{ fen: string, moves: string, variant: string, to: string } | undefined} */
  #position;
  /** @type {import("./marks.js").Mark[]} */
  #arrows = [];
  #searching = new AbortController();
  #closing = new AbortController();
  #locked;
  #board;
  #onLine;

  controls = { e: () => this.#switch.click() };

  /**
   * @param {import("./api.js").Info} info
   * @param {import("./board.js").Board} board
   * @param {(moves: Move[]) => void} onLine Called with a line, up to the move that was clicked.
   */
  constructor(info, board, onLine) {
    this.#locked = whyLocked(info);
    this.#board = board;
    this.#onLine = onLine;
    board.element.append(this.#bar);
    this.#switch.checked = Boolean(tabStore.get("engine"));
    this.#count.value = browserStore.get("engine lines") ?? "3";
    this.#count.addEventListener("change", () => this.#restart());
    document.addEventListener("visibilitychange", () => this.#restart(), { signal: this.#closing.signal });
    const toggle = h("label", { title: "Analyse the position shown (E)" }, this.#switch, "Engine");
    const head = h("div", { class: "head" }, toggle, this.#status, this.#count);
    this.element = h("section", { class: "engine", hidden: info.readOnly }, head, this.#lines);
  }

  /**
   * Call it after each new scene on the board.
   * @param {import("./api.js").Position} start
   * @param {Move[]} moves They let the engine see repetitions.
   * @param {string} variant
   */
  follow(start, moves, variant) {
    const position = {
      fen: start.fen,
      moves: moves.map(({ san }) => san).join(" "),
      variant,
      to: param("to") ?? "san",
    };
    if (JSON.stringify(position) === JSON.stringify(this.#position)) return this.#board.mark(this.#arrows, "engine");
    this.#position = position;
    this.#restart();
  }

  close() {
    this.#closing.abort();
    this.#searching.abort();
  }

  #restart() {
    this.#searching.abort();
    const { signal } = (this.#searching = new AbortController());
    const on = this.#switch.checked && !this.element.hidden;
    tabStore.set("engine", on);
    browserStore.set("engine lines", this.#count.value);
    this.#bar.hidden = this.#count.hidden = !on;
    this.#board.mark((this.#arrows = []), "engine");
    fill(this.#status);
    // Empty rows keep the height, so that nothing jumps between positions.
    fill(this.#lines, on && Array.from({ length: Number(this.#count.value) }, () => h("div", { class: "row" })));
    if (!on || document.hidden || this.#closing.signal.aborted) return;
    this.#search(signal).catch((error) => {
      if (signal.aborted) return;
      this.#bar.hidden = true;
      const cause = error instanceof TypeError ? "The connection to the server was lost." : error.message;
      fill(this.#lines, h("p", { class: "trouble", role: "alert" }, cause));
    });
  }

  /** @param {AbortSignal} signal Aborting closes the connection, and that stops the engine. */
  async #search(signal) {
    if (this.#locked) throw new Error(this.#locked);
    await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
    if (!this.#position) return;
    const params = { ...this.#position, lines: this.#count.value };
    for await (const report of reports(await request("engine", params, { method: "POST", signal }))) {
      if (report.error) throw new Error(report.error);
      if (!signal.aborted) this.#show(report);
    }
  }

  /** @param {Report} report */
  #show({ engine, depth, lines }) {
    const [best] = lines;
    fill(this.#status, best?.moves.length ? `${engine} · depth ${depth}` : "The game is over");
    for (const [index, row] of [...this.#lines.children].entries()) fill(row, lines[index] && this.#row(lines[index]));
    this.#bar.hidden = !best?.moves.length;
    if (!best?.moves.length) return;
    this.#whiteShare.style.height = `${50 + 50 * prospects(best.score)}%`;
    this.#bar.ariaLabel = `Evaluation ${evaluationText(best.score)}`;
    const { from, to } = best.moves[0];
    this.#board.mark((this.#arrows = from && to ? [{ from, to, colour: "best" }] : []), "engine");
  }

  /** @param {Report["lines"][0]} line */
  #row({ score, moves }) {
    const buttons = moves.map((move, index) => {
      const add = () => this.#onLine(moves.slice(0, index + 1));
      const number = (index === 0 || turnOf(move.fen) === "black") && h("span", { class: "muted" }, move.number);
      return this.#button({ title: "Play the line up to this move" }, add, number, move.text);
    });
    const side = prospects(score) < 0 ? "black" : "white";
    const whole = { class: `value ${side}`, title: "Play the whole line" };
    return moves.length ? [this.#button(whole, () => this.#onLine(moves), evaluationText(score)), ...buttons] : [];
  }

  /**
   * It acts on the press, as the next report may replace it before a click is complete.
   * @param {import("./dom.js").Attributes} attributes
   * @param {() => void} action
   * @param {import("./dom.js").Leaf[]} content
   */
  #button(attributes, action, ...content) {
    const onpointerdown = (/** @type {PointerEvent} */ event) => event.button === 0 && action();
    const onclick = (/** @type {MouseEvent} */ event) => event.detail === 0 && action();
    return h("button", { ...attributes, onpointerdown, onclick }, content);
  }
}
