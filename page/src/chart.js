// A chart of figures along an ordered axis: stacked columns, or lines.

import { fill, h, svg } from "./dom.js";

/**
 * @typedef {{ name: string, kind: string, values: (number | null)[] }} Series `kind` is the class that colours it.
 *
 * @typedef {object} Chart
 * @property {string} title
 * @property {string[]} labels Along the axis. Each series has a value for each.
 * @property {Series[]} series
 * @property {boolean} stacked Columns that add up, or else lines.
 * @property {(value: number) => string} format
 */

const GRID_LINES = 4;
/** The room that a character of a label needs, with its part of the gaps. */
const LABEL_PIXELS = 14;

/**
 * The least of 1, 2, 5, 10, 20 and so on that is not below a number.
 * @param {number} least
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5].map((digit) => digit * power).find((step) => step >= least) ?? 10 * power;
}

/**
 * The values at which the grid has lines. Columns stand on zero.
 * @param {Chart} chart
 */
function gridOf({ labels, series, stacked }) {
  const sums = labels.map((_, index) => series.reduce((sum, { values }) => sum + (values[index] ?? 0), 0));
  const all = stacked ? [0, ...sums] : series.flatMap(({ values }) => values.filter((value) => value !== null));
  const [low, high] = [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))];
  const step = roundStep(Math.max((high - low) / (GRID_LINES + 1), all.every(Number.isInteger) ? 1 : 0.01));
  const first = Math.floor(low / step);
  // Shares that add up to one may exceed it by a rounding error.
  const last = Math.max(first + 1, Math.ceil(high / step - 1e-9));
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

/** @param {Chart} chart With at least one value. */
export function drawChart(chart) {
  const { title, labels, series, stacked, format } = chart;
  const [grid, width] = [gridOf(chart), 100 / labels.length];
  const yOf = (/** @type {number} */ value) => 100 - ((value - grid[0]) / (grid[grid.length - 1] - grid[0])) * 100;
  const xOf = (/** @type {number} */ index) => (index + 0.5) * width;

  const bases = labels.map(() => 0);
  const columns = (/** @type {Series} */ { kind, values }) => {
    const boxes = values.map((value, index) => {
      const [foot, top] = [yOf(bases[index]), yOf((bases[index] += value ?? 0))];
      return value ? `M${xOf(index) - width * 0.4} ${foot}V${top}h${width * 0.8}V${foot}Z` : "";
    });
    return svg("path", { class: `columns ${kind}`, d: boxes.join("") });
  };
  const line = (/** @type {Series} */ { kind, values }) => {
    // A line breaks where a value is missing, and `h0` leaves a dot for one that stands alone.
    const steps = values.map((value, index) =>
      value === null ? "" : `${values[index - 1] == null ? "M" : "L"}${xOf(index)} ${yOf(value)}h0`,
    );
    return svg("path", { class: `curve ${kind}`, d: steps.join("") });
  };

  const every = roundStep(
    Math.max(1, (labels.length * labels[0].length * LABEL_PIXELS) / Math.min(innerWidth - 90, 900)),
  );
  const offset = /^\d{4}$/.test(labels[0]) && labels[1] === String(Number(labels[0]) + 1) ? Number(labels[0]) : 0;
  const cursor = svg("rect", { class: "cursor", width: `${width}%`, height: "100%" });
  const picture = svg(
    "svg",
    { role: "img", "aria-label": title },
    cursor,
    grid.map((value) => [
      svg("line", { x2: "100%", y1: `${yOf(value)}%`, y2: `${yOf(value)}%` }),
      svg("text", { class: "value", x: -6, y: `${yOf(value)}%` }, format(value)),
    ]),
    labels.map((label, i) => (i + offset) % every === 0 && svg("text", { x: `${xOf(i)}%`, y: "100%", dy: 18 }, label)),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, series.map(stacked ? columns : line)),
  );

  const legend = h("figcaption");
  /** @param {number} index The place whose values the legend shows, if it is one. */
  const point = (index) => {
    cursor.setAttribute("x", `${index * width}%`);
    cursor.style.display = labels[index] ? "" : "none";
    const entries = series.map(({ name, kind, values: { [index]: value } }) =>
      h("span", {}, h("span", { class: `key ${kind}` }), name, " ", h("strong", {}, value != null && format(value))),
    );
    fill(legend, h("strong", {}, labels[index] ?? title), entries);
  };
  const follow = (/** @type {PointerEvent} */ event) => {
    const box = picture.getBoundingClientRect();
    point(Math.floor(((event.clientX - box.left) / box.width) * labels.length));
  };
  picture.addEventListener("pointerdown", follow);
  picture.addEventListener("pointermove", follow);
  picture.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(-1));
  point(-1);
  return h("figure", { class: "chart" }, picture, legend);
}
