// Search: a board to set up, the words of comments, a motif or CQL, and the games found.

import { get, statusOf } from "./api.js";
import { fill, h } from "./dom.js";
import { Filters, filtersOf } from "./filters.js";
import { changed, go, link, setTitle } from "./route.js";
import { BOARD_FILTERS, Setup } from "./setup.js";
import { count, gameLink, known, placeOf, rated, resultText, select, table } from "./widgets.js";

/** @typedef {import("./setup.js").BoardFilter} BoardFilter */

const LISTED = 50;
const GLYPHS = ["!!", "!", "!?", "?!", "?", "??"];
const SWITCHES = {
  variations: "Side lines too",
  "either-colour": "Either colour",
  mirror: "Mirrored too",
  together: "All at one moment",
};

/** @param {import("./api.js").Hit[]} hits */
function list(hits) {
  const rows = hits.map((hit) => [
    [
      gameLink(hit, [...rated(hit.white, hit.whiteElo), " – ", ...rated(hit.black, hit.blackElo)]),
      h("p", { class: "comment" }, hit.matches?.find(({ text }) => text)?.text),
    ],
    placeOf(hit),
    resultText(hit.result),
    known(hit.date).slice(0, 4),
  ]);
  const columns = /** @type {[string, string?][]} */ ([
    ["Game"],
    ["Found after", "place muted wide"],
    ["", "result"],
    ["", "figure muted"],
  ]);
  return table("found", "Games found", columns, rows);
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function searchView(info) {
  const setup = new Setup();
  const help = (/** @type {string} */ name) => info.filters.find((spec) => spec.name === name)?.help;
  const fields = {
    material: h("input", { placeholder: "e.g. KRPvKR" }),
    comment: h("input", { placeholder: "e.g. zugzwang" }),
    nag: select({}, [["", "any"], ...GLYPHS]),
    motif: select({}, [["", "any"], ...info.motifs.map(({ name }) => name)]),
    cql: h("textarea", {
      rows: 2,
      spellcheck: "false",
      autocapitalize: "off",
      placeholder: "e.g. mate and [Nn] attacks [Kk]",
    }),
  };
  const switches = Object.keys(SWITCHES).map((name) => h("input", { type: "checkbox", name }));
  const own = [...Object.keys(BOARD_FILTERS), "moves", ...Object.keys(fields), ...Object.keys(SWITCHES)];
  const filters = new Filters(info, { without: own });
  /** The part of the address that the form stands for. Any other filter is a chip. */
  let inForm = /** @type {[string, string][]} */ ([]);
  /** @type {string | undefined} */
  let shown;

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    const others = new URLSearchParams(location.search);
    for (const [name, value] of inForm) others.delete(name, value);
    const entered = [
      [setup.filter, setup.value],
      ...Object.entries(fields).map(([name, field]) => [name, field.value.trim()]),
      ...switches.map(({ name, checked }) => [name, checked ? "true" : ""]),
    ];
    go(link("/search", {}, new URLSearchParams([...entered.filter(([, value]) => value), ...others])));
  }

  /**
   * @param {URLSearchParams} params
   * @param {AbortSignal} signal
   */
  async function showForm(params, signal) {
    const names = /** @type {BoardFilter[]} */ (Object.keys(BOARD_FILTERS));
    const filter = params.has("moves") ? "fen" : names.find((name) => params.has(name));
    const taken = [filter ?? "", "moves", ...Object.keys(fields), ...Object.keys(SWITCHES)];
    inForm = [...params].filter(([name, value]) => taken.includes(name) && params.get(name) === value);
    const variant = params.get("variant") ?? "chess";
    // What has been set up and not yet searched for outlasts a change of the other filters.
    if (shown === JSON.stringify(inForm)) return setup.show(setup.filter, setup.value, variant);
    shown = JSON.stringify(inForm);
    setup.show(filter ?? setup.filter, params.get(filter ?? "") ?? "", variant);
    for (const box of switches) box.checked = !["false", "0", null].includes(params.get(box.name));
    for (const [name, field] of Object.entries(fields)) {
      const value = params.get(name) ?? "";
      field.value = value;
      if (field instanceof HTMLSelectElement && field.value !== value)
        field.append(new Option(value, value, true, true));
    }
    describeMotif();
    if (!params.has("moves")) return;
    const line = new URLSearchParams([...params].filter(([name]) => ["fen", "moves", "variant"].includes(name)));
    /** @type {import("./api.js").Played} */
    const { start, moves } = await get("position", line, signal);
    setup.show("fen", (moves.at(-1) ?? start).fen, variant);
  }

  const meaning = h("p", { class: "muted hint" });
  const describeMotif = () => fill(meaning, info.motifs.find(({ name }) => name === fields.motif.value)?.description);
  fields.motif.addEventListener("change", describeMotif);
  fields.cql.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
  });
  /** @type {(name: keyof typeof fields, label: string) => HTMLElement} */
  const labelled = (name, label) =>
    h("label", { class: name === "cql" && name, title: help(name) }, h("span", {}, label), fields[name]);
  const form = h(
    "form",
    { class: "query", onsubmit: submit },
    setup.fields,
    h(
      "div",
      { class: "fields" },
      [labelled("material", "Material"), labelled("comment", "Words of a comment"), labelled("nag", "Glyph")],
      [labelled("motif", "Motif"), meaning, labelled("cql", "CQL")],
    ),
    h(
      "div",
      { class: "actions" },
      Object.entries(SWITCHES).map(([name, label], index) =>
        h("label", { class: "option", title: help(name) }, switches[index], label),
      ),
      h("button", { class: "primary" }, "Search"),
    ),
  );
  const results = h("div", { class: "scroll fades", "aria-live": "polite" });

  /** @type {import("./route.js").View["update"]} */
  async function update(url, signal) {
    setTitle("Search");
    const params = filtersOf(url, info);
    const showing = showForm(params, signal);
    filters.show(url, (name, value) => inForm.some((pair) => pair[0] === name && pair[1] === value));
    filters.explain([]);
    fill(
      results,
      h("p", { class: "empty" }, params.size ? "Searching…" : "Place pieces on the board, or fill in a field."),
    );
    if (!params.size) return;
    try {
      const [found] = await Promise.all([
        get("games", changed(params, { sort: "date", limit: LISTED }), signal),
        showing,
      ]);
      const all = h("a", { href: link("/games", {}, params) }, count(found.total, "game"));
      const part = found.total > LISTED && h("span", { class: "muted" }, `The latest ${LISTED}`);
      filters.explain(found.names);
      fill(
        results,
        found.warnings?.map((/** @type {string} */ warning) => h("pre", { class: "fault repair" }, warning)),
        found.total
          ? [h("div", { class: "total" }, all, part), list(found.games)]
          : h("p", { class: "empty" }, "No game matches."),
      );
    } catch (error) {
      if (signal.aborted) return;
      // A fault in CQL is marked in a line of its own, so it needs a fixed width.
      const isOwn = statusOf(error) === 400 && error instanceof Error;
      fill(results, isOwn && h("pre", { class: "fault failure", role: "alert" }, error.message));
      if (!isOwn) throw error;
    }
  }

  const panel = h("section", { class: "card panel" }, form, filters.element, results);
  return { element: h("div", { class: "stage searching" }, setup.element, panel), update, controls: setup.controls };
}
