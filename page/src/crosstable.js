// A tournament's table, or the list of tournaments to choose from.

import { get, request } from "./api.js";
import { fill, h } from "./dom.js";
import { Filters, filtersOf } from "./filters.js";
import { changed, complain, go, here, link, setTitle } from "./route.js";
import { count, number, pager, saveFile, table } from "./widgets.js";

/**
 * @typedef {{ pick: number, event: string | null, site: string | null, period: string | null, games: number,
 *   playerCount: number }} Tournament
 * @typedef {{ id: number, round: number | null, column: number, opponent: number | null, colour: string,
 *   points: number | null, sign: string }} Meeting
 * @typedef {{ title: string, description: string, remarks: string[], kind: string,
 *   event: string | null, site: string | null, firstDate: string | null, lastDate: string | null,
 *   players: { name: string, results: Meeting[] }[],
 *   grid: { headings: string[], rows: string[][], results: { start: number, end: number } } }} Crosstable
 */

const PAGE = 50;

/**
 * @param {Crosstable} crosstable
 * @param {Meeting} meeting
 */
function meetingLink({ kind, players }, { id, round, opponent, colour, points, sign }) {
  const against =
    opponent === null ? "A bye" : `${colour === "white" ? "White" : "Black"} against ${players[opponent].name}`;
  const title = round === null ? against : `${against}, round ${round}`;
  const prefix =
    kind === "swiss" && h("span", { class: "muted" }, opponent === null ? "bye" : `${opponent + 1}${colour[0]}`);
  return h(
    "a",
    { href: `/games/${id}`, title, class: points === 1 ? "good" : points === 0 && "failure" },
    prefix,
    sign,
  );
}

/** @param {Crosstable} crosstable */
function gridOf(crosstable) {
  const { headings, rows, results } = crosstable.grid;
  const isResult = (/** @type {number} */ column) => column >= results.start && column < results.end;
  const kindOf = (/** @type {number} */ column) =>
    isResult(column) ? "meeting" : column === 1 ? "name" : column === results.end ? "points" : "number muted";
  const cells = rows.map((row, place) => {
    const { name, results: meetings } = crosstable.players[place];
    const byColumn = Map.groupBy(meetings, ({ column }) => column + results.start);
    return row.map((text, column) => {
      if (column === 1) return h("a", { href: link("/player", { name }), title: name }, name);
      const links = byColumn.get(column)?.map((meeting) => meetingLink(crosstable, meeting));
      return links ?? (isResult(column) ? h("span", { class: "muted" }, text) : text);
    });
  });
  const columns = headings.map((heading, column) => /** @type {[string, string]} */ ([heading, kindOf(column)]));
  return h("div", { class: "across", tabindex: 0 }, table("crosstable", "Crosstable", columns, cells));
}

/** @param {Tournament[]} tournaments */
function list(tournaments) {
  const rows = tournaments.map(({ pick, event, site, period, playerCount, games }) => [
    h("a", { class: "main", href: here({ pick, page: null }) }, event ?? "Unnamed"),
    site,
    period,
    number(playerCount),
    number(games),
  ]);
  const columns = /** @type {[string, string?][]} */ ([
    ["Event"],
    ["Site", "wide"],
    ["Dates"],
    ["Players", "figure games wide"],
    ["Games", "figure games"],
  ]);
  return table("tournaments", "Tournaments", columns, rows);
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function crosstableView(info) {
  const filters = new Filters(info, { without: ["event"] });
  const input = h("input", { "aria-label": "Event", placeholder: "Words of the event’s name", spellcheck: "false" });
  const form = h("form", { class: "actions search", role: "search" }, input, h("button", { class: "primary" }, "Show"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    go(here({ event: input.value.trim() || null, pick: null, page: null, all: input.value.trim() ? null : 1 }));
  });
  const results = h("section", { class: "card fades" });

  /**
   * @param {Crosstable} crosstable
   * @param {URLSearchParams} params
   * @param {number} total The tournaments that the filters select.
   */
  function showTable(crosstable, params, total) {
    const download = async () => {
      const response = await request("crosstable", changed(params, { format: "html" }));
      saveFile(crosstable.title, "html", await response.blob());
    };
    const { event, site, firstDate, lastDate, description } = crosstable;
    const facts = [site !== event && site, [...new Set([firstDate, lastDate])].join(" – "), description];
    setTitle(crosstable.title);
    fill(
      results,
      h(
        "header",
        { class: "spread" },
        h("div", {}, h("h1", {}, event ?? "Tournament"), h("p", { class: "muted" }, facts.filter(Boolean).join(" · "))),
        total > 1 && h("a", { class: "button", href: here({ pick: null }) }, `All ${number(total)} tournaments`),
        h("button", { onclick: () => download().catch(complain) }, "Download to print"),
      ),
      gridOf(crosstable),
      crosstable.remarks.length > 0 && h("p", { class: "remarks muted" }, crosstable.remarks.join(" ")),
    );
  }

  /** @type {import("./route.js").View["update"]} */
  async function update(url, signal) {
    setTitle("Crosstable");
    const [selection, asked] = [filtersOf(url, info), url.searchParams];
    input.value = asked.get("event") ?? "";
    filters.show(url);
    filters.explain([]);
    if (!selection.size && !asked.has("all")) {
      fill(results, h("p", { class: "empty" }, "Name an event, or leave the field empty to list every tournament."));
      return input.focus();
    }
    const page = Math.max(1, parseInt(asked.get("page") ?? "") || 1);
    const params = changed(selection, { pick: asked.get("pick"), offset: (page - 1) * PAGE, limit: PAGE });
    const found = await get("crosstable", params, signal).catch((error) => {
      if (!signal.aborted) fill(results);
      throw error;
    });
    filters.explain(found.names);
    if (found.crosstable) return showTable(found.crosstable, params, found.total);
    if (!found.total) return void fill(results, h("p", { class: "empty" }, "No game matches."));
    const asOne = h("a", { class: "button", href: here({ pick: "all", page: null }) }, "Show as one");
    fill(
      results,
      h("header", { class: "spread" }, h("h1", {}, count(found.total, "tournament")), found.total <= PAGE && asOne),
      list(found.tournaments),
      found.total > PAGE && pager(page, Math.ceil(found.total / PAGE)),
    );
  }

  const element = h(
    "div",
    { class: "sheet tournament" },
    h("section", { class: "card" }, form, filters.element),
    results,
  );
  return { element, update };
}
