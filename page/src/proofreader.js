// A text beside the games that are read from it. A correction on the board changes the text.

import { get } from "./api.js";
import { fill, h, reveal } from "./dom.js";
import { corrected, read, upToFailure } from "./reading.js";
import { complain, go, here, param, remember } from "./route.js";
import { Viewer, titleOf } from "./viewer.js";
import { count, select } from "./widgets.js";

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./printed.js").Span} Span
 * @typedef {import("./reading.js").Finding} Finding
 * @typedef {import("./reading.js").Item} Item
 * @typedef {import("./score.js").Step} Step
 */

/** The width of a typed page. A longer line is a paragraph, which may wrap. */
const COLUMNS = 74;

/** @param {Item[]} items */
function tally(items) {
  const findings = items.flatMap((item) => item.findings);
  return ["repair", "doubt"].flatMap((kind) => {
    const found = findings.filter((finding) => finding.kind === kind).length;
    return found ? [count(found, kind)] : [];
  });
}

/** @param {Item} item */
function labelOf(item) {
  const name = item.game ? titleOf(item.game) : (/\((.*)\)/.exec(item.failure?.diagnostic.game ?? "")?.[1] ?? "Game");
  return [name, ...(item.failure ? ["set aside"] : tally([item]))].join(" · ");
}

export class Proofreader {
  /** @type {import("./reading.js").Reading | undefined} */
  reading;
  /** For the buttons of the view that shows it. */
  actions = h("div", { class: "actions" });
  /** @type {Record<string, string>} */
  #params = {};
  /** @type {Item | undefined} */
  #item;
  /** The places of the mainline that is on the board. @type {(Span | undefined)[]} */
  #spans = [];
  /** By offset. @type {Map<number, HTMLElement>} */
  #marks = new Map();
  #correcting = false;
  #page = h("pre", { class: "page scroll", tabindex: 0, "aria-label": "The text" });
  #list = h("div", { class: "findings", role: "group", "aria-label": "Repairs, doubts and warnings" });
  #summary = h("div", { class: "summary" });
  #review = h("div", { class: "review", "aria-live": "polite" });
  #viewer;
  #onCorrect;

  /**
   * @param {import("./api.js").Info} info
   * @param {(text: string) => void} onCorrect
   */
  constructor(info, onCorrect) {
    this.#onCorrect = onCorrect;
    this.#viewer = new Viewer(info, { onStep: (step) => this.#follow(step), onMove: (move) => this.#played(move) });
    this.#viewer.slots.below.append(this.#review);
    const header = h("header", {}, this.#summary, this.actions);
    const source = h("section", { class: "card source" }, header, this.#page, this.#list);
    this.element = h("div", { class: "converted", hidden: true }, source, this.#viewer.element);
    const choose = (/** @type {number} */ n) => [n, () => this.#review.querySelectorAll("button")[n - 1]?.click()];
    this.controls = {
      ...this.#viewer.controls,
      ...Object.fromEntries([1, 2, 3, 4].map(choose)),
      n: () => this.next(1),
      "Shift+n": () => this.next(-1),
    };
  }

  /**
   * Shows the address's `game` of a text.
   * @param {string} text
   * @param {AbortSignal} [signal]
   */
  async show(text, signal) {
    const params = Object.fromEntries(
      [...new URLSearchParams(location.search)].filter(([name]) => ["from", "to"].includes(name)),
    );
    const isRead = text === this.reading?.printed.text && JSON.stringify(params) === JSON.stringify(this.#params);
    const reading = (this.reading = isRead && this.reading ? this.reading : await read(text, params, signal));
    this.#params = params;
    const item = reading.items[Number(param("game")) - 1] ?? reading.items.at(0);
    const shown = item?.failure ? await upToFailure(text, item.failure, params) : item;
    if (signal?.aborted) return;
    [this.#item, this.#spans] = [item, shown?.spans ?? []];
    this.element.hidden = false;
    this.#showSummary(reading.items);
    this.#showFindings(item?.findings ?? [], reading.warnings);
    this.#viewer.element.hidden = !shown?.game;
    this.#showText(reading);
    const first = item && (this.#marks.get(item.offset) ?? this.#page.querySelector(".failure"));
    if (first) reveal(this.#page, first);
    if (shown?.game) this.#viewer.show(shown.game, item?.failure ? String(shown.game.moves.length) : param("ply"));
  }

  /**
   * Goes to the next doubt, repair or failure, in this game or another.
   * @param {1 | -1} direction
   */
  next(direction) {
    const [items, at] = [this.reading?.items ?? [], this.#viewer.at];
    const stops = items.flatMap((item, index) =>
      item.findings.filter(({ path, kind }) => path ?? kind === "failure").map((finding) => ({ index, finding })),
    );
    const [order, current] = [[...this.#viewer.score.steps.keys()], this.#item ? items.indexOf(this.#item) : 0];
    const side = (/** @type {(typeof stops)[0]} */ { index, finding: { path } }) =>
      Math.sign(index - current || (path ? order.indexOf(path) - order.indexOf(at?.path ?? "0") : 0));
    const ahead = direction > 0 ? stops : stops.toReversed();
    const stop = ahead.find((one) => side(one) === direction) ?? ahead.at(0);
    if (stop) this.#pick(stop.finding, stop.index);
  }

  /** @param {Item[]} items */
  #showSummary(items) {
    const setAside = items.filter(({ failure }) => failure).length;
    const games = items.length > setAside ? `${count(items.length - setAside, "game")} read` : "No game was read";
    const chooser = select(
      { "aria-label": "Game" },
      items.map((item, i) => [String(i + 1), `${i + 1}. ${labelOf(item)}`]),
    );
    chooser.value = String(items.findIndex((item) => item === this.#item) + 1);
    chooser.addEventListener("change", () => go(here({ game: chooser.value, ply: null })));
    const left = tally(items);
    const next = h(
      "button",
      { title: "The next doubt, repair or failure (N)", onclick: () => this.next(1) },
      "Next to check",
    );
    fill(
      this.#summary,
      h("h2", {}, games, setAside > 0 && `, ${setAside} set aside`),
      h("span", { class: "muted" }, left.join(", ") || (!setAside && items.length > 0 && "Nothing to check")),
      h("div", { class: "actions" }, items.length > 1 && chooser, left.length + setAside > 0 && next),
    );
  }

  /**
   * @param {Finding[]} own
   * @param {Finding[]} others
   */
  #showFindings(own, others) {
    const row = (/** @type {Finding} */ finding) => {
      const { line, setAside, topic } = finding.diagnostic;
      const label = h("span", { class: `tag ${finding.kind}` }, setAside ? "set aside" : topic.replace("-", " "));
      const place = line > 0 && h("span", { class: "muted" }, ` line ${line}`);
      return h("button", { onclick: () => this.#pick(finding) }, label, " ", finding.message, place);
    };
    const heading = h("summary", {}, `${count(others.length, "warning")} on the rest of the text`);
    const open = others.length < 4 || !this.#item;
    fill(this.#list, own.map(row), others.length > 0 && h("details", { open }, heading, others.map(row)));
  }

  /** @param {import("./reading.js").Reading} reading */
  #showText({ printed, items }) {
    const found = items.flatMap((item, index) =>
      item.findings.flatMap((finding) => {
        const span = finding.span ?? (finding.kind !== "warning" && printed.line(finding.diagnostic.line));
        const attributes = { class: finding.kind, title: finding.message, onclick: () => this.#pick(finding, index) };
        return span ? [{ span, element: h("mark", attributes) }] : [];
      }),
    );
    const moves = this.#spans.flatMap((span, index) => {
      const onclick = () => this.#viewer.select(this.#viewer.score.steps.get(String(index + 1)));
      return span ? [{ span, element: h("span", { onclick }) }] : [];
    });
    const parts = [];
    let end = 0;
    this.#marks.clear();
    for (const { span, element } of [...found, ...moves].sort((a, b) => a.span.start - b.span.start)) {
      if (span.start < end) continue;
      parts.push(printed.text.slice(end, span.start), fill(element, printed.text.slice(span.start, (end = span.end))));
      this.#marks.set(span.start, element);
    }
    const { scrollTop } = this.#page;
    fill(this.#page, parts, printed.text.slice(end));
    const widest = printed.text.split("\n").reduce((most, line) => Math.max(most, line.length), 1);
    this.#page.style.setProperty("--columns", String(Math.min(widest, COLUMNS)));
    this.#page.scrollTop = scrollTop;
  }

  /**
   * @param {Finding} finding
   * @param {number} [index] Of its game.
   */
  #pick({ path, span, diagnostic }, index) {
    if (index !== undefined && this.reading?.items[index] !== this.#item)
      return go(here({ game: index + 1, ply: path }));
    const mark = span && this.#marks.get(span.start);
    if (mark) reveal(this.#page, mark);
    else if (diagnostic.line) this.#scrollTo(this.reading?.printed.line(diagnostic.line).start ?? 0);
    if (diagnostic.setAside) this.#viewer.controls.End();
    else this.#viewer.select(this.#viewer.score.steps.get(path ?? ""));
  }

  /** @param {number} offset */
  #scrollTo(offset) {
    const texts = document.createTreeWalker(this.#page, NodeFilter.SHOW_TEXT);
    for (let node; (node = /** @type {Text} */ (texts.nextNode())); offset -= node.length) {
      if (offset >= node.length) continue;
      const range = new Range();
      range.setStart(node, offset);
      range.setEnd(node, offset + 1);
      return reveal(this.#page, range);
    }
  }

  /** @param {Step} step */
  #spanOf({ path }) {
    return this.#item?.findings.find((finding) => finding.path === path)?.span ?? this.#spans[Number(path) - 1];
  }

  /**
   * Has the text follow the board, and offers the readings of a move that needs checking.
   * @param {Step} step
   */
  #follow(step) {
    const failure = step.next.length ? undefined : this.#item?.failure;
    const mark = this.#marks.get((failure?.span ?? this.#spanOf(step))?.start ?? -1);
    this.#page.querySelector(".current")?.classList.remove("current");
    mark?.classList.add("current");
    if (mark) reveal(this.#page, mark);

    const finding = failure ?? this.#item?.findings.find(({ path }) => path === step.path);
    const from = failure ? step : step.before;
    const span = finding?.span;
    if (!finding || !from) return void fill(this.#review);
    const readings = failure
      ? (/may be (.*)/.exec(finding.message)?.[1].split(/, | or /) ?? [])
      : [step.move?.san ?? "", ...step.notes.others];
    const buttons = readings.map((san, index) =>
      h(
        "button",
        {
          class: "san",
          title: `Write this move into the text (${index + 1})`,
          onclick: () => span && this.#correct(span, from, san),
        },
        san,
      ),
    );
    const hint = failure ? "Play the right move on the board." : "For another move, go back one and play it.";
    fill(
      this.#review,
      h("p", { class: finding.kind }, finding.message[0].toUpperCase() + finding.message.slice(1)),
      h(
        "div",
        { class: "actions" },
        span && buttons,
        h("span", { class: "muted" }, span ? hint : "Edit the text to fix it."),
      ),
    );
  }

  /** @param {Move} move */
  #played(move) {
    const { at } = this.#viewer;
    const known = at?.next.find((step) => step.move?.uci === move.uci);
    const span = at?.next.length ? this.#spanOf(at.next[0]) : this.#item?.failure?.span;
    this.#viewer.select(known ?? at);
    if (known || !at) return;
    if (span) this.#correct(span, at, move.san);
    else complain("No printed move was found for this one to replace. Edit the text instead.");
  }

  /**
   * @param {Span} span
   * @param {Step} from The position before the move.
   * @param {string} san
   */
  async #correct(span, from, san) {
    if (this.#correcting || !this.reading || !this.#viewer.game) return;
    const position = { fen: from.position.fen, variant: this.#viewer.game.variant };
    this.#correcting = true;
    this.element.ariaBusy = "true";
    complain("");
    try {
      const [move] = (await get("position", { ...position, moves: san })).moves;
      this.reading = await corrected(this.reading, span, { ...position, move }, this.#params);
      this.#onCorrect(this.reading.printed.text);
      if (!this.element.isConnected) return;
      if (!this.#item?.findings.some(({ path }) => path === param("ply")))
        remember({ ply: from.next[0]?.path ?? Number(from.path) + 1 });
      await this.show(this.reading.printed.text);
    } catch (error) {
      complain(error);
    } finally {
      this.#correcting = false;
      this.element.ariaBusy = "false";
    }
  }
}
