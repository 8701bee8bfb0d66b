// What comments and glyphs say.

/**
 * @typedef {object} Notes
 * @property {string} text The comments' words.
 * @property {string} prose All but the commands, for editing.
 * @property {string} engineData What programs wrote, but for the commands below.
 * @property {string} [evaluation] As written: `0.31` or `#-3`.
 * @property {string} [clock]
 * @property {import("./marks.js").Mark[]} marks
 * @property {{ printed: string, read: string }} [repair]
 * @property {string[]} others The other readings of a doubtful move, in SAN.
 */

/** @type {Record<string, string>} */
const COLOURS = { G: "green", R: "red", B: "blue", Y: "yellow" };

/**
 * The PGN standard's glyphs that have a sign in print (section 10), and a few that ChessBase added.
 * Many fonts lack the signs for a slight advantage, so those are spelt out.
 * @type {Record<number, string>}
 */
const GLYPHS = {
  1: "!",
  2: "?",
  3: "!!",
  4: "??",
  5: "!?",
  6: "?!",
  7: "□",
  8: "□",
  10: "=",
  11: "=",
  12: "=",
  13: "∞",
  14: "+=",
  15: "=+",
  16: "±",
  17: "∓",
  18: "+−",
  19: "−+",
  20: "+−",
  21: "−+",
  22: "⨀",
  23: "⨀",
  32: "⟳",
  33: "⟳",
  36: "↑",
  37: "↑",
  40: "→",
  41: "→",
  44: "=∞",
  45: "=∞",
  132: "⇆",
  133: "⇆",
  138: "⊕",
  139: "⊕",
  140: "∆",
  146: "N",
};

/** @type {Record<number, string>} */
const VERDICTS = { 1: "good", 2: "mistake", 3: "good", 4: "blunder", 5: "interesting", 6: "dubious" };

/**
 * Signs that judge the move join it, and those that judge the position stand apart.
 * @param {number[]} nags
 */
export function glyphs(nags) {
  return nags.map((nag) => (VERDICTS[nag] ? "" : " ") + (GLYPHS[nag] ?? `$${nag}`)).join("");
}

/** @param {number[]} nags */
export function verdict(nags) {
  return nags.map((nag) => VERDICTS[nag]).find(Boolean);
}

/**
 * White's prospects from -1 to 1. The curve flattens, as the ninth pawn up matters less than the first.
 * @param {string} evaluation `0.31` or `#-3`.
 */
export function prospects(evaluation) {
  return evaluation.startsWith("#") ? Math.sign(Number(evaluation.slice(1))) : Math.tanh(Number(evaluation) / 4);
}

/** @param {string} evaluation */
export function evaluationText(evaluation) {
  return Number(evaluation) > 0 ? evaluation.replace(/^\+?/, "+") : evaluation.replace("-", "−");
}

/** What programs write in place of words: `+0.31/18 2.1s`, `(Nf3) 0.31/18 2`, or `d=30, sd=52, mt=8012, ...`. */
const ENGINE_DATA =
  /^(\([^)]*\) *)?[+-]?(M?\d+|\d*\.\d+)\/\d+( +[\d.:]+s?)?,?|^(\w+=[^,]*,\s*){3,}(\w+=[^,]*)?|^book,?( mb=\S*)?$/;

/**
 * PGN breaks a long comment into lines wherever they are full. Only an empty line is the writer's own.
 * @param {string} text
 */
function unwrapped(text) {
  return text.replace(/(?<!\n)\n(?!\n)/g, " ");
}

/**
 * A command that is unknown or malformed counts as engine data.
 * @param {string[]} comments
 */
export function readNotes(comments) {
  /** @type {Notes} */
  const notes = { text: "", prose: "", engineData: "", marks: [], others: [] };
  /** @type {(name: string, value: string) => unknown} */
  const take = (name, value) => {
    const quoted = (/** @type {string} */ key) => new RegExp(`${key}="([^"]*)"`).exec(value)?.[1] ?? "";
    switch (name) {
      case "eval":
        // A whole number with a depth is ChessBase's, and in centipawns.
        if (/^[+-]?\d+,\d+$/.test(value)) return (notes.evaluation = (parseInt(value) / 100).toFixed(2));
        return (notes.evaluation = /^(#[+-]?\d+|[+-]?\d*\.?\d+)(?=,|$)/.exec(value)?.[0]);
      // What `tabiya analyse` leaves for its own next run.
      case "auto":
      case "originaleval":
        return true;
      case "clk":
        return (notes.clock = value.replace(/^0+:/, ""));
      case "repair":
        return quoted("read") && (notes.repair = { printed: quoted("printed"), read: quoted("read") });
      case "doubt":
        return quoted("also") && notes.others.push(...quoted("also").split(","));
      case "cal":
      case "csl": {
        const found = [...value.matchAll(/([GRBY])([a-h][1-8])([a-h][1-8])?/g)];
        notes.marks.push(...found.map(([, colour, from, to]) => ({ from, to: to ?? from, colour: COLOURS[colour] })));
        return found.length;
      }
    }
    return false;
  };
  const command = /\[%(\w+)(\s[^[\]]*|)\] ?/g;
  /** @type {string[]} */
  const data = [];
  const prose = comments.map((comment) =>
    comment.replace(command, (whole, name, value) => (take(name, value.trim()) || data.push(whole.trim()), "")).trim(),
  );
  const words = prose.map((text) => text.replace(ENGINE_DATA, (whole) => (data.push(whole), "")).trim());
  const joined = (/** @type {string[]} */ texts) => texts.filter(Boolean).join(" ");
  return { ...notes, text: joined(words), prose: unwrapped(joined(prose)), engineData: joined(data) };
}
