// The evaluation of a game, move by move.

import { h, svg } from "./dom.js";
import { turnOf } from "./position.js";
import { evaluationText, prospects, verdict } from "./notes.js";

/** @typedef {import("./score.js").Step} Step */

/** @param {Step} step */
function heightOf({ notes: { evaluation }, position, move }) {
  const mover = turnOf(position.fen) === "black" ? 1 : -1;
  if (move?.san.endsWith("#") || evaluation === "#0") return mover;
  return evaluation === undefined ? undefined : prospects(evaluation);
}

/**
 * @param {Step[]} steps The mainline, from its starting position.
 * @param {(step: Step) => void} onPick
 * @returns {{ element: HTMLElement, point: (step: Step) => void } | undefined} Nothing where there are no evaluations.
 */
export function evaluationGraph(steps, onPick) {
  if (steps.length < 2 || !steps.some((step) => step.notes.evaluation)) return undefined;
  const xOf = (/** @type {number} */ ply) => (ply / (steps.length - 1)) * 100;
  const points = steps.flatMap((step, ply) => {
    const value = heightOf(step);
    return value === undefined ? [] : [{ step, x: xOf(ply), y: 50 - value * 47 }];
  });
  const outline = `${points[0].x},50 ${points.map(({ x, y }) => `${x},${y}`).join(" ")} ${points.at(-1)?.x},50`;
  /** Each side's advantage is the same shape, seen through its half of the graph. */
  const half = (/** @type {string} */ side, /** @type {number} */ y) =>
    svg(
      "svg",
      { y: `${y}%`, height: "50%", viewBox: `0 ${y} 100 50`, preserveAspectRatio: "none" },
      svg("polygon", { class: side, points: outline }),
    );
  const slips = points.map(({ step, x, y }) => {
    const kind = verdict(step.move?.nags ?? []);
    return kind && svg("circle", { class: kind, cx: `${x}%`, cy: `${y}%`, r: 4 });
  });
  const cursor = svg("line", { class: "cursor", y1: "0", y2: "100%" });
  const reading = h("span", { class: "reading" });
  const picture = svg(
    "svg",
    { role: "img", "aria-label": "Evaluation graph" },
    svg("line", { class: "level", x2: "100%", y1: "50%", y2: "50%" }),
    half("white", 0),
    half("black", 50),
    cursor,
    slips,
  );
  const element = h("div", { class: "graph" }, picture, reading);

  /** @param {PointerEvent} event */
  const pick = (event) => {
    const box = picture.getBoundingClientRect();
    const step = steps[Math.round(((event.clientX - box.left) / box.width) * (steps.length - 1))];
    if (event.buttons === 1 && step) onPick(step);
  };
  picture.addEventListener("pointerdown", pick);
  picture.addEventListener("pointermove", pick);

  /** @param {Step} step */
  const point = (step) => {
    const ply = steps.indexOf(step);
    cursor.style.display = ply < 0 ? "none" : "";
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${xOf(ply)}%`);
    reading.textContent = evaluationText(step.notes.evaluation ?? "");
  };
  return { element, point };
}
