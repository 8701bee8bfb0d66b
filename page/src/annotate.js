// The tools for the move that is shown: its comment, glyphs, arrows and place in the tree.

import { h } from "./dom.js";
import { glyphs } from "./notes.js";

/**
 * @typedef {import("./score.js").Step} Step
 * @typedef {(edit: import("./draft.js").Change["edit"]) => Promise<boolean>} Editor Says whether the edit was made.
 */

/** A move has at most one glyph of each group. @type {[number, string][][]} */
// prettier-ignore
const GLYPH_GROUPS = [
  [[1, "Good move"], [2, "Mistake"], [3, "Brilliant move"], [4, "Blunder"], [5, "Interesting move"], [6, "Dubious move"]],
  [
    [18, "White is winning"], [16, "White is better"], [14, "White is slightly better"], [10, "Equal"], [13, "Unclear"],
    [15, "Black is slightly better"], [17, "Black is better"], [19, "Black is winning"],
  ],
  [[7, "Only move"]], [[146, "Novelty"]], [[36, "Initiative"]], [[40, "Attack"]], [[132, "Counterplay"]], [[44, "Compensation"]],
];

const PENS = ["green", "red", "blue", "yellow"];

/**
 * @param {number[]} nags
 * @param {number} nag
 */
function withToggled(nags, nag) {
  const group = GLYPH_GROUPS.find((glyphs) => glyphs.some(([one]) => one === nag)) ?? [];
  const others = nags.filter((old) => !group.some(([one]) => one === old));
  return nags.includes(nag) ? others : [...others, nag].sort((a, b) => a - b);
}

/**
 * @param {import("./board.js").Board} board
 * @param {Editor} edit
 */
export function annotationTools(board, edit) {
  /** @type {Step | undefined} */
  let at;
  /** @type {HTMLTextAreaElement} */
  const comment = h("textarea", {
    "aria-label": "Comment",
    rows: 2,
    oninput: () => edit({ comment: comment.value }),
    onkeydown: (event) => event.key === "Escape" && comment.blur(),
  });

  const toggle = (/** @type {number} */ nag) => at?.move && edit({ nags: withToggled(at.move.nags, nag) });
  const glyphButtons = GLYPH_GROUPS.flat().map(([nag, label]) => ({
    nag,
    button: h("button", { title: label, "aria-label": label, onclick: () => toggle(nag) }, glyphs([nag]).trim()),
  }));

  const pens = PENS.map((colour) => {
    const label = `Draw in ${colour}`;
    const title = `${label}: drag for an arrow, click for a ring. The right button always draws.`;
    return h("button", { class: `pen ${colour}`, "aria-label": label, title, onclick: () => take(colour) });
  });
  /** @param {string} [colour] */
  function take(colour) {
    board.pen = board.pen === colour ? undefined : colour;
    board.element.classList.toggle("drawing", Boolean(board.pen));
    for (const [index, pen] of pens.entries()) pen.ariaPressed = String(PENS[index] === board.pen);
  }

  /** @type {(label: string, title: string, change: string) => HTMLButtonElement} */
  const action = (label, title, change) => h("button", { title, onclick: () => edit(change) }, label);
  const promote = action("Promote", "Exchange this variation with the line that it leaves (P)", "promote");
  const mainline = action("Make mainline", "Promote this variation all the way (Shift+P)", "mainline");
  const remove = action("Delete", "Delete this move and all that follows it (Delete)", "delete");
  const confirm = action("Confirm reading", "Remove the mark of a doubt or repair", "confirm");
  const typed = h("input", {
    "aria-label": "Moves to add",
    placeholder: "Type moves",
    spellcheck: "false",
    autocapitalize: "off",
  });
  const entry = h("form", {}, typed);
  entry.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (typed.value.trim() && (await edit({ moves: typed.value }))) typed.value = "";
  });
  typed.addEventListener("keydown", (event) => event.key === "Escape" && typed.blur());

  const element = h(
    "div",
    { class: "pane annotate" },
    comment,
    h(
      "div",
      { class: "glyphs", role: "group", "aria-label": "Glyphs" },
      glyphButtons.map(({ button }) => button),
    ),
    h("div", { class: "actions" }, promote, mainline, remove, confirm, h("span", { class: "pens" }, pens), entry),
  );

  /** @param {Step} step */
  function show(step) {
    // The answer to an earlier key must not replace what has been typed since.
    if (step.path !== at?.path || document.activeElement !== comment) comment.value = step.notes.prose;
    at = step;
    comment.placeholder = step.move
      ? `Comment on ${step.move.number} ${step.move.text}`
      : "Comment before the first move";
    for (const { nag, button } of glyphButtons) {
      button.disabled = !step.move;
      button.ariaPressed = String(step.move?.nags.includes(nag) ?? false);
    }
    promote.disabled = mainline.disabled = !step.path.includes(".");
    remove.disabled = !step.move;
    confirm.hidden = !step.notes.repair && !step.notes.others.length;
  }

  const controls = {
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((nag) => [nag, () => toggle(nag)])),
    p: () => promote.click(),
    "Shift+p": () => mainline.click(),
    Delete: () => remove.click(),
    Escape: () => take(),
  };
  return { element, show, controls, comment, typed };
}
