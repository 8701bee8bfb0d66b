// The filters: a form made from the server's own list of them, and a chip for each that is set.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { changed, go, link, param } from "./route.js";
import { select } from "./widgets.js";

/** @typedef {import("./api.js").Info} Info */

/** Shown first, each with an example. The rest are under "More". */
const COMMON = new Map([
  ["player", "Capablanca"],
  ["colour", ""],
  ["opponent", "Alekhine"],
  ["since", "1990"],
  ["until", "2015-06"],
  ["min-elo", "2600"],
  ["result", ""],
  ["opening", "Najdorf"],
]);

/** @type {Record<string, string[]>} */
const CHOICES = {
  colour: ["white", "black"],
  result: ["1-0", "0-1", "draw", "win", "loss"],
  variant: ["chess", "chess960", "shatranj"],
};

const PEOPLE = ["player", "opponent", "white", "black"];

/**
 * The filters with each player's name replaced by the spellings that it was taken to mean. A wildcard stays.
 * @param {URLSearchParams} params
 * @param {import("./api.js").NameMatch[]} names
 */
export function withExactNames(params, names) {
  const exact = (/** @type {string} */ name) => {
    const match = names.find(({ asked }) => asked === name.trim() && !asked.includes("*"));
    return match?.spellings.map((spelling) => `=${spelling.replaceAll("|", "¦")}`).join("|") || name;
  };
  return new URLSearchParams([...params].map(([key, value]) => [key, PEOPLE.includes(key) ? exact(value) : value]));
}

/** @param {string} name */
function labelOf(name) {
  const words = name
    .replace("-", " ")
    .replace("elo", "Elo")
    .replace(/^(fen|eco|cql)$/, (word) => word.toUpperCase())
    .replace("nag", "glyph")
    .replace("variations", "side lines");
  return words[0].toUpperCase() + words.slice(1);
}

/**
 * @param {string} name
 * @param {string} value
 */
function valueText(name, value) {
  if (PEOPLE.includes(name)) return value.replace(/^=/, "").replaceAll("|=", " · ");
  return value === "true" ? "yes" : value;
}

/**
 * The filters among an address's parameters.
 * @param {URL} url
 * @param {Info} info
 */
export function filtersOf(url, info) {
  return new URLSearchParams([...url.searchParams].filter(([name]) => info.filters.some((spec) => spec.name === name)));
}

/**
 * The dates of a year or a month, as far as the address's filters allow.
 * @param {string} period `2015` or `2015-06`.
 */
export function datesIn(period) {
  /** @param {string} name */
  const bound = (name) => {
    const given = (param(name) ?? "").trim().replace(/\D+(\d\d?)/g, (_, part) => `-${part.padStart(2, "0")}`);
    return given.startsWith(period) ? given : period;
  };
  return { since: bound("since"), until: bound("until") };
}

/**
 * A field that offers the database's names as one types.
 * @param {import("./dom.js").Attributes & { name: string }} attributes
 */
export function nameField(attributes) {
  const list = h("datalist", { id: `names-${attributes.name}` });
  const input = h("input", { ...attributes, list: list.id, autocomplete: "off", spellcheck: "false" });
  let asking = new AbortController();
  input.addEventListener("input", async () => {
    asking.abort();
    asking = new AbortController();
    const typed = input.value.trim();
    if (typed.length < 3) return;
    // Offers are a nicety, so their failure is not worth a message.
    const found = await get("names", { name: `${typed}*` }, asking.signal).catch(() => null);
    if (found)
      fill(
        list,
        found.names.map((/** @type {string} */ value) => h("option", { value })),
      );
  });
  return { input, list };
}

export class Filters {
  /** @type {Map<string, HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>} */
  #fields = new Map();
  /** The address's filters when they were last shown. */
  #shown = new URLSearchParams();
  #resetting;
  #info;
  #chips = h("span", { class: "chips" });
  #notes = h("div", { class: "note", role: "status" });
  #warning = h("div", { class: "note", role: "status" });

  /**
   * @param {Info} info
   * @param {{ without?: string[], resetting?: string[] }} options The filters that the view sets in
   *   another way, and those whose change removes them.
   */
  constructor(info, { without = [], resetting = [] } = {}) {
    this.#info = info;
    this.#resetting = new Map(resetting.map((name) => [name, without]));
    const specs = info.filters.filter(({ name }) => !without.includes(name));
    const common = [...COMMON.keys()].flatMap((name) => specs.filter((spec) => spec.name === name));
    const group = (/** @type {typeof specs} */ some) =>
      h(
        "div",
        { class: "fields" },
        some.map((s) => this.#field(s)),
      );
    const form = h(
      "form",
      { hidden: true, "aria-label": "Filters", onsubmit: (event) => this.#apply(event) },
      group(common),
      h("details", {}, h("summary", {}, "More"), group(specs.filter(({ name }) => !COMMON.has(name)))),
      h(
        "div",
        { class: "actions" },
        h("button", { class: "primary" }, "Apply"),
        h("button", { type: "button", onclick: () => this.#clear() }, "Clear"),
      ),
    );
    const toggle = h("button", { class: "toggle", "aria-expanded": "false" }, "Filters");
    toggle.addEventListener("click", () => {
      form.hidden = !form.hidden;
      toggle.ariaExpanded = String(!form.hidden);
    });
    this.element = h(
      "div",
      { class: "filters" },
      h("div", { class: "actions" }, toggle, this.#chips),
      form,
      this.#notes,
      this.#warning,
    );
  }

  /**
   * @param {URL} url
   * @param {(name: string, value: string) => boolean} isShownElsewhere Every other filter gets a chip.
   */
  show(url, isShownElsewhere = (name) => !this.#fields.has(name)) {
    for (const [name, field] of this.#fields) {
      const value = url.searchParams.get(name) ?? "";
      // Text that has been typed and not yet applied stays.
      if (value === (this.#shown.get(name) ?? "")) continue;
      if (field instanceof HTMLSelectElement && ![...field.options].some((option) => option.value === value)) {
        field.append(h("option", { value }, value));
      }
      field.value = value;
    }
    this.#shown = new URLSearchParams(url.search);
    const hasQuery = ["cql", "motif"].some((name) => url.searchParams.get(name));
    const hasSideLines = ["true", "1"].includes(url.searchParams.get("variations") ?? "");
    fill(
      this.#warning,
      hasQuery && hasSideLines && h("p", {}, "CQL and motifs search only the mainline, not side lines."),
    );
    const chip = (/** @type {[string, string]} */ [name, value]) =>
      h(
        "button",
        { class: "chip", title: "Remove this filter", onclick: () => this.#remove(name, value) },
        h("span", { class: "muted" }, labelOf(name)),
        h("span", { class: "value" }, valueText(name, value)),
      );
    fill(
      this.#chips,
      [...filtersOf(url, this.#info)].filter(([name, value]) => value && !isShownElsewhere(name, value)).map(chip),
    );
  }

  /**
   * Says what the names in the filters were taken to mean.
   * @param {import("./api.js").NameMatch[]} names
   */
  explain(names) {
    const lines = names.map(({ asked, spellings, suggestions }) => {
      const more = spellings.length > 6 ? ` and ${spellings.length - 6} more` : "";
      const near = suggestions.join(" · ");
      if (!spellings.length) return h("p", {}, `No player fits “${asked}”.${near && ` The nearest are ${near}.`}`);
      if (asked.startsWith("=")) return false;
      const matches = `“${asked}” matches ${spellings.slice(0, 6).join(" · ")}${more}.`;
      return (spellings.length > 1 || near !== "") && h("p", {}, `${matches}${near && ` Not counted: ${near}.`}`);
    });
    fill(this.#notes, lines);
  }

  /** @param {import("./api.js").FilterSpec} spec */
  #field({ name, value, help }) {
    const attributes = { name, title: help, placeholder: COMMON.has(name) && `e.g. ${COMMON.get(name)}` };
    const offered = name === "motif" ? this.#info.motifs.map((motif) => motif.name) : CHOICES[name];
    /** @type {(string | [string, string])[] | undefined} */
    const choices =
      value === null
        ? [
            ["", "no"],
            ["true", "yes"],
          ]
        : offered && [["", "any"], ...offered];
    const named = PEOPLE.includes(name) ? nameField(attributes) : undefined;
    const typed = name === "cql" ? h("textarea", attributes) : h("input", attributes);
    const field = named?.input ?? (choices ? select({ name, title: help }, choices) : typed);
    this.#fields.set(name, field);
    return h("label", { class: name === "cql" && name }, h("span", {}, labelOf(name)), field, named?.list);
  }

  /** @param {Event} event */
  #apply(event) {
    event.preventDefault();
    const params = new URLSearchParams(location.search);
    for (const [name, field] of this.#fields) {
      const [value, [first = "", ...others]] = [field.value.trim(), params.getAll(name)];
      if (value === first) continue;
      for (const stale of [name, ...(this.#resetting.get(name) ?? [])]) params.delete(stale);
      for (const kept of [value, ...others].filter(Boolean)) params.append(name, kept);
    }
    this.#go(params);
  }

  /**
   * @param {string} name
   * @param {string} value
   */
  #remove(name, value) {
    const params = new URLSearchParams(location.search);
    params.delete(name, value);
    this.#go(params);
  }

  #clear() {
    for (const field of this.#fields.values()) field.value = "";
    this.#go(changed(location.search, Object.fromEntries([...this.#fields.keys()].map((name) => [name, null]))));
  }

  /** @param {URLSearchParams} params */
  #go(params) {
    go(link(location.pathname, { page: null, pick: null }, params));
  }
}
