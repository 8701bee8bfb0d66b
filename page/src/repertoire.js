// A repertoire held against games: its gaps, where the games left it, and where it gives two moves.

import { post, request } from "./api.js";
import { Board } from "./board.js";
import { fill, h, reveal } from "./dom.js";
import { Filters, filtersOf } from "./filters.js";
import { changed, complain, go, here, link, param, remember, setTitle } from "./route.js";
import { workStore } from "./storage.js";
import { count, number, openingName, percent, resultBar, saveFile, select, table, tabs, unbroken } from "./widgets.js";

/**
 * @typedef {{ line: string, fen: string, opening: import("./api.js").Opening | null }} Sequence
 * @typedef {{ san: string, uci: string }} Written
 * @typedef {import("./api.js").Results & { score: number | null }} Figures
 * @typedef {Sequence & Partial<Written> & Figures & { left: string, expected: Written[], latest: number[] }} Exit
 * @typedef {Sequence & Written & Figures & { chance: number }} Gap
 * @typedef {Sequence & { choices: (Written & Figures & { chapter: number })[] }} Contradiction
 * @typedef {{ side: string, sideIsGuessed: boolean, positions: number, selected: number, variant: string,
 *   names: import("./api.js").NameMatch[], left: Record<string, Figures>, exits: Exit[], gaps: Gap[],
 *   contradictions: Contradiction[], totals: Record<string, number> }} Report
 *
 * @typedef {object} Finding One row of a list.
 * @property {Sequence} at
 * @property {Partial<Written>} [played] A move that the repertoire lacks.
 * @property {Written[]} given The repertoire's moves.
 * @property {string} remark
 * @property {Figures} [figures]
 * @property {number[]} [games]
 */

const LISTED = 100;

/**
 * ChessBase writes Windows-1252 unless it is told otherwise. A byte order mark overrules that.
 * @param {File} file
 * @returns {Promise<string>}
 */
async function textOf(file) {
  const [text, reader] = [await file.text(), new FileReader()];
  if (!text.includes("\ufffd")) return text;
  reader.readAsText(file, "windows-1252");
  return new Promise((resolve) => (reader.onloadend = () => resolve(String(reader.result ?? text))));
}

/** @param {Written[]} moves */
const either = (moves) => moves.map(({ san }) => san).join(" or ");

/**
 * @param {Report} report
 * @returns {Record<string, { about: string, findings: Finding[] }>} By the name of their tab.
 */
function listsOf({ side, gaps, exits, contradictions, left, totals }) {
  const [own, other] = side === "white" ? ["White", "Black"] : ["Black", "White"];
  /** @type {(kind: string, what: string) => { about: string, findings: Finding[] }} */
  const leftBy = (kind, what) => ({
    about: `${what} in ${count(left[kind].games, "game")}${left[kind].score === null ? "" : `; ${own} scored ${percent(left[kind].score)}`}.`,
    findings: exits
      .filter((exit) => exit.left === kind)
      .map((exit) => {
        const remark = exit.expected.length ? `The repertoire has ${either(exit.expected)}` : "";
        return { at: exit, played: exit, given: exit.expected, remark, figures: exit, games: exit.latest };
      }),
  });
  return {
    Gaps: {
      about: `${count(totals.gaps, "move")} that people play and the repertoire does not answer, the likeliest first. The figures are the whole database’s.`,
      findings: gaps.map((gap) => ({
        at: gap,
        played: gap,
        given: [],
        remark: `Met in ${percent(gap.chance)} of games`,
        figures: gap,
      })),
    },
    [`${own} left`]: leftBy("player", `${own} left the repertoire`),
    [`${other} left`]: leftBy("opponent", `${other} left the repertoire`),
    Ended: leftBy("end", "The line or the game ended"),
    "Two moves": {
      about: `${count(totals.contradictions, "position")} in which the repertoire gives ${own} more than one move.`,
      findings: contradictions.map((at) => {
        const remark = at.choices.map(({ san, chapter }) => `${san} in chapter ${chapter}`).join(", ");
        return { at, given: at.choices, remark };
      }),
    },
  };
}

/** @param {Finding} finding */
function lineOf({ at: { line, fen }, played }) {
  const [, turn, , , , move] = fen.split(" ");
  const label = turn === "w" ? `${move}. ` : line ? "" : `${move}... `;
  const last = played?.san && h("strong", { class: "whole" }, label + played.san);
  return [...unbroken(line), " ", last || (!line && "The start")];
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function repertoireView(info) {
  const key = `repertoire/${info.key}`;
  const [board, filters] = [new Board(), new Filters(info)];
  const [header, lists, caption] = [
    h("header"),
    h("div", { class: "lists fades" }),
    h("div", { class: "actions caption" }),
  ];
  /** The rows of the open list, each as the function that shows it. */
  let [choices, chosen] = [/** @type {(() => void)[]} */ ([]), 0];

  const params = () => changed(filtersOf(new URL(location.href), info), { side: param("side"), top: LISTED });
  async function download() {
    const response = await request("repertoire", changed(params(), { format: "pgn" }), {
      method: "POST",
      body: text.value,
    });
    saveFile("repertoire-study", "pgn", await response.blob());
  }

  /**
   * @param {Report} report
   * @param {Finding} finding
   */
  function showFinding({ side, variant }, { at: { fen, opening }, played, given, games }) {
    /** @type {(move: Partial<Written> | undefined, colour: string) => import("./marks.js").Mark[]} */
    const arrow = (move, colour) =>
      move?.uci ? [{ from: move.uci.slice(0, 2), to: move.uci.slice(2, 4), colour }] : [];
    const position = { fen, variant: variant === "chess" ? null : variant };
    board.show({ position: { fen, check: false }, variant, flipped: side === "black" });
    board.mark([...given.flatMap((move) => arrow(move, "green")), ...arrow(played, "red")]);
    fill(
      caption,
      h("span", {}, opening && openingName(opening)),
      games && h("a", { class: "button", href: link("/games", { id: games.join(), ...position }) }, "Latest games"),
      h("a", { class: "button", href: link("/", { ...position, moves: played?.san }) }, "Explore"),
    );
  }

  /**
   * @param {Report} report
   * @param {string} name
   * @param {{ about: string, findings: Finding[] }} list
   */
  function paneOf(report, name, { about, findings }) {
    const shows = findings.map((finding, index) => () => {
      chosen = index;
      for (const [place, row] of [...list.tBodies[0].rows].entries()) row.ariaCurrent = place === index ? "true" : null;
      reveal(pane, list.tBodies[0].rows[index]);
      showFinding(report, finding);
    });
    const rows = findings.map((finding, index) => {
      const { figures, remark } = finding;
      const line = h("a", { class: "main", role: "button", tabindex: 0, onclick: shows[index] }, lineOf(finding));
      const label = h("div", { class: "branch" }, line, h("p", { class: "muted" }, remark));
      if (!figures) return [label];
      const { games, white, draws, black } = figures;
      const [wins, losses] = report.side === "white" ? [white, black] : [black, white];
      return [label, number(games), resultBar({ wins, draws, losses })];
    });
    const columns = /** @type {[string, string?][]} */ ([
      ["Line"],
      ["Games", "figure games"],
      ["Won/drawn/lost", "results"],
    ]);
    const list = table("lines", name, columns.slice(0, rows[0]?.length), rows);
    const pane = h("div", { class: "scroll" }, h("p", { class: "remarks muted" }, about), findings.length > 0 && list);
    return { pane, shows };
  }

  /** @param {Report} report */
  function showReport(report) {
    const side = select({ "aria-label": "Side" }, [
      ["white", "For White"],
      ["black", "For Black"],
    ]);
    side.value = report.side;
    side.addEventListener("change", () => go(here({ side: side.value, list: null })));
    const facts = `${count(report.positions, "position")} against ${count(report.selected, "game")}`;
    fill(
      header,
      h(
        "div",
        { class: "spread" },
        h("h1", {}, "Repertoire"),
        side,
        h("a", { class: "button", href: here({ edit: 1 }) }, "Change"),
        h(
          "button",
          { title: "The repertoire with these findings written into it", onclick: () => download().catch(complain) },
          "Download study",
        ),
      ),
      h("p", { class: "muted" }, facts, report.sideIsGuessed && ". The side is a guess."),
    );
    const panes = Object.entries(listsOf(report)).map(([name, list]) => ({ name, ...paneOf(report, name, list) }));
    const first = panes.find(({ name }) => name === param("list")) ?? panes[0];
    const { bar, open } = tabs(Object.fromEntries(panes.map(({ name, pane }) => [name, pane])), undefined, (name) => {
      // One list is always open.
      if (!name) return open(param("list") ?? first.name);
      remember({ list: name });
      choices = panes.find((one) => one.name === name)?.shows ?? [];
      board.show({ position: { fen: "8/8/8/8/8/8/8/8 w", check: false }, variant: "chess", flipped: false });
      fill(caption);
      choices[0]?.();
    });
    fill(
      lists,
      bar,
      panes.map(({ pane }) => pane),
    );
    open(first.name);
  }

  /** @type {HTMLTextAreaElement} */
  const text = h("textarea", {
    "aria-label": "The repertoire",
    placeholder: "1. e4 e5 (1... c5 2. c3) 2. Nf3 …",
    spellcheck: "false",
    oninput: () => workStore.set(key, text.value),
  });
  text.value = workStore.get(key) ?? "";
  const file = h("input", { type: "file", class: "unseen", "aria-label": "Repertoire file" });
  /** @param {File[]} files */
  async function take(files) {
    const texts = await Promise.all(files.map(textOf));
    workStore.set(key, (text.value = texts.join("\n\n")));
    go(here({ edit: null, side: null }));
  }
  file.addEventListener("change", () => take([...(file.files ?? [])]).catch(complain));
  const form = h(
    "form",
    { class: "card sheet paste", onsubmit: (event) => (event.preventDefault(), go(here({ edit: null }))) },
    h("h1", {}, "Hold a repertoire against games"),
    h(
      "p",
      { class: "muted" },
      "Paste or drop your repertoire as PGN with variations, such as a Lichess study. Then name yourself as Player in Filters to see where your games left it, or an Opponent to prepare. It is not added to the database.",
    ),
    text,
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary" }, "Check it"),
      h("label", { class: "button" }, "Choose a file", file),
    ),
  );
  const stage = h(
    "div",
    { class: "stage repertoire" },
    h("div", { class: "side" }, board.element, caption),
    h("section", { class: "card panel" }, header, filters.element, lists),
  );

  /** @type {import("./route.js").View["update"]} */
  async function update(url, signal) {
    setTitle("Repertoire");
    filters.show(url);
    stage.hidden = url.searchParams.has("edit") || !text.value.trim();
    form.hidden = !stage.hidden;
    if (stage.hidden) return;
    /** @type {Report} */
    const report = await post("repertoire", params(), text.value, { signal }).catch((error) => {
      // The fault may lie in the text or in a filter, so both stay within reach.
      if (signal.aborted) throw error;
      choices = [];
      fill(
        header,
        h(
          "div",
          { class: "spread" },
          h("h1", {}, "Repertoire"),
          h("a", { class: "button", href: here({ edit: 1 }) }, "Change"),
        ),
      );
      fill(lists);
      throw error;
    });
    filters.explain(report.names);
    showReport(report);
  }

  const controls = { ArrowUp: () => choices[chosen - 1]?.(), ArrowDown: () => choices[chosen + 1]?.() };
  return { element: h("div", {}, form, stage), update, controls, drop: (files) => take(files).catch(complain) };
}
