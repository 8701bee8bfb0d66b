// A player's record and repertoire.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { Filters, datesIn, filtersOf, nameField } from "./filters.js";
import { turnOf } from "./position.js";
import { changed, go, here, link, param, setTitle } from "./route.js";
import { count, number, percent, resultBar, table, unbroken } from "./widgets.js";

/**
 * @typedef {import("./api.js").Opening} Opening
 * @typedef {{ games: number, wins: number, draws: number, losses: number, score: number | null,
 *   averageRating: number | null, averageOpponentRating: number | null, performance: number | null }} Results
 * @typedef {Results & { san: string, fen: string, opening: Opening | null, replies: Branch[] }} Branch
 * @typedef {Results & { line: string, opening: Opening | null }} Line
 * @typedef {Results & { tree: Branch[], weakLines: (Line & { expected: number })[],
 *   departures: (Line & { share: number, othersShare: number, usual: string })[] }} Repertoire
 * @typedef {{ moves: number, mistakes: number, blunders: number, rate: number }} ErrorRate
 * @typedef {{ games: number, phases: (ErrorRate & { phase: string })[],
 *   timeLeft: (ErrorRate & { from: number, under: number | null })[] }} Errors
 * @typedef {Results & { name: string, spellings: { name: string, games: number }[], suggestions: string[],
 *   years: (Results & { year: number, peak: number | null })[], opponents: (Results & { name: string, spellings: string[] })[],
 *   namesakes: { name: string, games: number, fideId: number | null }[],
 *   errors: Errors | null, root: { line: string }, white: Repertoire, black: Repertoire }} Report
 * @typedef {(path: string, changes?: import("./route.js").Changes) => string} Linker To the player's games.
 */

/** @type {[string, string][]} */
const RESULT_COLUMNS = [
  ["Games", "figure games"],
  ["Score", "figure muted"],
  ["Won/drawn/lost", "results"],
];

/**
 * The filter for one person's games. A name would also find those of namesakes, which the report does not count.
 * @param {string[]} spellings
 */
function exactly(spellings) {
  return spellings.map((spelling) => `=${spelling}`).join("|");
}

/**
 * @param {string} name
 * @param {string | number | null | undefined} fideId
 */
function reportOn(name, fideId) {
  return here({ name: name === param("name") && !fideId ? exactly([name]) : name, "fide-id": fideId });
}

/** @param {string[]} candidates Each as `Polgar, Judit (1823 games, 1987-2014, FIDE id 700070)`. */
function choice(candidates) {
  const rows = candidates.slice(0, 100).map((text) => {
    const [, name = text, facts] = /^(.*) \(([^(]*)\)$/.exec(text) ?? [];
    return [h("a", { class: "main link", href: reportOn(name, /FIDE id (\d+)/.exec(facts)?.[1]) }, name), facts];
  });
  const title = `“${param("name")}” fits ${count(candidates.length, "player")}`;
  return card(title, table("", "Players", [["Name"], ["", "muted"]], rows));
}

/** @param {Results} results */
function bar({ wins, draws, losses }) {
  return resultBar({ wins, draws, losses });
}

/** @param {Results} results */
function resultCells(results) {
  return [number(results.games), percent(results.score), bar(results)];
}

/**
 * @param {string} title
 * @param {import("./dom.js").Child[]} content
 */
function card(title, ...content) {
  return h("section", { class: "card" }, h("header", {}, h("h2", {}, title)), ...content);
}

/**
 * A tree as rows. A move shares a row with a reply that nearly all its games play, and the
 * figures are those of the row's last move.
 * @param {Branch[]} branches
 * @param {string} before The moves that lead here.
 * @param {(moves: string) => string} explore
 * @returns {import("./dom.js").Child[][]}
 */
function treeRows(branches, before, explore, depth = 0) {
  return branches.flatMap((first) => {
    const run = [first];
    let last = first;
    while (last.replies.length === 1 && last.replies[0].games > first.games * 0.8) run.push((last = last.replies[0]));
    const words = run.map(({ san, fen }, index) => {
      const move = Number(fen.split(" ")[5]);
      return turnOf(fen) === "black" ? `${move}. ${san}` : index ? san : `${move - 1}... ${san}`;
    });
    const moves = [before, ...run.map(({ san }) => san)].join(" ").trim();
    const name = run.findLast(({ opening }) => opening)?.opening?.name;
    const label = h(
      "div",
      { class: "branch" },
      h("a", { class: "main san", href: explore(moves) }, unbroken(words.join(" "))),
    );
    if (name) label.append(" ", h("span", { class: "muted" }, name));
    label.style.marginLeft = `${Math.min(depth, 6) * 0.7}rem`;
    // The rest of a line that most games leave is detail for the explorer.
    const replies = last.replies.length > 1 || depth < 2 ? last.replies : [];
    return [[label, ...resultCells(last)], ...treeRows(replies, moves, explore, depth + 1)];
  });
}

/**
 * @param {Report} report
 * @param {"white" | "black"} colour
 * @param {Linker} linker
 */
function repertoire(report, colour, linker) {
  const side = report[colour];
  const explore = (/** @type {string} */ moves) => linker("/", { colour, moves, flip: colour === "black" ? 1 : 0 });
  /** @type {(title: string, lines: (Line & { why: string })[]) => import("./dom.js").Leaf} */
  const remarked = (title, lines) => {
    const label = (/** @type {Line & { why: string }} */ { line, why }) =>
      h(
        "div",
        { class: "branch" },
        h("a", { class: "main san", href: explore(line) }, unbroken(line)),
        h("p", { class: "muted" }, why),
      );
    return (
      lines.length > 0 &&
      table(
        "lines",
        title,
        [[title], ...RESULT_COLUMNS],
        lines.map((l) => [label(l), ...resultCells(l)]),
      )
    );
  };
  const weak = side.weakLines.map((line) => ({
    ...line,
    why: [line.opening?.name, `${percent(line.expected)} was to be expected`].filter(Boolean).join(" · "),
  }));
  const unusual = side.departures.map((line) => ({
    ...line,
    why: `Chosen in ${percent(line.share)} of games; by others in ${percent(line.othersShare)}, who prefer ${line.usual}`,
  }));
  const all = h("a", { href: linker("/games", { colour }) }, count(side.games, "game"));
  const rows = treeRows(side.tree, report.root.line, explore);
  return card(
    colour === "white" ? "With White" : "With Black",
    h("div", { class: "total" }, all, bar(side)),
    rows.length > 0 && table("lines", "Repertoire", [["Repertoire"], ...RESULT_COLUMNS], rows),
    remarked("Weak lines", weak),
    remarked("Unusual choices", unusual),
  );
}

/**
 * @param {Report} report
 * @param {Linker} linker
 */
function overview(report, linker) {
  const peak = Math.max(0, ...report.years.map((year) => year.peak ?? 0));
  const figures = Object.entries({
    Games: h("a", { href: linker("/games") }, number(report.games)),
    Score: percent(report.score),
    "Peak rating": peak,
    Performance: report.performance,
    "Average opponent": report.averageOpponentRating,
  });
  const spellings = report.spellings.map(({ name, games }) => `${name} (${number(games)})`);
  const others = report.namesakes
    .slice(0, 6)
    .map(({ name, games, fideId }, index) => [
      index ? " · " : " ",
      h("a", { href: reportOn(name, fideId) }, name),
      ` (${number(games)})`,
    ]);
  const more = spellings.length > 8 ? ` and ${spellings.length - 8} more` : "";
  return h(
    "section",
    { class: "card overview" },
    h("h1", {}, report.name),
    spellings.length > 1 &&
      h("p", { class: "muted" }, `Counts the games of ${spellings.slice(0, 8).join(" · ")}${more}`),
    others.length > 0 && h("p", { class: "muted" }, "Not counted:", others),
    h(
      "dl",
      {},
      figures.map(([name, value]) => (value ? h("div", {}, h("dt", {}, name), h("dd", {}, value)) : null)),
    ),
    bar(report),
  );
}

/** @param {Errors} errors */
function errorCard({ games, phases, timeLeft }) {
  const time = (/** @type {number} */ seconds) => (seconds < 60 ? `${seconds} s` : `${seconds / 60} min`);
  /** @type {(name: string, rate: ErrorRate) => string[]} */
  const row = (name, { moves, mistakes, blunders, rate }) => [
    name,
    ...[moves, mistakes, blunders].map(number),
    `${(100 * rate).toFixed(1)}%`,
  ];
  const rows = [
    ...phases.map((one) => row(`In the ${one.phase}`, one)),
    ...timeLeft.map((one) =>
      row(`${time(one.from)} ${one.under === null ? "or more" : `to ${time(one.under)}`} left`, one),
    ),
  ];
  const columns = /** @type {[string, string?][]} */ ([
    ["When"],
    ["Moves", "figure games muted"],
    ["Mistakes", "figure games"],
    ["Blunders", "figure games"],
    ["Rate", "figure games"],
  ]);
  return card(`Errors in ${count(games, "analysed game")}`, table("errors", "Errors", columns, rows));
}

/**
 * @param {Report} report
 * @param {Linker} linker
 */
function page(report, linker) {
  if (!report.games) {
    const near = report.suggestions.map((name) => h("a", { class: "button", href: here({ name }) }, name));
    return h("section", { class: "card empty" }, h("p", {}, `No game of “${report.name}” matches.`), near);
  }
  const years = report.years
    .toReversed()
    .map((year) => [
      h("a", { class: "main", href: linker("/games", datesIn(String(year.year))) }, year.year),
      year.peak,
      ...resultCells(year),
    ]);
  const opponents = report.opponents.map((opponent) => [
    h("a", { class: "main", href: linker("/games", { opponent: exactly(opponent.spellings) }) }, opponent.name),
    ...resultCells(opponent),
  ]);
  return [
    overview(report, linker),
    repertoire(report, "white", linker),
    repertoire(report, "black", linker),
    report.errors && errorCard(report.errors),
    years.length > 0 &&
      card("By year", table("", "By year", [["Year"], ["Peak", "figure muted"], ...RESULT_COLUMNS], years)),
    opponents.length > 0 && card("Opponents", table("", "Opponents", [["Name"], ...RESULT_COLUMNS], opponents)),
  ];
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function playerView(info) {
  const filters = new Filters(info, { without: ["player"] });
  const { input, list } = nameField({ name: "name", "aria-label": "Player's name", placeholder: "A player's name" });
  const results = h("div", { class: "report fades" });
  const form = h(
    "form",
    { class: "actions search", role: "search" },
    input,
    list,
    h("button", { class: "primary" }, "Show"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    go(here({ name: input.value.trim() || null, "fide-id": null }));
  });

  /** @type {import("./route.js").View["update"]} */
  async function update(url, signal) {
    const name = url.searchParams.get("name");
    const params = filtersOf(url, info);
    input.value = name ?? "";
    filters.show(url);
    setTitle(name ?? "Player");
    if (!name) {
      const hint = `Look up any of ${count(info.players, "name")}: record, repertoire, weak lines and opponents.`;
      fill(results, h("p", { class: "empty" }, hint));
      return input.focus();
    }
    const asked = changed(params, { name, "fide-id": url.searchParams.get("fide-id"), top: 10 });
    /** @type {Report | undefined} */
    const report = await get("player", asked, signal).catch((error) => {
      if (!signal.aborted) fill(results, error.candidates && choice(error.candidates));
      if (!error.candidates) throw error;
    });
    if (!report) return;
    const own = new URLSearchParams([["player", exactly(report.spellings.map(({ name }) => name))], ...params]);
    fill(
      results,
      page(report, (path, changes) => link(path, changes, own)),
    );
  }

  return {
    element: h("div", { class: "sheet" }, h("section", { class: "card" }, form, filters.element), results),
    update,
  };
}
