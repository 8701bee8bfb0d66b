// Convert: paste a text, proofread the games in it, and save them.

import { post, statusOf, whyLocked } from "./api.js";
import { fill, h } from "./dom.js";
import { notationChoices } from "./notations.js";
import { Proofreader } from "./proofreader.js";
import { complain, go, here, link, param, setTitle, showCount } from "./route.js";
import { titleOf } from "./viewer.js";
import { count, savePgn, select } from "./widgets.js";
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

/**
 * Stores the games that are new, and replaces those that have been corrected since they were saved.
 * @param {Game[]} games
 * @param {WorkingText} work
 * @param {(done: number) => void} onProgress
 */
async function store(games, work, onProgress) {
  // Lines added to the text move a game and do not change it.
  const contentOf = (/** @type {Game} */ game) => game.pgn.replace(/^\[SourceLine .*\n/m, "");
  const contents = new Set(games.map(contentOf));
  for (const [index, game] of games.entries()) {
    const { Event, Date, Round, SourceLine = index } = game.tags;
    const [pgn, place] = [contentOf(game), JSON.stringify([titleOf(game), Event, Date, Round, SourceLine])];
    const same = work.saved.find((saved) => saved.pgn === pgn);
    const old = same ?? work.saved.find((saved) => saved.place === place && !contents.has(saved.pgn));
    const replace = old && { method: "PUT", headers: { "if-match": `"${old.revision}"` } };
    const { id, revision } =
      same ??
      (await post(old ? `games/${old.id}` : "games", {}, game.pgn, replace).catch((error) => {
        if (statusOf(error) === 404) return post("games", {}, game.pgn);
        if (statusOf(error) !== 412) throw error;
        work.saved = work.saved.filter((saved) => saved !== old);
        throw new Error(
          `${titleOf(game)} (game ${old?.id}) was changed elsewhere, and is left as it is. Save again to add yours as a new game.`,
        );
      }));
    if (same?.place !== place)
      work.saved = [...work.saved.filter((saved) => saved !== old), { id, revision, pgn, place }];
    onProgress(index + 1);
  }
  return work.saved.filter((saved) => contents.has(saved.pgn)).map((saved) => saved.id);
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function convertView(info) {
  const locked = whyLocked(info);
  const own = new WorkingText(`text/${info.name}`);
  // The example is a text apart, so that trying it loses nothing.
  const example = new WorkingText(`example/${info.name}`, EXAMPLE);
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
      const ids = await store(all, work(), (done) => fill(status, `Saving ${done} of ${all.length}…`));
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
    savePgn(
      "games",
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
