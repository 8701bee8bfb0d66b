// The field under a board that takes a FEN, moves or PGN.

import { post } from "./api.js";
import { h } from "./dom.js";
import { complain } from "./route.js";

/**
 * @typedef {{ fen?: string | null, variant?: string | null, moves: string, whole: boolean }} Entered
 *   Without `whole`, the moves follow those on the board. Without `fen`, the start stays.
 */

const FEN = /^\s*(?:\[\s*FEN\s*|FEN:?\s*)?["'“‘`]?\s*((?:\w+\/){3}[^"'”’`\]]*)["'”’`]?\s*\]?\s*$/i;

/** @param {string} text */
const hasTags = (text) => /^\s*\[\s*\w+\s*"/.test(text);

/**
 * @param {string} text
 * @returns {Promise<Entered>}
 */
async function read(text) {
  const fen = FEN.exec(text)?.[1].trim();
  if (fen) return { fen, moves: "", whole: true };
  if (!hasTags(text)) return { moves: text, whole: /^1\.(?!\.)/.test(text) };
  /** @type {import("./api.js").Converted} */
  const { games, diagnostics } = await post("convert", {}, text);
  if (!games.length) throw new Error(diagnostics[0]?.message ?? "The text has no game.");
  const [{ tags, start, variant, moves }] = games;
  return {
    fen: tags.FEN ? start.fen : null,
    variant: variant === "chess" ? null : variant,
    moves: moves.map((move) => move.san).join(" "),
    whole: true,
  };
}

/**
 * @param {string} label
 * @param {(entered: Entered) => Promise<void>} onEnter
 */
export function positionEntry(label, onEnter) {
  let shown = "";
  /** @param {string} text */
  const enter = (text) =>
    read(text.trim())
      .then(onEnter)
      .then(() => input.select(), complain);
  /** @type {HTMLInputElement} */
  const input = h("input", {
    id: "entry",
    placeholder: "Paste a FEN or PGN, or type moves",
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
    onfocus: () => input.select(),
    // A click inside a selection would else remove it after the click's own event.
    onmousedown: () => input.value === shown && input.setSelectionRange(0, 0),
    // What is typed next replaces the position shown. A drag or an arrow key still edits it.
    onclick: () => input.value === shown && input.selectionStart === input.selectionEnd && input.select(),
    onpaste: (/** @type {ClipboardEvent} */ event) => {
      const text = event.clipboardData?.getData("text") ?? "";
      if (!FEN.test(text) && !hasTags(text)) return;
      event.preventDefault();
      input.value = text.trim();
      enter(text);
    },
  });
  const element = h(
    "form",
    { class: "entry", onsubmit: (event) => (event.preventDefault(), enter(input.value)) },
    h("label", { for: input.id }, label),
    input,
  );
  /** @param {string} fen */
  const show = (fen) => {
    input.value = shown = fen;
    if (document.activeElement === input) input.select();
  };
  return { element, show };
}
