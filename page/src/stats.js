// Statistics: the selected games counted and scored by groups, as a chart and a table.

import { get } from "./api.js";
import { drawChart } from "./chart.js";
import { fill, h } from "./dom.js";
import { Filters, datesIn, filtersOf, withExactNames } from "./filters.js";
import { changed, go, here, link, setTitle } from "./route.js";
import { count, number, percent, resultBar, resultText, select, table } from "./widgets.js";

/**
 * @typedef {import("./api.js").Results & { share: number, score: number | null, wins?: number, losses?: number,
 *   averageRating: number | null, averagePlies: number | null } & Record<string, any>} Group With a field for each dimension.
 * @typedef {{ games: number, fields: string[], byPlayer: boolean, groups: Group[], total: number,
 *   names: import("./api.js").NameMatch[] }} Statistics
 * @typedef {{ label: string, of: (group: Group) => number | null, format: (value: number) => string }} Measure
 */

/** @type {[string, string][]} */
// prettier-ignore
const DIMENSIONS = [
  ["year", "Year"], ["month", "Month"], ["rating:100", "Rating"], ["speed", "Speed"], ["result", "Result"], ["eco", "ECO"],
  ["opening", "Opening"], ["move:1", "White’s first move"], ["move:2", "Black’s first move"], ["event", "Event"],
  ["player", "Player"], ["opponent", "Opponent"], ["ending", "Ending"], ["tag:TimeControl", "Time control"],
  ["tag:Termination", "Termination"],
];

/** @type {Record<string, Measure>} */
const MEASURES = {
  games: { label: "Games", of: ({ games }) => games, format: number },
  share: { label: "Share", of: ({ share }) => share, format: percent },
  score: { label: "Score", of: ({ score }) => score, format: percent },
  rating: { label: "Average rating", of: ({ averageRating }) => averageRating, format: String },
  length: { label: "Average moves", of: ({ averagePlies: n }) => n && Math.round(n / 2), format: String },
};

const [GROUPS, ROWS, CURVES] = [5000, 200, 6];

/** @param {string} by */
const isOrdered = (by) => /^(year|month|rating)/.test(by);
/** @param {string} by */
const labelOf = (by) => DIMENSIONS.find(([name]) => name === by)?.[1] ?? by;
/** @type {(field: string, value: string | number | null) => string} */
const textOf = (field, value) => (field === "result" ? resultText(String(value)) : String(value ?? "unknown"));

/**
 * A group's results: from the player's side, if the statistics are a player's.
 * @param {Statistics} found
 * @returns {[string, string][]} Each part's field and name.
 */
function partsOf({ byPlayer }) {
  const [first, last] = byPlayer ? ["wins", "losses"] : ["white", "black"];
  return [
    [first, byPlayer ? "Won" : "White won"],
    ["draws", "Drawn"],
    [last, byPlayer ? "Lost" : "Black won"],
  ];
}

/**
 * Every value from the least to the greatest, so that a gap shows as one.
 * @param {string} by
 * @param {(string | number)[]} values
 */
function axisOf(by, values) {
  const toNumber = (/** @type {string | number} */ value) =>
    typeof value === "string" ? parseInt(value) * 12 + Number(value.slice(5)) - 1 : value;
  const month = (/** @type {number} */ n) => `${Math.floor(n / 12)}-${String((n % 12) + 1).padStart(2, "0")}`;
  const [numbers, step] = [values.map(toNumber), by.startsWith("rating") ? Number(by.split(":")[1] ?? 100) : 1];
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  return Array.from({ length: (high - low) / step + 1 }, (_, n) => (by === "month" ? month : String)(low + n * step));
}

/**
 * @param {string} by
 * @param {Statistics} whole By the first dimension alone.
 * @param {Statistics | undefined} split By both.
 * @param {Measure} measure
 */
function chart(by, whole, split, measure) {
  const [field, { of, format, label }] = [whole.fields[0], measure];
  const known = whole.groups.filter((group) => group[field] !== null && of(group) !== null);
  if (!known.length) return undefined;
  const labels = axisOf(
    by,
    known.map((group) => group[field]),
  );
  /** @type {(groups: Group[], value: (group: Group | undefined, all: Group) => number | null) => (number | null)[]} */
  const along = (groups, value) => {
    const [some, all] = [groups, known].map((list) => new Map(list.map((group) => [String(group[field]), group])));
    return labels.map((at) => (all.has(at) ? value(some.get(at), /** @type {Group} */ (all.get(at))) : null));
  };
  const counts = measure === MEASURES.games || measure === MEASURES.share;
  /** @type {(games: number, all: Group) => number} */
  const counted = (games, all) => (measure === MEASURES.share ? games / all.games : games);
  const base = { title: `${label} by ${labelOf(by).toLowerCase()}`, labels, format };
  if (split) {
    const sum = (/** @type {Group[]} */ groups) => groups.reduce((sum, { games }) => sum + games, 0);
    const kinds = Map.groupBy(split.groups, (group) => textOf(split.fields[1], group[split.fields[1]]));
    const largest = [...kinds].sort(([, a], [, b]) => sum(b) - sum(a)).slice(0, CURVES);
    const isComplete = split.total === split.groups.length;
    const series = largest.map(([name, groups], index) => {
      const values = along(groups, (group) => (group ? of(group) : counts && isComplete ? 0 : null));
      return { name, kind: `series-${index}`, values };
    });
    return (
      series.some(({ values }) => values.some((value) => value !== null)) &&
      drawChart({ ...base, series, stacked: false })
    );
  }
  const unfinished = (/** @type {Group} */ group) => group.games - group.white - group.draws - group.black;
  const results = [...partsOf(whole), ...(known.some(unfinished) ? [["unfinished", "Unfinished"]] : [])];
  const series = counts
    ? results.map(([kind, name]) => ({
        name,
        kind,
        values: along(known, (_, all) => counted(all[kind] ?? unfinished(all), all)),
      }))
    : [{ name: label, kind: "series-0", values: along(known, (_, all) => of(all)) }];
  return drawChart({ ...base, series, stacked: counts });
}

/**
 * The filters that select exactly a group's games, where there are such.
 * @param {string} by
 * @param {string | number | null} value
 * @returns {Record<string, string> | undefined}
 */
function filtersFor(by, value) {
  if (value === null) return undefined;
  if (by === "year" || by === "month") return datesIn(String(value));
  if (by === "event" || by.startsWith("tag:")) return { tag: `${by === "event" ? "Event" : by.slice(4)}=${value}` };
  return ["speed", "eco", "ending"].includes(by) ? { [by]: String(value) } : undefined;
}

/**
 * @param {string[]} by
 * @param {Statistics} found
 * @param {Measure} measure
 * @param {URLSearchParams} params
 */
function groupTable(by, found, measure, params) {
  const groups = by.length === 1 && isOrdered(by[0]) ? found.groups : found.groups.slice(0, ROWS);
  const most = Math.max(...groups.map((group) => measure.of(group) ?? 0));
  const rows = groups.map((group) => {
    const values = found.fields.map((field) => group[field]);
    const narrowing = by.map((name, index) => filtersFor(name, values[index]));
    const selected = new URLSearchParams(params);
    for (const [name, value] of narrowing.flatMap((some) => Object.entries(some ?? {})))
      selected[name === "tag" ? "append" : "set"](name, value);
    const isExact = narrowing.every(Boolean) && !params.has("invert");
    const person = /^(player|opponent)$/.test(by[0]) && values[0] && link("/player", { name: values[0] });
    const [href, value] = [isExact ? link("/games", {}, selected) : person, measure.of(group)];
    const name = values.map((value, index) => textOf(found.fields[index], value)).join(" · ");
    const meter = h("span", { class: "meter" });
    meter.style.width = `${((value ?? 0) / (most || 1)) * 100}%`;
    return [
      href ? h("a", { class: "main", href, title: name }, name) : h("span", { title: name }, name),
      value !== null && measure.format(value),
      meter,
      measure === MEASURES.games ? percent(group.score) : number(group.games),
      resultBar(Object.fromEntries(partsOf(found).map(([part]) => [part, group[part]]))),
    ];
  });
  const columns = /** @type {[string, string?][]} */ ([
    [by.map(labelOf).join(" · ")],
    [measure.label.replace(/^Average (.)/, (_, first) => first.toUpperCase()), "figure games"],
    ["", isOrdered(by[0]) ? "wide" : "size"],
    [measure === MEASURES.games ? "Score" : "Games", "figure games muted wide"],
    [found.byPlayer ? "Won/drawn/lost" : "White/draw/Black", "results"],
  ]);
  const rest = found.total > rows.length && `The ${number(rows.length)} largest of ${count(found.total, "group")}.`;
  return [table("groups", "Groups", columns, rows), rest && h("p", { class: "empty" }, rest)];
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function statsView(info) {
  const filters = new Filters(info);
  const choices = {
    by: select({}, DIMENSIONS),
    and: select({}, [["", "nothing"], ...DIMENSIONS]),
    show: select(
      {},
      Object.entries(MEASURES).map(([name, { label }]) => [name, label]),
    ),
  };
  const labels = Object.entries(choices).map(([name, menu], index) => {
    menu.addEventListener("change", () => go(here({ [name]: menu.value || null })));
    return h("label", {}, h("span", {}, ["Group by", "Split by", "Show"][index]), menu);
  });
  const heading = h("h1", { "aria-live": "polite" }, "Statistics");
  const results = h("div", { class: "fades" });

  /** @type {import("./route.js").View["update"]} */
  async function update(url, signal) {
    setTitle("Statistics");
    filters.show(url);
    const [params, asked] = [filtersOf(url, info), url.searchParams];
    const by = [...new Set([asked.get("by") || "year", asked.get("and") ?? ""])].filter(Boolean);
    const show = Object.keys(MEASURES).find((name) => name === asked.get("show")) ?? "games";
    [choices.by.value, choices.and.value, choices.show.value] = [by[0], by[1] ?? "", show];
    /** @type {(some: string[], selecting: URLSearchParams) => Promise<Statistics>} */
    const ask = (some, selecting) => {
      const sort = some.length === 1 && isOrdered(some[0]) ? "natural" : "games";
      return get("stats", changed(selecting, { by: some.join(), sort, limit: GROUPS }), signal);
    };
    const asking = ask(by.slice(0, 1), params);
    // Grouped by player, a name takes everyone whom it fits, but the parts must be of the same games as the whole.
    const splitting =
      by[1] === "player"
        ? asking.then(({ names }) => ask(by, withExactNames(params, names)))
        : by[1]
          ? ask(by, params)
          : undefined;
    const [whole, split] = await Promise.all([asking, splitting]).catch((error) => {
      if (signal.aborted) throw error;
      fill(heading, "Statistics");
      fill(results);
      throw error;
    });
    fill(heading, `Statistics of ${count(whole.games, "game")}`);
    filters.explain(whole.names);
    if (!whole.games) return void fill(results, h("p", { class: "empty" }, "No game matches."));
    const [measure, [field]] = [MEASURES[show], whole.fields];
    // A part's share is of its own group, as in the chart.
    const sizes = new Map(whole.groups.map((group) => [group[field], group.games]));
    for (const part of split?.groups ?? [])
      part.share = part.games / (sizes.get(part[split?.fields[0] ?? field]) ?? Infinity);
    fill(
      results,
      isOrdered(by[0]) && chart(by[0], whole, split, measure),
      groupTable(by, split ?? whole, measure, params),
    );
  }

  const header = h("header", { class: "spread" }, heading, h("div", { class: "fields" }, labels));
  return { element: h("section", { class: "card sheet stats" }, header, filters.element, results), update };
}
