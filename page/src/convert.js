// Convert: paste a text, proofread the games in it, and save them.

import { post, whyLocked } from "./api.js";
import { fill, h } from "./dom.js";
import { notationChoices } from "./notations.js";
import { Proofreader } from "./proofreader.js";
import { complain, go, here, link, param, setTitle, showCount } from "./route.js";
import { count, known, saveFile, select } from "./widgets.js";
import { WorkingText } from "./working-text.js";

/** @typedef {import("./api.js").Game} Game */

const EXAMPLE = `PHILIDOR'S DEFENCE.

Played at the Opera, Paris, 1858.

White: Morphy.    Black: Duke of Brunswick.

1. P-K4 P-K4 2. Kt-KB3 P-Q3 3. P-Q4 B-Kt5
4. PxP BxKt 5. QxB PxP 6. B-QB4 Kt-KB3
7. Q-QKt3 Q-K2 8. Kt-B3 P-B3 9. B-KKt5 P-Kt4
10. KtxP PxKt 11. BxKtP ch QKt-Q2
12. Castles QR R-Q sq 13. RxKt RxR
14. R-Q sq Q-K3 15. BxR ch KtxR
16. Q-Kt8 ch KtxQ 17. R-Q8 mate.
`;

/** The characters of PGN in one request, which stay well inside the server's limit in any alphabet. */
const BATCH = 600_000;

/**
 * Stores the games that are new, and replaces those that have been corrected since they were saved.
 * @param {Game[]} games
 * @param {WorkingText} work
 * @returns {Promise<number[]>} Their ids.
 */
async function store(games, work) {
  // Lines added to the text move a game and do not change it.
  const contentOf = (/** @type {Game} */ game) => game.pgn.replace(/^\[SourceLine .*\n/m, "");
  const [contents, unclaimed] = [new Set(games.map(contentOf)), new Set(work.saved)];
  let size = 0;
  const entries = games.map((game) => {
    const heading = ["White", "Black", "Event", "Date", "Round"].map((tag) => known(game.tags[tag]));
    const [pgn, name] = [contentOf(game), heading.join(" ").trim()];
    const corrected = [...unclaimed].filter((saved) => !contents.has(saved.pgn));
    const old =
      [...unclaimed].find((saved) => saved.pgn === pgn) ?? corrected.find((saved) => isVersionOf(saved, name, pgn));
    if (old) unclaimed.delete(old);
    return { game, pgn, name, old, batch: Math.floor((size += game.pgn.length) / BATCH) };
  });
  const [ids, spared] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  for (const some of Map.groupBy(entries, ({ batch }) => batch).values()) {
    const body = some.map(({ game, old }) => ({ pgn: game.editablePgn, id: old?.id, revision: old?.revision }));
    /** @type {{ id: number, revision: string | null }[]} */
    const answers = await post("games", {}, JSON.stringify(body), { method: "PATCH" });
    const saved = some.flatMap(({ pgn, name, old }, index) => {
      const { id, revision } = answers[index];
      // A game that was annotated after it was saved needs no saving, unless it has been corrected here too.
      const now = revision ? { id, revision, pgn, name } : old?.pgn === pgn && old;
      (now ? ids : spared).push(id);
      return now || [];
    });
    work.saved = [...work.saved.filter((one) => !some.some(({ old }) => old?.id === one.id)), ...saved];
  }
  if (!spared.length) return ids;
  throw new Error(
    `Changed elsewhere, and left as it is: game ${spared.join(", ")}. Save again to add your version as a new game.`,
  );
}

/**
 * Whether a game is a correction of one that was saved: it has that game's heading, and most of its moves.
 * Another book pasted in the place of the first must replace none of its games.
 * @param {import("./working-text.js").SavedGame} saved
 * @param {string} name
 * @param {string} pgn
 */
function isVersionOf(saved, name, pgn) {
  const movesOf = (/** @type {string} */ text) =>
    text.replace(/^\[.*\]$|\{[^}]*\}|\d+\.+|\$\d+/gm, "").match(/\S+/g) ?? [];
  const [before, now] = [saved.pgn, pgn].map(movesOf);
  const shared = before.filter((move, index) => move === now[index]).length;
  // With the same moves, it is the heading that was corrected.
  return (
    shared >=
    (saved.name === name ? 0.75 * Math.min(before.length, now.length) : Math.max(before.length, now.length, 20))
  );
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function convertView(info) {
  const locked = whyLocked(info);
  const own = new WorkingText(`text/${info.key}`);
  // The example is a text apart, so that trying it loses nothing.
  const example = new WorkingText(`example/${info.key}`, EXAMPLE);
  const work = () => (param("example") ? example : own);
  const proofreader = new Proofreader(info, (text) => {
    work().correct(text);
    undoButton.disabled = false;
    fill(status);
  });
  const games = () => proofreader.reading?.items.flatMap(({ game }) => game ?? []) ?? [];

  async function save() {
    if (locked) return complain(locked);
    if (saveButton.disabled) return;
    const all = games();
    if (!all.length) return complain("No game was read, so there is none to save.");
    saveButton.disabled = true;
    try {
      fill(status, "Saving…");
      const ids = await store(all, work());
      const href = ids.length === 1 ? `/games/${ids[0]}` : link("/games", { id: ids.join(","), sort: "id" });
      fill(status, h("a", { class: "link", href }, `${count(ids.length, "game")} saved`));
      await showCount(info);
    } catch (error) {
      fill(status);
      complain(error);
    }
    saveButton.disabled = false;
  }

  function undo() {
    work().undo();
    go(here({}));
  }

  const status = h("span", { class: "state", role: "status" });
  const undoButton = h("button", { title: "Take back the last correction (Ctrl+Z)", onclick: undo }, "Undo");
  const saveButton = h(
    "button",
    { class: "primary", hidden: info.readOnly, title: "Store the games in the database (Ctrl+S)", onclick: save },
    "Save",
  );
  const edit = h("a", { class: "button" }, "Edit the text");
  const download = () =>
    saveFile(
      "games",
      "pgn",
      games()
        .map(({ pgn }) => pgn)
        .join(""),
    );
  fill(proofreader.actions, saveButton, undoButton, edit, h("button", { onclick: download }, "Download all"), status);

  /** @type {HTMLTextAreaElement} */
  const text = h("textarea", {
    "aria-label": "Text to convert",
    placeholder: "1. P-K4 P-K4 2. Kt-KB3 …",
    spellcheck: "false",
    onbeforeinput: () => text.selectionEnd - text.selectionStart === text.value.length && own.startAnother(),
    oninput: () => (own.text = text.value),
  });
  const from = select({}, [["", "Detect"], ...notationChoices(info.notations)]);
  const submit = () => go(here({ game: 1, ply: null, from: from.value || null }));
  const form = h(
    "form",
    { class: "card sheet paste", onsubmit: (event) => (event.preventDefault(), submit()) },
    h("h1", {}, "Read a page of an old book"),
    h(
      "p",
      { class: "muted" },
      "Paste games in descriptive or algebraic notation, prose and all, or PGN. Misprints are repaired, and every repair and doubt is marked for you to check. Nothing is added to the database until you save.",
    ),
    text,
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary" }, "Read the games"),
      h("button", { type: "button", onclick: () => go("/convert?example=1&game=1") }, "Try an example"),
      h("label", { class: "inline" }, "Notation", from),
    ),
  );

  /** @type {import("./route.js").View["update"]} */
  async function update({ searchParams }, signal) {
    setTitle("Convert");
    from.value = searchParams.get("from") ?? "";
    if (text.value !== own.text) text.value = own.text;
    const wanted = searchParams.has("game") && work().text.trim() !== "";
    // After a failure, the form is where the text can be changed.
    const showForm = () => ([form.hidden, proofreader.element.hidden] = [false, true]);
    if (!wanted) return void showForm();
    form.hidden = true;
    await proofreader.show(work().text, signal).catch((error) => {
      if (!signal.aborted) showForm();
      throw error;
    });
    edit.href = here({ game: null, ply: null, example: null });
    edit.textContent = work() === own ? "Edit the text" : "Your own text";
    [undoButton.disabled, saveButton.disabled] = [!work().canUndo, false];
    fill(status);
  }

  const controls = { ...proofreader.controls, "Ctrl+s": save, "Ctrl+z": undo };
  return {
    element: h("div", {}, form, proofreader.element),
    update,
    get controls() {
      return form.hidden ? controls : undefined;
    },
  };
}
