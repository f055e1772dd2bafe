// The sample of the graph, each node marked by its prediction.

import { html, muted, svg } from "./dom.js";
import { count, labelText, mark, nodeAddress, quantity, shortened } from "./format.js";
import { session } from "./session.js";

const [WIDTH, HEIGHT, MARGIN, NEAR, NAMES] = [800, 540, 28, 45, 14];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each of the larger classes' names, where its nodes lie thickest and no other name stands. */
function names(points) {
  const groups = [...Map.groupBy(points.filter(({ label }) => label !== null), ({ label }) => label)];
  const placed = [];
  for (const [label, members] of groups.sort((a, b) => b[1].length - a[1].length).slice(0, NAMES)) {
    const crowds = members.map((a) => members.filter((b) => Math.hypot(a.x - b.x, a.y - b.y) < NEAR));
    const crowd = crowds.reduce((best, next) => (next.length > best.length ? next : best));
    const [x, y] = ["x", "y"].map((axis) => median(crowd.map((point) => point[axis])));
    if (placed.every((other) => Math.abs(other.x - x) > 80 || Math.abs(other.y - y) > 20)) placed.push({ x, y, label });
  }
  return placed.map(({ x, y, label }) => svg("text", { x, y }, shortened(label, 18)));
}

export function mapView(atlas) {
  const { regression, nodes } = session.project;
  const points = atlas.points.map((point) => ({
    ...point,
    x: MARGIN + point.x * (WIDTH - 2 * MARGIN),
    y: MARGIN + point.y * (HEIGHT - 2 * MARGIN),
  }));
  const values = points.map(({ label }) => label).filter((label) => typeof label === "number").sort((a, b) => a - b);
  const dot = ({ node, caption, label, answered, x, y }) => {
    const attributes = { class: answered && "answered", "data-label": label, onclick: () => (location.hash = nodeAddress(node)) };
    let size = answered ? 5.5 : 3.8;
    if (label === null) attributes.style = { fill: "var(--line-strong)" };
    else if (regression) {
      const rank = values.indexOf(label) / values.length;
      attributes.style = { fill: `color-mix(in oklab, var(--class-1) ${100 * rank}%, var(--class-0))` };
      size = 2.2 + 4 * rank;
    }
    const title = [caption || node, label !== null && labelText(label)].filter(Boolean).join("\n");
    return mark(label, x, y, size, attributes, svg("title", {}, title));
  };
  const edges = atlas.links.map(([a, b]) => `M${points[a].x} ${points[a].y}L${points[b].x} ${points[b].y}`).join("");
  return [
    svg("svg", { class: "map", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Nodes by their prediction" },
      svg("path", { class: "edges", d: edges }),
      svg("g", {}, points.toSorted((a, b) => a.answered - b.answered).map(dot)),
      !regression && names(points)),
    muted(
      points.length < nodes ? `A sample of ${count(points.length)} of the ${count(nodes)} nodes. ` : "",
      "Similar nodes lie together, and answered ones have an outline. ",
      values.length > 0 && html("span", {}, `Small and blue is ${quantity(values[0])}; large and orange is ${quantity(values.at(-1))}. `),
      "Click a node to open it."),
  ];
}

/** Fade all classes but one, or none. */
export function spotlight(label) {
  for (const dot of document.querySelectorAll(".map g path")) {
    dot.classList.toggle("faded", label !== null && dot.dataset.label !== label);
  }
}
