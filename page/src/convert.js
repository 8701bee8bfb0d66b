// Convert: pasted text beside the games that were read from it.

import { request } from "./api.js";
import { fill, h, reveal } from "./dom.js";
import { go, here, setTitle } from "./route.js";
import { Viewer, notationChoices, titleOf } from "./viewer.js";
import { count, savePgn, select } from "./widgets.js";

/**
 * @typedef {import("./api.js").Diagnostic} Diagnostic
 * @typedef {import("./viewer.js").Step} Step
 * @typedef {import("./api.js").Game & { diagnostics: Diagnostic[] }} ReadGame
 * @typedef {{ diagnostic: Diagnostic, kind: string, step?: Step, printed?: string, mark?: HTMLElement }} Finding
 */

/** A book is too long for an address, so the tab keeps it. */
const STORED = "text";

/** The width of a typed page. A longer line is a paragraph, which may wrap. */
const COLUMNS = 74;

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
 * A game in the list of those read, with what there is to check in it.
 * @param {ReadGame} game
 */
function labelOf(game) {
  const marks = ["repair", "doubt"].flatMap((kind) => {
    const found = game.diagnostics.filter(({ topic }) => topic === kind).length;
    return found ? [count(found, kind)] : [];
  });
  return [titleOf(game), ...marks].join(" · ");
}

/**
 * Ties each diagnostic to its move. Those of repairs and doubts begin `12... P-Kt is`.
 * @param {Diagnostic[]} diagnostics
 * @param {Step[]} steps
 * @returns {Finding[]}
 */
function findingsOf(diagnostics, steps) {
  const unclaimed = {
    repair: steps.filter((step) => step.notes.repair),
    doubt: steps.filter((step) => step.notes.others.length),
  };
  return diagnostics.map((diagnostic) => {
    const { topic, message, setAside } = diagnostic;
    if (topic !== "repair" && topic !== "doubt") return { diagnostic, kind: setAside ? "failure" : "warning" };
    const [, number, printed] = /^(\d+\.+) (.+?) is /.exec(message) ?? [];
    const index = unclaimed[topic].findIndex((step) => step.move?.number === number);
    return { diagnostic, kind: topic, printed, step: index < 0 ? undefined : unclaimed[topic].splice(index, 1)[0] };
  });
}

/**
 * Where a printed move stands in its line, or else the whole line.
 * @param {string} line
 * @param {Finding} finding
 */
function spanOf(line, { printed, step }) {
  if (!printed) return [0, line.length];
  const pattern = new RegExp(printed.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+"));
  // The same text may stand for an earlier move, so look first from this one's number.
  const numbered = step?.move ? line.search(new RegExp(`(?<![\\w-])${parseInt(step.move.number)}\\b`)) : -1;
  for (const from of [Math.max(numbered, 0), 0]) {
    const found = pattern.exec(line.slice(from));
    if (found) return [from + found.index, from + found.index + found[0].length];
  }
  return [0, line.length];
}

/**
 * A line of the text with its findings marked. Marks that overlap become one.
 * @param {string} line
 * @param {Finding[]} findings
 * @param {(finding: Finding) => void} onPick
 */
function markedLine(line, findings, onPick) {
  const spans = findings
    .filter(({ kind }) => kind !== "warning")
    .map((finding) => ({ finding, span: spanOf(line, finding) }));
  const element = h("span");
  let end = 0;
  /** @type {HTMLElement | undefined} */
  let mark;
  for (const { finding, span } of spans.sort((a, b) => a.span[0] - b.span[0])) {
    if (!mark || span[0] >= end) {
      const attributes = { class: finding.kind, title: finding.diagnostic.message, onclick: () => onPick(finding) };
      mark = h("mark", attributes, line.slice(...span));
      element.append(line.slice(end, span[0]), mark);
      end = span[1];
    }
    finding.mark = mark;
  }
  element.append(line.slice(end), "\n");
  return element;
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function convertView(info) {
  /** @type {{ text: string, query: string, games: ReadGame[], diagnostics: Diagnostic[] } | undefined} */
  let read;
  /** @type {Finding[]} */
  let findings = [];
  /** @type {HTMLElement[]} */
  let lines = [];

  const page = h("pre", { class: "page scroll", tabindex: 0, "aria-label": "The text" });
  const viewer = new Viewer(info, (step) => {
    for (const finding of findings) finding.mark?.classList.remove("current");
    const mark = findings.find((finding) => finding.step === step)?.mark;
    mark?.classList.add("current");
    if (mark) reveal(page, mark);
  });
  const list = h("div", { class: "findings", role: "group", "aria-label": "Repairs, doubts and warnings" });
  const summary = h("header", { class: "spread" });
  const result = h(
    "div",
    { class: "converted", hidden: true },
    h("section", { class: "card source" }, summary, page, list),
    viewer.element,
  );

  const text = h("textarea", {
    "aria-label": "Text to convert",
    placeholder: "1. P-K4 P-K4 2. Kt-KB3 …",
    spellcheck: "false",
  });
  text.value = sessionStorage.getItem(STORED) ?? "";
  const from = select({}, [["", "Detect"], ...notationChoices(info.notations)]);
  const submit = () => {
    try {
      sessionStorage.setItem(STORED, text.value);
    } catch {
      // Past the browser's quota, the text lasts as long as this view.
    }
    go(here({ game: 1, ply: null, from: from.value || null }));
  };
  const example = () => {
    text.value = EXAMPLE;
    submit();
  };
  const form = h(
    "form",
    { class: "card sheet paste", onsubmit: (event) => (event.preventDefault(), submit()) },
    h("h1", {}, "Read a page of an old book"),
    h(
      "p",
      { class: "muted" },
      "Paste games in descriptive or algebraic notation, prose and all, or PGN. Misprints are mended, and every repair and doubt is marked. Nothing is added to the database.",
    ),
    text,
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary" }, "Read the games"),
      h("button", { type: "button", onclick: example }, "Try an example"),
      h("label", { class: "inline" }, "Notation", from),
    ),
  );

  /** @param {Finding} finding */
  function pick({ step, diagnostic }) {
    const line = lines[diagnostic.line - 1];
    if (line) reveal(page, line);
    viewer.select(step);
  }

  /**
   * @param {NonNullable<typeof read>} read
   * @param {number} number The game's, from 1.
   */
  function show({ text, games, diagnostics }, number) {
    const game = games[number - 1] ?? games.at(0);
    viewer.element.hidden = !game;
    if (game) viewer.show(game);
    const [own, others] = [findingsOf(game?.diagnostics ?? [], viewer.steps), findingsOf(diagnostics, [])];
    findings = [...own, ...others];
    const byLine = Map.groupBy(findings, (finding) => finding.diagnostic.line);
    lines = text.split(/\r\n?|\n/).map((line, index) => markedLine(line, byLine.get(index + 1) ?? [], pick));
    fill(page, lines);
    const widest = lines.reduce((most, line) => Math.max(most, line.textContent.length), 1);
    page.style.setProperty("--columns", String(Math.min(widest, COLUMNS)));
    const first = lines[Number(game?.tags.SourceLine) - 1];
    if (first) reveal(page, first);

    const item = (/** @type {Finding} */ finding) => {
      const { line, message, setAside, topic } = finding.diagnostic;
      const label = h("span", { class: `tag ${finding.kind}` }, setAside ? "set aside" : topic.replace("-", " "));
      const place = line > 0 && h("span", { class: "muted" }, ` line ${line}`);
      return h("button", { onclick: () => pick(finding) }, label, " ", message, place);
    };
    const heading = h("summary", {}, `${count(others.length, "remark")} on the rest of the text`);
    const rest = others.length > 0 && h("details", { open: others.length < 4 || !game }, heading, others.map(item));
    fill(list, own.map(item), rest);
    const chooser = select(
      { "aria-label": "Game" },
      games.map((one, i) => [String(i + 1), `${i + 1}. ${labelOf(one)}`]),
    );
    chooser.value = String(games.indexOf(game) + 1);
    chooser.addEventListener("change", () => go(here({ game: chooser.value, ply: null })));
    const saveAll = h(
      "button",
      { onclick: () => savePgn("games", games.map(({ pgn }) => pgn).join("")) },
      "Download all",
    );
    fill(
      summary,
      h("h2", {}, games.length ? `${count(games.length, "game")} read` : "No game was read"),
      games.length > 1 && [chooser, saveAll],
      h("a", { class: "button", href: here({ game: null, ply: null }) }, "Edit the text"),
    );
  }

  /** @type {import("./route.js").View["update"]} */
  async function update({ searchParams }, signal) {
    setTitle("Convert");
    from.value = searchParams.get("from") ?? "";
    const params = new URLSearchParams([...searchParams].filter(([name]) => name === "from" || name === "to"));
    const wanted = searchParams.has("game") && text.value.trim() !== "";
    if (wanted && (read?.text !== text.value || read.query !== String(params))) {
      const body = text.value;
      const response = await request("convert", params, { method: "POST", body, signal });
      read = { text: body, query: String(params), ...(await response.json()) };
    }
    [form.hidden, result.hidden] = [wanted, !wanted];
    if (wanted && read) show(read, Number(searchParams.get("game")));
  }

  return {
    element: h("div", {}, form, result),
    update,
    get controls() {
      return result.hidden ? undefined : viewer.controls;
    },
  };
}
