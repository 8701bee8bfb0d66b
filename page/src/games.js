// Games: a page of the list, in any order.

import { get, request } from "./api.js";
import { fill, h } from "./dom.js";
import { freeId, unsavedGames } from "./draft.js";
import { Filters, filtersOf } from "./filters.js";
import { changed, complain, here, setTitle } from "./route.js";
import { count, gameLink, known, pager, rated, resultText, saveFile, table } from "./widgets.js";

const PAGE = 50;

/**
 * @param {import("./api.js").Hit[]} hits
 * @param {string} sort
 * @param {boolean} reverse
 */
function list(hits, sort, reverse) {
  /** @type {(label: string, key: string) => HTMLElement} */
  const sorter = (label, key) => {
    const href = here({ sort: key, reverse: key === sort && !reverse ? 1 : null, page: null });
    // Ids run upwards, and the other orders from the greatest.
    const order = key === sort && ((key === "id") !== reverse ? "ascending" : "descending");
    return h("a", { class: "sorter", href, "data-order": order }, label);
  };
  const rows = hits.map((hit) => [
    hit.id,
    gameLink(hit, rated(hit.white, hit.whiteElo)),
    rated(hit.black, hit.blackElo),
    hit.whiteElo && hit.blackElo && Math.round((hit.whiteElo + hit.blackElo) / 2),
    resultText(hit.result),
    Math.ceil(hit.plies / 2),
    known(hit.date),
    known(hit.event),
    [hit.eco && h("span", { class: "eco" }, hit.eco), " ", hit.opening],
  ]);
  const element = table(
    "list",
    "Games",
    [
      [sorter("#", "id"), "id figure muted"],
      ["White", "first"],
      ["Black", "second"],
      [sorter("Elo", "rating"), "elo figure muted"],
      ["Result", "result"],
      [sorter("Moves", "length"), "length figure muted"],
      [sorter("Date", "date"), "date"],
      ["Event", "event"],
      ["Opening", "opening wider"],
    ],
    rows,
  );
  const sorted = element.querySelector("[data-order]");
  sorted?.parentElement?.setAttribute("aria-sort", sorted.getAttribute("data-order") ?? "");
  return element;
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function gamesView(info) {
  const filters = new Filters(info);
  const heading = h("h1", { "aria-live": "polite" }, "Games");
  const results = h("div", { class: "fades" });

  /** @param {URL} url */
  const selection = (url) =>
    changed(filtersOf(url, info), {
      sort: url.searchParams.get("sort") ?? "date",
      reverse: Number(url.searchParams.has("reverse")),
    });

  async function download() {
    const response = await request("pgn", selection(new URL(location.href)));
    saveFile("games", "pgn", await response.blob());
  }

  /** @type {import("./route.js").View["update"]} */
  async function update(url, signal) {
    setTitle("Games");
    filters.show(url);
    const sort = url.searchParams.get("sort") ?? "date";
    const reverse = url.searchParams.has("reverse");
    const page = Math.max(1, parseInt(url.searchParams.get("page") ?? "") || 1);
    const params = changed(selection(url), { offset: (page - 1) * PAGE, limit: PAGE });
    const found = await get("games", params, signal).catch((error) => {
      if (signal.aborted) throw error;
      fill(heading, "Games");
      filters.explain([]);
      fill(results);
      throw error;
    });
    fill(heading, count(found.total, "game"));
    filters.explain(found.names);
    fill(
      results,
      found.games.length ? list(found.games, sort, reverse) : h("p", { class: "empty" }, "No game matches."),
      (found.total > PAGE || page > 1) && pager(page, Math.ceil(found.total / PAGE)),
    );
    scrollTo(0, 0);
  }

  const save = h("button", { onclick: () => download().catch(complain) }, "Download PGN");
  const header = h(
    "header",
    { class: "spread" },
    heading,
    h("a", { class: "button", href: `/games/${freeId(info.key)}` }, "New game"),
    save,
  );
  const drafts = unsavedGames(info.key).map(({ id, title }) => [" ", h("a", { href: `/games/${id}` }, title)]);
  const unsaved = drafts.length > 0 && h("p", { class: "notice unsaved" }, "Unsaved changes:", drafts);
  return { element: h("section", { class: "card sheet" }, unsaved, header, filters.element, results), update };
}
