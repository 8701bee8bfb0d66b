// What to do when a game has changed elsewhere while it was being edited.

import { h } from "./dom.js";
import { Score } from "./score.js";

/** @typedef {import("./api.js").Game} Game */

/**
 * The other version's moves and notes, and each tag in which it differs.
 * @param {Game} theirs
 * @param {Game} mine
 */
function otherVersion(theirs, mine) {
  const names = [...new Set([...Object.keys(theirs.tags), ...Object.keys(mine.tags)])];
  const tags = names
    .filter((name) => theirs.tags[name] !== mine.tags[name])
    .map((name) =>
      h(
        "p",
        {},
        `${name}: ${theirs.tags[name] ?? "none"} `,
        h("span", { class: "muted" }, `(yours: ${mine.tags[name] ?? "none"})`),
      ),
    );
  const score = new Score(() => {});
  score.show(theirs);
  score.element.ariaLabel = "The stored version";
  return h("div", { class: "theirs scroll" }, tags, score.element);
}

/**
 * @param {Game | null} theirs `null` if it has been deleted.
 * @param {Game} mine
 * @param {Record<"over" | "copy" | "discard", () => void>} choices
 */
export function conflictNotice(theirs, mine, { over, copy, discard }) {
  const news = theirs
    ? "This game was changed elsewhere while you edited it. It now reads:"
    : "This game has been deleted elsewhere.";
  return h(
    "div",
    { class: "notice conflict", role: "alert" },
    h("p", {}, news),
    theirs && otherVersion(theirs, mine),
    h(
      "div",
      { class: "actions" },
      h("button", { onclick: copy }, "Save mine as a new game"),
      theirs && [
        h("button", { onclick: over }, "Replace it with mine"),
        h("button", { onclick: discard }, "Keep that version"),
      ],
    ),
  );
}
