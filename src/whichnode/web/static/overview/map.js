// The sample of the graph, each node marked by its prediction.

import { session } from "../server/session.js";
import { muted, svg } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { mark, namesIn } from "../shared/marks.js";
import { nodeAddress } from "../shared/nodes.js";
import { way } from "../ways/index.js";

const [WIDTH, HEIGHT, MARGIN, NEAR, NAMES] = [800, 540, 28, 45, 14];
const UNKNOWN = { size: 3.8, fill: "var(--line-strong)" };

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each of the larger classes' names, where its nodes lie thickest and no other name stands. */
function names(points) {
  const groups = [...Map.groupBy(points.flatMap((point) => namesIn(point.label).map((label) => ({ ...point, label }))), ({ label }) => label)];
  const placed = [];
  for (const [label, members] of groups.sort((a, b) => b[1].length - a[1].length).slice(0, NAMES)) {
    const crowds = members.map((a) => members.filter((b) => Math.hypot(a.x - b.x, a.y - b.y) < NEAR));
    const crowd = crowds.reduce((best, next) => (next.length > best.length ? next : best));
    const [x, y] = ["x", "y"].map((axis) => median(crowd.map((point) => point[axis])));
    if (placed.every((other) => Math.abs(other.x - x) > 80 || Math.abs(other.y - y) > 20)) placed.push({ x, y, label });
  }
  return placed.map(({ x, y, label }) => svg("text", { x: Math.min(Math.max(x, 80), WIDTH - 80), y }, way().text(label, 18)));
}

export function mapView(atlas) {
  const { nodes } = session.project;
  const points = atlas.points.map((point) => ({
    ...point,
    x: MARGIN + point.x * (WIDTH - 2 * MARGIN),
    y: MARGIN + point.y * (HEIGHT - 2 * MARGIN),
  }));
  const { dot: style, legend } = way().map(points);
  const dot = (point) => {
    const { node, caption, label, answered, x, y } = point;
    const { size, fill } = label === null ? UNKNOWN : style(point);
    const attributes = { class: answered && "answered", "data-classes": JSON.stringify(namesIn(label)), onclick: () => (location.hash = nodeAddress(node)) };
    if (fill) attributes.style = { fill };
    const title = [caption || node, label !== null && way().text(label)].filter(Boolean).join("\n");
    return mark(label, x, y, size, attributes, svg("title", {}, title));
  };
  const edges = atlas.links.map(([a, b]) => `M${points[a].x} ${points[a].y}L${points[b].x} ${points[b].y}`).join("");
  return [
    svg("svg", { class: "map", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Nodes by their prediction" },
      svg("path", { class: "edges", d: edges }),
      svg("g", {}, points.toSorted((a, b) => a.answered - b.answered).map(dot)),
      way().countable && names(points)),
    muted(
      points.length < nodes ? `A sample of ${count(points.length)} of the ${count(nodes)} nodes. ` : "",
      "Similar nodes lie together, and answered ones have an outline. ",
      legend,
      "Click a node to open it."),
  ];
}

/** Fade all classes but one, or none. */
export function spotlight(label) {
  for (const dot of document.querySelectorAll(".map g path")) {
    dot.classList.toggle("faded", label !== null && !JSON.parse(dot.dataset.classes).includes(label));
  }
}
