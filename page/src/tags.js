// The form for a game's tags.

import { fill, h } from "./dom.js";
import { nameField } from "./filters.js";
import { resultText, select } from "./widgets.js";

/** Always offered, in this order. */
const USUAL = ["White", "Black", "WhiteElo", "BlackElo", "Event", "Site", "Date", "Round", "Result"];
/** The moves are read by these, so they cannot change. */
const FIXED = ["FEN", "SetUp", "Variant", "Rules", "RuleVariants"];
const RESULTS = ["*", "1-0", "1/2-1/2", "0-1"];

/**
 * @param {import("./annotate.js").Editor} edit
 * @param {import("./dom.js").Leaf} extra A button for the foot of the form.
 */
export function tagForm(edit, extra) {
  /** @type {Map<string, HTMLInputElement | HTMLSelectElement>} */
  const fields = new Map();
  /** @type {Record<string, string>} */
  let shown = {};
  const list = h("div", { class: "fields" });

  /** @type {(name: string, value: string) => Promise<boolean>} */
  const set = (name, value) => edit({ tag: { name, value: value.trim() || null } });

  /** @param {string} name */
  function labelled(name) {
    const attributes = { name, readonly: FIXED.includes(name), placeholder: name === "Date" && "1924.03.16" };
    const person = name === "White" || name === "Black" ? nameField(attributes) : undefined;
    const results =
      name === "Result" &&
      select(
        { name },
        RESULTS.map((result) => [result, resultText(result)]),
      );
    const field = person?.input ?? (results || h("input", attributes));
    field.addEventListener("change", async () => {
      field.ariaInvalid = String(!(await set(name, field.value)));
    });
    fields.set(name, field);
    return h("label", {}, h("span", {}, name), field, person?.list);
  }

  const name = h("input", { "aria-label": "New tag's name", placeholder: "Another tag", required: true });
  const value = h("input", { "aria-label": "New tag's value", placeholder: "Its value", required: true });
  const adding = h("form", { class: "actions" }, name, value, h("button", {}, "Add tag"), extra);
  adding.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (await set(name.value.trim(), value.value)) adding.reset();
  });

  /** @param {Record<string, string>} tags */
  function show(tags) {
    const isFirst = !fields.size;
    if (isFirst) fill(list, USUAL.map(labelled));
    list.append(
      ...Object.keys(tags)
        .filter((name) => !fields.has(name))
        .map(labelled),
    );
    for (const [name, field] of fields) {
      // Only a value that has changed replaces what the field holds, which may be half typed.
      if (!isFirst && tags[name] === shown[name]) continue;
      field.value = /^[?.]*$/.test(tags[name] ?? "") ? (name === "Result" ? "*" : "") : tags[name];
      field.ariaInvalid = "false";
    }
    shown = tags;
  }

  return { element: h("div", { class: "pane scroll tags" }, list, adding), show };
}
